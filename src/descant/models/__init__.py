"""The models by name. Each is imported only when it is used."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module

import numpy as np

from descant.core.errors import InputError, option
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.engine.blas import single_threaded_blas
from descant.models.contract import Fit, Options
from descant.models.plain import cut_at

SETS = ("single", "multi")
MODELS = {
    "crowd": ("crowd", "fit", (*SETS, "ratings")),
    "truth": ("truth", "fit", SETS),
    "vote": ("plain", "fit", (*SETS, "ratings")),
    "mean": ("plain", "fit", ("ratings",)),
    "mv": ("vote", "fit", SETS),
    "ol": ("conjoint", "fit_ol", SETS),
    "ec": ("conjoint", "fit_ec", SETS),
    "ec+": ("conjoint", "fit_ec_plus", SETS),
    "dawid-skene": ("dawid_skene", "fit", ("single",)),
}
# What, besides an item's own answers, can shape its estimate.
CONTEXT = {
    "crowd": ("neighbours", "speaker", "document"),
    "ec": ("speaker", "document"),
    "ec+": ("neighbours", "speaker", "document"),
}


def check(model: str) -> None:
    if model not in MODELS:
        raise InputError(f"There is no model {model!r}. Choose one of {', '.join(MODELS)}.")


def fit(model: str, shards: Parts[Shard], task: Task, options: Options | None = None) -> Fit:
    check(model)
    module, function, kinds = MODELS[model]
    if task.kind.name not in kinds:
        able = ", ".join(name for name, (*_, kinds) in MODELS.items() if task.kind.name in kinds)
        raise InputError(
            f"These answers are {task.kind.words.answers}, which {model} cannot model. "
            f"Give {option('model')} one of {able}."
        )
    run: Callable[..., Fit] = getattr(import_module(f"descant.models.{module}"), function)
    options = options or Options()
    if not options.context:
        task = replace(task, n_documents=0, n_speakers=0)
        shards = shards.map(partial(without_context, task))
    with single_threaded_blas():
        fitted = run(shards, task, options)
    if options.cut is None:
        return fitted
    return replace(fitted, estimates=fitted.estimates.map(partial(cut_at, options.cut, task)))


def without_context(task: Task, shard: Shard) -> Shard:
    none = np.full_like(shard.document, -1)
    return replace(shard, task=task, document=none, speaker=none, position=np.full_like(shard.position, np.nan))
