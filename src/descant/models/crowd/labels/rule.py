"""What the rule of every kind of answer gives. Arrays are (labels, items) unless they say otherwise."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.shard import Task
from descant.engine import Parts
from descant.models.crowd.labels.items import Items, ItemSums
from descant.models.crowd.uncertainty import Beta, beta_with


class ChosenLabels(NamedTuple):
    chosen: Bools
    low: Floats  # a 90% interval
    high: Floats
    # (items,)
    tied: Bools
    confidence: Floats
    worth: Floats
    done: Bools


class Rule(ABC):
    def __init__(self, items: Parts[Items], summary: ItemSums, task: Task, cut: float | None) -> None:
        self.summary, self.task, self.cut = summary, task, cut

    @abstractmethod
    def decide(self, items: Items) -> ChosenLabels: ...

    @abstractmethod
    def cuts(self) -> Floats:
        """(labels,) the share or rating from which a typical item gets each label; NaN where there is none."""

    def beta(self, shares: Floats, concentration: Floats) -> Beta:
        """What a small study never saw is not ruled out: half a vote is spread over its items."""
        return beta_with(shares, concentration, 0.5 / max(self.summary.answered, 1))


def chance_of_set(chosen: Bools, present: Floats) -> Floats:
    """(items,) the chance that exactly the chosen labels are there, from each one's chance."""
    chance: Floats = np.abs(~chosen - present).prod(0)
    return chance
