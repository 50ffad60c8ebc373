"""From shares to labels, intervals, confidence and the worth of another answer. docs/labels.md has the equations."""

from functools import partial
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.models.contract import Estimate
from descant.models.crowd.labels.items import Items, ItemSums, SharePosterior, read_items, summarise
from descant.models.crowd.labels.ratings import Rated
from descant.models.crowd.labels.rule import Rule
from descant.models.crowd.labels.ticks import AtCut, OneLabel, SeveralLabels

__all__ = ["Decisions", "SharePosterior", "decide"]

# For each kind: its own rule, and the rule under a cut.
RULES: dict[str, tuple[type[Rule], type[Rule]]] = {
    "single": (OneLabel, AtCut),
    "multi": (SeveralLabels, AtCut),
    "ratings": (Rated, Rated),
}


class Decisions(NamedTuple):
    estimates: Parts[Estimate]
    cuts: Floats  # (labels,) the share or rating from which a typical item gets each label; NaN where there is none


def decide(
    shards: Parts[Shard],
    posteriors: Parts[SharePosterior],
    task: Task,
    informative: Bools | None = None,
    cut: float | None = None,
) -> Decisions:
    """`shards` hold everyone's answers, but only the votes of the `informative` (annotators,) count."""
    items = shards.map(partial(read_items, informative), posteriors)
    summary = items.total(summarise)
    default, at_cut = RULES[task.kind.name]
    rule = (default if cut is None else at_cut)(items, summary, task, cut)
    return Decisions(items.map(partial(estimate, rule, summary)), rule.cuts())


def estimate(rule: Rule, summary: ItemSums, items: Items) -> Estimate:
    blocks = (estimate_block(rule, summary, block) for block in items.blocks())
    return Estimate._make(map(np.concatenate, zip(*blocks, strict=True)))


def estimate_block(rule: Rule, summary: ItemSums, items: Items) -> Estimate:
    posterior, answers = items.posterior, items.voters.max(0)
    decision = rule.decide(items)
    values, low, high = (
        (posterior.low + posterior.span * shares).T
        for shares in (
            posterior.shares,
            np.minimum(decision.low, posterior.shares),
            np.maximum(decision.high, posterior.shares),
        )
    )
    if (unrated := ((items.voters == 0) & (answers > 0)).T).any():  # the prior alone is no estimate of a label left out
        values[unrated] = low[unrated] = high[unrated] = np.nan
    # Until some item has two answers, nothing shows how far people agree.
    measured = (answers > 0) & (summary.compared > 0) & (not rule.task.values_only)
    confidence = np.where(measured, decision.confidence, np.nan).astype(np.float32)
    done = decision.done & (answers > 1)
    return Estimate(values, decision.chosen.T, decision.tied, confidence, low, high, decision.worth, done)
