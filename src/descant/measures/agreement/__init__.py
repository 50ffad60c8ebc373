"""Krippendorff's alpha, with the figures that it takes to read it rightly."""

from typing import Unpack

import numpy as np

from descant import models
from descant.api.aggregation import AggregateOptions, load, prepare
from descant.core.arrays import Floats
from descant.core.dataset import Question
from descant.core.errors import InputError
from descant.io.options import Source, Sources
from descant.measures.agreement.pairs import Pairs
from descant.measures.agreement.result import DISTANCE_NAMES, Agreement
from descant.models.contract import Options

__all__ = ["Agreement", "agreement", "measure"]

USUAL_DISTANCES = {"single": "nominal", "multi": "masi", "ratings": "interval"}


def agreement(
    answers: Sources | Question,
    items: Source | None = None,
    controls: Source | None = None,
    distance: str | None = None,
    model: str = "crowd",
    **options: Unpack[AggregateOptions],
) -> Agreement:
    """How much the annotators who pass screening agree, and how well the labels of `model` repeat.

    The distance is by default nominal for single choices, MASI for sets of labels and interval for ratings.
    """
    models.check(model)
    loaded = load(answers, items, controls, model, options | {"stream": False})
    study = loaded.whole
    assert study is not None
    verdicts, model_options = prepare(loaded, options)
    kept = study.keep(verdicts.kept(study.shard))
    return measure(study, kept, distance, model, model_options, bool(options.get("labels")))


def measure(
    study: Question, kept: Question, distance: str | None, model: str, options: Options, ordered: bool = False
) -> Agreement:
    """Agreement among answers that are screened already. `ordered` says that the labels were listed by rank."""
    kind = kept.task.kind.name
    distance = distance or USUAL_DISTANCES[kind]
    if distance not in DISTANCE_NAMES:
        raise InputError(f"There is no distance {distance!r}. Choose one of {', '.join(DISTANCE_NAMES)}.")
    if kind == "ratings" and distance in ("jaccard", "masi"):
        raise InputError(f"{distance} compares sets, and these are ratings. Use --distance interval or ordinal.")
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
        raise InputError(f"{distance} compares points on a scale, and these are sets. Use --distance masi or jaccard.")
    try:
        points = np.array(answers.labels, float)
    except ValueError:
        if not ordered:
            raise InputError(
                f"{distance} needs labels in an order, and these are not numbers. "
                "Name each with --labels, from lowest to highest, or use --distance nominal."
            ) from None
        points = np.arange(len(answers.labels), dtype=float)
    return np.asarray(points[answers.task.sets.argmax(axis=1)])
