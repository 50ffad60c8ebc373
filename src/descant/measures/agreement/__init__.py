"""Krippendorff's alpha, with the figures that it takes to read it rightly."""

from typing import Literal

import numpy as np

from descant.core.arrays import Floats
from descant.core.dataset import Question
from descant.core.errors import InputError, option
from descant.measures.agreement.figures import DISTANCE_NAMES, Agreement
from descant.measures.agreement.pairs import Pairs
from descant.models.contract import Options

__all__ = ["Agreement", "Distance", "measure_agreement"]

Distance = Literal["nominal", "jaccard", "masi", "ordinal", "interval"]


def measure_agreement(
    study: Question, kept: Question, distance: str | None, model: str, options: Options, ordered: bool = False
) -> Agreement:
    """Agreement among answers that are screened already. `ordered` says that the labels were listed by rank."""
    kind = kept.task.kind.name
    distance = distance or kept.task.kind.distances[0]
    if distance not in DISTANCE_NAMES:
        raise InputError(f"There is no distance {distance!r}. Choose one of {', '.join(DISTANCE_NAMES)}.")
    if kind == "ratings" and distance in ("jaccard", "masi"):
        raise InputError(
            f"{distance} compares sets, and these are ratings. Give {option('distance')} interval or ordinal."
        )
    scaled = kind != "ratings" and distance in ("ordinal", "interval")
    # Later answers of an adaptive study went to contested items, and would understate agreement.
    counted = kept if kept.even_round is None else kept.keep(kept.even_round)
    return Agreement(
        counted,
        Pairs.among(counted.shard, distance, _points(kept, distance, ordered) if scaled else None),
        model,
        options,
        screened_out=study.shard.n_answers - kept.shard.n_answers,
        later=kept.shard.n_answers - counted.shard.n_answers,
    )


def _points(answers: Question, distance: str, ordered: bool) -> Floats:
    """(sets,) where each single choice lies on the scale."""
    if answers.task.kind.name != "single":
        raise InputError(
            f"{distance} compares points on a scale, and these are sets. Give {option('distance')} masi or jaccard."
        )
    try:
        points = np.array(answers.labels, float)
    except ValueError:
        if not ordered:
            raise InputError(
                f"{distance} needs labels in an order, and these are not numbers. "
                f"Name each with {option('labels')}, from lowest to highest, or use {option('distance', 'nominal')}."
            ) from None
        points = np.arange(len(answers.labels), dtype=float)
    return np.asarray(points[answers.task.sets.argmax(axis=1)])
