"""Runs the analyses that a report shows, each as far as the data allows."""

import warnings
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

import numpy as np

from descant import models
from descant.api.aggregation import Aggregation
from descant.core.errors import DescantWarning
from descant.io.options import Source
from descant.measures.agreement.bootstrap import FEWEST_UNITS
from descant.measures.evaluation import Evaluation, evaluate, usual_models
from descant.measures.filters import FilterComparison, compare_filters

ANSWERS_TO_EVALUATE = 20_000
FITTING = ("rule", "bar", "start", "order", "iterations", "text", "text_model")


def under_crowd(result: Aggregation) -> Aggregation:
    """Only `crowd` prices an answer and gives biases with intervals, so other models borrow those."""
    if result.model == "crowd":
        return result
    return replace(result, model="crowd", fit=models.fit("crowd", result.shards, result.kept.task, result.options))


def evaluation(result: Aggregation) -> Evaluation | None:
    """A curve takes two sizes and an answer to hold out, on most items."""
    shard, options = result.kept.shard, result.run["options"]
    counts = shard.counts[(shard.counts > 1) & (True if shard.known is None else shard.known < 0)]
    if len(counts) < FEWEST_UNITS or np.quantile(counts, 0.25, method="higher") < 3:
        return None
    fitting: Any = {name: options[name] for name in FITTING if name in options}
    compared = [result.model, *usual_models(shard.task.kind.name, None)]
    with quietly():
        return evaluate(result.answers, models=compared, max_answers=ANSWERS_TO_EVALUATE, **fitting)


def filters(result: Aggregation, reference: Source | None) -> FilterComparison | None:
    study = result.answers
    if reference is not None:
        return compare_filters(study, reference)
    if len(study.codebook.annotators) < 3 or (study.checks is None and study.task.kind.name == "ratings"):
        return None
    with quietly():
        return compare_filters(study)


def quietly() -> AbstractContextManager[None]:
    """Aggregating has given the warnings about these answers already."""
    return warnings.catch_warnings(action="ignore", category=DescantWarning)
