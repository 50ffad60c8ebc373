"""Answers that tick any number of labels."""

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.shard import Task
from descant.kinds.base import Words
from descant.kinds.choice import CHOICE_WORDS, TIE, Choice


class MultipleChoice(Choice):
    name = "multi"
    words = Words("sets of labels", "several at once", "chose any of", "labels", "share of answers", "prevalence")
    fewest_labels = 0
    report_words = CHOICE_WORDS._replace(plain_rule="An item has every label that at least half of its answers chose.")
    report_metrics = ("f1", "smc")
    distances = ("masi", "jaccard", "nominal")
    repeated = ("labels", "sets", "shares")

    def plain_labels(self, shares: Floats, task: Task) -> tuple[Bools, Bools]:
        """Every label that at least half ticked."""
        return shares >= 0.5 - TIE, (np.abs(shares - 0.5) <= TIE).any(1)
