"""Comparisons as choices: the best of the items shown, then the worst of the rest. Arrays are (positions, answers)."""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats, Ints
from descant.core.shard import Shard


class Step(NamedTuple):
    """One choice in each answer."""

    sign: int  # 1 for the best and -1 for the worst
    offered: Floats  # 1 for a position that could be picked
    picked: Floats  # 1 for the one that was; a tie gives each a half
    made: Floats  # (answers,) 0 where the answer lacks this choice

    def chances(self, utility: Floats, pull: Floats) -> Floats:
        """The softmax of the signed utilities plus each position's `pull`; 0 where no choice was made."""
        odds: Floats = np.exp(np.clip(self.sign * utility + pull[:, None], -80, 80))
        odds *= self.offered
        odds *= self.made / odds.sum(0)
        return odds


class Choices(NamedTuple):
    members: Ints  # the items; a smaller tuple is filled up with item 0, which is never offered
    steps: tuple[Step, ...]
    annotator: Ints  # (answers,)
    n_items: int

    def by_item(self, cells: Floats) -> Floats:
        return np.bincount(self.members.ravel(), cells.ravel(), self.n_items).astype(float, copy=False)


def as_choices(shard: Shard) -> Choices:
    tuples, picks = shard.comparisons
    members = np.ascontiguousarray(tuples.T, np.intp)
    shown, size = members >= 0, np.count_nonzero(tuples >= 0, axis=1)
    best, worst = (np.arange(len(members))[:, None] == pick for pick in picks.T)
    tied = (picks < 0).all(1)
    options = [(1, shown, best + shown * tied / size)]
    if len(members) > 2:  # of a pair, the best says which is the worst
        options.append((-1, shown & ~best, worst & (size > 2)))
    steps = (
        Step(sign, offered.astype(np.float32), picked.astype(np.float32), picked.sum(0, np.float32))
        for sign, offered, picked in options
    )
    return Choices(np.maximum(members, 0), tuple(steps), shard.annotator, shard.n_items)


def variance_of(values: Floats, chances: Floats) -> Floats:
    """(answers,) the variance of the value at the position that is picked."""
    weighted = chances * values
    variance: Floats = (weighted * values).sum(0) - weighted.sum(0) ** 2
    return variance
