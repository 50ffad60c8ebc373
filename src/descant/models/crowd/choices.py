"""Which labels to choose, how sure that is, and what another answer is worth."""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.shard import Task
from descant.models.crowd.blocks import TINY
from descant.models.crowd.uncertainty import Beta, normal_odds

TIE = 1e-5
# Rivals tend to overtake a winner together, when its own share falls, so their odds add up to less than their sum.
OVERLAP = 1.08
# An item is done when so many more answers have less than this chance of changing its labels, or of moving a rating
# by this part of its scale.
HORIZON, CHANCE, NOTICEABLE = 10, 0.1, 0.1


class Choice(NamedTuple):
    chosen: Bools  # (labels, items)
    tied: Bools  # (items,)
    # (labels, items) how far each share is from changing the choice: as a share, and in standard deviations
    gap: Floats
    margin: Floats
    single: bool

    def certainty(self, sharpening: Floats | float = 1.0) -> Floats:
        """The chance that an endless crowd's shares lead to the same choice."""
        odds = normal_odds(self.margin * sharpening)
        if self.single:
            odds = (odds**OVERLAP).sum(0, keepdims=True) ** (1 / OVERLAP)
        chance: Floats = (1 / (1 + odds)).prod(0)
        return chance


def leader(shares: Floats, task: Task) -> tuple[Bools, Bools]:
    """Each item's greatest share, the first by name among equals, and whether it had equals."""
    leaders, rank = shares >= shares.max(0) - TIE, task.rank[:, None].astype(np.int32)
    return np.where(leaders, rank, task.n_labels).min(0) == rank, leaders.sum(0) > 1


def choose_one(shares: Floats, beta: Beta, task: Task) -> Choice:
    chosen, tied = leader(shares, task)
    never = np.float32(99) * chosen  # the winner cannot overtake itself
    return Choice(chosen, tied, shares.max(0) - shares + never, beta.lead(chosen) + never, single=True)


def choose_set(shares: Floats, beta: Beta, task: Task, cut: float) -> Choice:
    chosen, gap = shares > cut + TIE, np.abs(shares - cut)
    tied, margin = (gap <= TIE).any(0), beta.margin_over(cut) * (2 * chosen.astype(np.float32) - 1)
    if (
        task.kind.name == "multi" and task.sets.any(1).all()
    ):  # nobody answers "none of these", so neither does the crowd
        empty = np.flatnonzero(~chosen.any(0))
        chosen[:, empty], tied[empty] = leader(shares[:, empty], task)
        # Such a label stands while it leads.
        lead = Beta._make(rows[:, empty] for rows in beta).lead(chosen[:, empty])
        margin[:, empty] = np.minimum(margin[:, empty], lead) + 99 * chosen[:, empty]
    return Choice(chosen, tied, gap, margin, single=False)


def price_choice(choice: Choice, noise: Floats, concentration: Floats) -> tuple[Floats, Bools]:
    """Worth and done. An answer is worth most where it can move a share far, and the share has little way to go.

    `noise` is a share's own variance plus its label's usual one: a share near 0 after few answers may yet surprise.
    """
    variance = noise / (concentration + 1) ** 2
    if choice.single:
        variance = variance + (variance * choice.chosen).sum(0)
    move = np.sqrt(variance) + TINY
    worth = (move * np.exp(-np.clip(choice.gap / move, 0, 50))).sum(0)
    return worth, choice.certainty(np.sqrt(1 + concentration / HORIZON)) > 1 - CHANCE


def price_values(shares: Floats, concentration: Floats, answers: Floats) -> tuple[Floats, Bools]:
    """Worth and done for ratings, where the values matter and no cut does. `answers` counts the prior's too."""
    variance = shares * (1 - shares) / (concentration + 1) + TINY
    steady = 2 / (1 + normal_odds(NOTICEABLE / np.sqrt(variance * HORIZON / (answers + HORIZON)))) - 1
    return np.sqrt((variance / (answers + 1)).mean(0)), steady.prod(0) > 1 - CHANCE
