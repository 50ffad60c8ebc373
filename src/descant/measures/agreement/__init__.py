"""Krippendorff's alpha, with the figures that it takes to read it rightly."""

from typing import Literal

from descant.core.dataset import Question
from descant.core.errors import InputError, option
from descant.measures.agreement.figures import Agreement
from descant.measures.agreement.pairs import PAIRS
from descant.models.contract import Options

__all__ = ["Agreement", "Distance", "measure_agreement"]

Distance = Literal["nominal", "jaccard", "masi", "ordinal", "interval"]


def measure_agreement(
    study: Question, kept: Question, distance: str | None, model: str, options: Options, ordered: bool = False
) -> Agreement:
    """Agreement among answers that are screened already. `ordered` says that the labels were listed by rank."""
    kind = kept.task.kind
    distance = distance or kind.distances[0]
    if distance not in kind.distances:
        raise InputError(
            f"These answers are {kind.words.answers}, which have no distance {distance!r}. "
            f"Give {option('distance')} one of {', '.join(kind.distances)}."
        )
    # Later answers of an adaptive study went to contested items, and would understate agreement.
    counted = kept.evenly_asked()
    paired = counted.shard.keep(counted.shard.counts[counted.shard.item] > 1)
    return Agreement(
        counted,
        PAIRS[kind.name].prepare(paired, distance, kept.labels, ordered),
        model,
        options,
        screened_out=study.shard.n_answers - kept.shard.n_answers,
        later=kept.shard.n_answers - counted.shard.n_answers,
    )
