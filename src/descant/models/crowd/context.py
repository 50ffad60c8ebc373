"""What an item's surroundings predict of it.

Each source gives a mean of *other* items, so it is independent of the item's own answers. The prior is the blend of
sources that best predicts those answers.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats, Ints
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.models.contract import Table
from descant.models.crowd import constants
from descant.models.crowd.answer_blocks import TINY
from descant.models.crowd.components import Axes
from descant.models.crowd.item_evidence import Evidence
from descant.models.targets import Targets

BY_DOCUMENT = ("document", "nearby lines")
SPEAKER, MACHINES = "speaker", "machines"
BY_SPEAKER = (SPEAKER, "speaker in document", "speaker's nearby lines")


def adds_up(task: Task) -> bool:
    """Whether every answer is one label, so that an item's shares add up to 1."""
    return bool((task.sets.sum(1) == 1).all())


def group_others(rows: Floats, group: Ints) -> Floats:
    """Sums over the other items of each item's group. Groups are consecutive, and -1 is no group."""
    starts = np.flatnonzero(np.diff(group, prepend=-2))
    sums = np.add.reduceat(rows, starts, axis=1).repeat(np.diff(starts, append=len(group)), axis=1)
    return (sums - rows) * (group >= 0)


def neighbours(rows: Floats, group: Ints, position: Floats) -> Floats:
    """Decaying sums over the seven lines on either side, within the group."""
    placed = (group >= 0) & ~np.isnan(position)
    before, after = rows.copy(), rows.copy()
    for shift in (1, 2, 4) if placed.any() else ():  # each step doubles the reach
        fading = ((group[shift:] == group[:-shift]) & placed[shift:] & placed[:-shift]) * np.float32(
            constants.DECAY**shift
        )
        before[:, shift:] += before[:, :-shift] * fading
        after[:, :-shift] += after[:, shift:] * fading
    return (before + after - 2 * rows) / constants.DECAY


def weighted_means(axes: Axes, evidence: Evidence) -> Floats:
    """Each item's weighted mean along the axes, above its weight."""
    precision = evidence.precision + axes.typical_prior_precision
    return np.vstack([axes.into @ evidence.total / precision, evidence.precision / precision])


def item_means(axes: Axes, evidence: Evidence) -> Targets:
    """Each item's mean along the axes, and one weight for it."""
    rows, labels = weighted_means(axes, evidence), len(axes.into)
    return Targets(rows[:labels] / (rows[labels:] + TINY), rows[labels:].mean(0))


def speaker_sums(axes: Axes, shard: Shard, evidence: Evidence) -> Floats:
    places = shard.task.n_speakers + 1  # the last is no speaker
    speaker = shard.speaker % places
    return np.array([np.bincount(speaker, row, places) for row in weighted_means(axes, evidence)], float)


def surroundings(rows: Floats, speakers: Floats | None, shard: Shard) -> Iterator[Floats]:
    """Each source's sums of the other items' rows."""
    if shard.task.n_documents:
        yield group_others(rows, shard.document)
        yield neighbours(rows, shard.document, shard.position)
    if speakers is not None:
        spoken = shard.speaker >= 0
        yield (speakers.astype(np.float32).take(shard.speaker, 1) - rows) * spoken
        role = np.where(spoken, shard.document.astype(np.int64) * shard.task.n_speakers + shard.speaker, -1)
        order, restore = role.argsort(kind="stable"), np.empty(len(role), np.intp)
        rows, role, restore[order] = rows.take(order, 1), role[order], np.arange(len(role))
        yield group_others(rows, role).take(restore, 1)
        yield neighbours(rows, role, shard.position[order]).take(restore, 1)


def sources(axes: Axes, speakers: Floats | None, shard: Shard, evidence: Evidence, *others: Floats) -> Iterator[Floats]:
    """(axes, items) each source's prediction."""
    for sums in surroundings(weighted_means(axes, evidence), speakers, shard):
        total, weight = np.split(sums, [shard.task.n_labels])
        yield total / (weight + constants.PRIOR_ITEMS)
    yield from others


def regression_sums(
    axes: Axes, speakers: Floats | None, shard: Shard, evidence: Evidence, *others: Floats
) -> tuple[Floats, Floats, float]:
    means = list(sources(axes, speakers, shard, evidence, *others))
    doubt = axes.prior_precision / (axes.prior_precision + evidence.precision)
    gram, fit = [], []
    for weight, target, *rows in zip(
        doubt * evidence.precision, doubt * (axes.into @ evidence.total), *means, strict=True
    ):
        predictions = np.array(rows, float)
        gram.append(predictions * weight @ predictions.T)
        fit.append(predictions @ target)
    # Shares that must add up to 1 cannot vary in the direction of their sum.
    fixed = axes.back.sum(0) ** 2 * adds_up(shard.task)
    variation = (1 - doubt).sum(1, dtype=float) @ (1 - fixed / (fixed.sum() + TINY**2))
    return np.sum(gram, 0), np.sum(fit, 0), float(variation)


def blend(gram: Floats, fit: Floats, allowed: Floats | Bools) -> Floats:
    """Non-negative ridge regression on the `allowed` sources, by coordinate descent.

    scipy has `nnls`, but importing it makes a small study's command 40% slower.
    """
    weights, gram = np.zeros(len(fit)), gram + constants.SOURCE_RIDGE * np.eye(len(fit))
    for _ in range(60):
        for n in np.flatnonzero(allowed):
            weights[n] = max(0, weights[n] + (fit[n] - gram[n] @ weights) / gram[n, n])
    return weights


class Context(NamedTuple):
    names: tuple[str, ...]
    axes: Axes
    speakers: Floats | None
    gram: Floats  # (sources, sources)
    fit: Floats  # (sources,)
    variation: float  # of the items, in the units of `fit`

    def regress(self, allowed: Floats | Bools) -> tuple[Floats, float]:
        """One weight for each source, and the share of the items' variation that they explain."""
        weights = blend(self.gram, self.fit, allowed)
        return weights, float(weights @ (2 * self.fit - self.gram @ weights)) / (self.variation + TINY)

    def contributions(self) -> Floats:
        """(sources,) what each explains within the blend of all, in the units of `fit`."""
        return self.regress(np.ones(len(self.names)))[0] * self.fit

    def predict(self, shard: Shard, evidence: Evidence, *others: Floats) -> Floats:
        """(labels, items)"""
        weights = self.regress(np.ones(len(self.names)))[0].astype(np.float32)
        means = sources(self.axes, self.speakers, shard, evidence, *others)
        prior: Floats = self.axes.back @ sum(map(np.multiply, weights, means))
        return prior

    def table(self) -> Table:
        each = np.eye(len(self.names))
        weights, together = self.regress(each.sum(0))
        alone, without = (np.array([self.regress(row)[1] for row in rows]) for rows in (each, 1 - each))
        figures = {"weight": weights, "explains": alone, "adds": np.maximum(together - without, 0)}
        present = np.diag(self.gram) > TINY
        return {name: column[present] for name, column in ({"source": np.array(self.names)} | figures).items()}


def fit_context(
    shards: Parts[Shard], task: Task, axes: Axes, evidence: Parts[Evidence], others: dict[str, Parts[Floats]]
) -> Context:
    names = (*BY_DOCUMENT * bool(task.n_documents), *BY_SPEAKER * bool(task.n_speakers), *others)
    speakers = shards.total(partial(speaker_sums, axes), evidence) if task.n_speakers else None
    sums = shards.total(partial(regression_sums, axes, speakers), evidence, *others.values())
    return Context(names, axes, speakers, *sums)
