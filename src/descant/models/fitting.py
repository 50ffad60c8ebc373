"""Runs a model, and applies the options that hold for every model."""

from dataclasses import replace
from functools import partial

import numpy as np

from descant.core.errors import InputError, option
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.engine.blas import single_threaded_blas
from descant.models.contract import Fitted, Options
from descant.models.plain import cut_at
from descant.models.registry import all_models, find


def fit(name: str, shards: Parts[Shard], task: Task, options: Options | None = None) -> Fitted:
    model, options = find(name), options or Options()
    if task.kind.name not in model.kinds:
        able = ", ".join(other for other, each in all_models().items() if task.kind.name in each.kinds)
        raise InputError(
            f"These answers are {task.kind.words.answers}, which {name} cannot model. "
            f"Give {option('model')} one of {able}."
        )
    if not options.context:
        task = replace(task, n_documents=0, n_speakers=0)
        shards = shards.map(partial(without_context, task))
    given = {key: value for key, value in vars(options).items() if value is not None and key in model.parameters}
    with single_threaded_blas():
        fitted = model.load()(shards, task, **given)
    if options.cut is None:
        return fitted
    return replace(fitted, estimates=fitted.estimates.map(partial(cut_at, options.cut, task)))


def without_context(task: Task, shard: Shard) -> Shard:
    none = np.full_like(shard.document, -1)
    return replace(shard, task=task, document=none, speaker=none, position=np.full_like(shard.position, np.nan))
