"""Fits a model with the help of machines' answers, also for the items that only machines answered."""

from dataclasses import replace

import numpy as np

from descant import models
from descant.api.pipeline import Screened
from descant.core.errors import option, warn
from descant.core.shard import Shard, Task
from descant.engine import InMemory
from descant.models.contract import Estimate, Fitted


def unanswered_shard(task: Task, items: int, like: Shard) -> Shard:
    """So many items with no context, no text and no answers."""
    none = np.full(items, -1, np.int32)
    text = None if like.text is None else like.text.clear(items)
    places = {"document": none, "speaker": none, "position": np.full(items, np.nan, np.float32)}
    return replace(like.keep(slice(0)), task=task, known=None, text=text, **places)  # type: ignore[arg-type]


def fit_with_machines(model: str, screened: Screened) -> tuple[Fitted, Estimate | None]:
    """The fit, and its estimates for the items beyond the question's own if it used machines."""
    task, machines = screened.codebook.task, screened.machines
    if machines is None or "machine_answers" not in models.find(model).parameters:
        if machines is not None:
            warn(f"Under {model}, {option('machines')} changes no label and predicts no item. Only crowd uses them so.")
        return screened.fit(model), None
    own = list(screened.shards)
    ends = np.cumsum([shard.n_items for shard in own])
    shards = InMemory([*own, unanswered_shard(task, len(machines.items) - int(ends[-1]), own[0])])
    said = InMemory(np.split(machines.values.transpose(1, 0, 2), ends))
    fit = models.fit(model, shards, task, replace(screened.options, machine_answers=said))
    *estimates, machine_only = fit.estimates
    return replace(fit, estimates=InMemory(estimates)), machine_only
