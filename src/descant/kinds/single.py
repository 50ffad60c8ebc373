"""Answers that choose exactly one label."""

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.scheme import Scheme
from descant.core.shard import Task
from descant.kinds.base import Words
from descant.kinds.choice import CHOICE_WORDS, Choice, leader


class SingleChoice(Choice):
    name = "single"
    words = Words("single choices", "single choice", "chose one of", "labels", "share of answers", "prevalence")
    most_labels = 1
    report_words = CHOICE_WORDS
    report_metrics = ("f1",)
    distances = ("nominal", "ordinal", "interval", "jaccard", "masi")
    repeated = ("labels", "shares")

    def plain_labels(self, shares: Floats, task: Task) -> tuple[Bools, Bools]:
        return leader(shares, task)

    def allows(self, ticks: Bools) -> Bools:
        return np.asarray(ticks.sum(axis=1) == 1)

    def listed_sets(self, labels: int) -> Bools:
        return np.eye(labels, dtype=bool)

    def neutral_label(self, scheme: Scheme) -> str | None:
        return scheme.neutral[0] if scheme.neutral else None  # an option among the others, so that it can win or lose

    def statistics_per_annotator(self, labels: int) -> int:
        return labels**2  # a confusion matrix

    def majority(self, shares: Floats) -> Floats:
        return self.normalise((shares == shares.max(1, keepdims=True)).astype(float), axis=1)

    def normalise(self, shares: Floats, axis: int) -> Floats:
        total: Floats = shares.sum(axis, keepdims=True)
        return shares / total
