"""Krippendorff's alpha, with the figures that it takes to read it rightly."""

from collections.abc import Callable
from typing import Literal

from descant.core.dataset import Question
from descant.core.errors import InputError, option
from descant.measures.agreement.figures import Agreement
from descant.measures.agreement.highlights import SpanAgreement
from descant.measures.agreement.pairs import PAIRS
from descant.measures.split_half import SplitHalf
from descant.models.contract import Options

__all__ = ["Agreement", "AnyAgreement", "Distance", "measure_agreement"]

Distance = Literal["nominal", "jaccard", "masi", "ordinal", "interval"]
AnyAgreement = Agreement | SpanAgreement | SplitHalf
# The kinds whose answers are not labels or ratings of whole items.
OWN_MEASURES: dict[str, Callable[[Question], AnyAgreement]] = {"highlight": SpanAgreement, "comparison": SplitHalf}


def measure_agreement(
    study: Question, kept: Question, distance: str | None, model: str, options: Options, ordered: bool
) -> AnyAgreement:
    """Agreement among answers that are screened already. `ordered` says that the labels were listed by rank."""
    kind = kept.task.kind
    distance = distance or kind.distances[0]
    if distance not in kind.distances:
        others = f", or give one of {', '.join(kind.distances)}" if len(kind.distances) > 1 else ""
        raise InputError(
            f"These answers are {kind.words.answers}, which have no distance {distance!r}. "
            f"Leave out {option('distance')}{others}."
        )
    # Later answers of an adaptive study went to contested items, and would understate agreement.
    counted = kept.evenly_asked()
    if own_measure := OWN_MEASURES.get(kind.name):
        return own_measure(counted)
    paired = counted.shard.keep(counted.shard.counts[counted.shard.item] > 1)
    return Agreement(
        counted,
        PAIRS[kind.name].prepare(paired, distance, kept.labels, ordered),
        model,
        options,
        screened_out=study.shard.n_answers - kept.shard.n_answers,
        later=kept.shard.n_answers - counted.shard.n_answers,
    )
