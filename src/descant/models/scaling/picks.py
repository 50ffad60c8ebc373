"""Comparisons as picks, in two steps: the best of the items shown, then the worst of the rest."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats, Ints, slices
from descant.core.shard import Shard

# (steps, 1, 1) A high score draws the pick of the best, and repels that of the worst.
SIGNS = np.array([1, -1], np.float32)[:, None, None]
BLOCK_CELLS = 32_000


class Picks(NamedTuple):
    members: Ints  # (positions, answers) the items; a smaller tuple is filled up with item 0, which is never offered
    # (steps, positions, answers)
    offered: Floats  # 1 for a position that could be picked
    picked: Floats  # 1 for the one that was; a tie gives each a half
    made: Floats  # (steps, 1, answers) 0 where the answer lacks this choice
    annotator: Ints  # (answers,)

    def blocks(self) -> Iterator[tuple[slice, "Picks"]]:
        """Runs of answers that stay in the processor's cache."""
        for answers in slices(len(self.annotator), BLOCK_CELLS // len(self.members)):
            yield answers, Picks._make(array[..., answers] for array in self)

    def chances(self, utility: Floats, pulls: Floats) -> Floats:
        """(steps, positions, answers) the softmax of signed utilities plus pulls; 0 where no choice was made."""
        odds: Floats = SIGNS[: len(pulls)] * utility + pulls[..., None].astype(np.float32)
        np.exp(odds.clip(-80, 80, out=odds), out=odds)
        odds *= self.offered
        odds *= self.made / odds.sum(1, keepdims=True)
        return odds

    def residuals(self, chances: Floats) -> Floats:
        """(positions, answers) how much better each member did than was expected."""
        signed: Floats = (SIGNS[: len(chances)] * (self.picked - chances)).sum(0)
        return signed


def as_picks(shard: Shard) -> Picks:
    """Answers to one tuple come to stand together, and so find their items in the processor's cache."""
    order = np.argsort(reduce(np.maximum, shard.comparisons[0].T))
    members, places = (np.ascontiguousarray(rows.take(order, axis=0).T) for rows in shard.comparisons)
    shown, (best, worst) = members >= 0, (np.arange(len(members))[:, None] == place for place in places)
    size, tied = shown.sum(0, np.float32), ~(best | worst).any(0)
    steps = min(len(members) - 1, 2)  # of a pair, the best says which is the worst
    offered = np.array([shown, shown & ~best][:steps], np.float32)
    picked = np.array([best + shown * tied / size, worst & (size > 2)][:steps], np.float32)
    return Picks(np.maximum(members, 0), offered, picked, picked.sum(1, keepdims=True), shard.annotator.take(order))
