"""What the rule of every kind of answer gives. Arrays are (labels, items) unless they say otherwise."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.shard import Task
from descant.engine import Parts
from descant.models.contract import Estimate
from descant.models.crowd.labels.clear_cases import fit_clear_cases
from descant.models.crowd.labels.items import Items, summarise
from descant.models.crowd.shares import ShareModel
from descant.models.crowd.uncertainty import Beta, beta_with, on_own_scales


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
    def __init__(self, items: Parts[Items], model: ShareModel, task: Task, cut: float | None) -> None:
        self.task, self.cut, self.threshold = task, cut, 0.5 if cut is None else cut
        self.marginals, self.axes, self.summary = model.marginals, model.axes, items.total(summarise)
        self.clear_cases = fit_clear_cases(self.summary.outcomes, self.threshold)

    @abstractmethod
    def decide(self, items: Items) -> ChosenLabels: ...

    @abstractmethod
    def cuts(self) -> Floats:
        """(labels,) the share or rating from which a typical item gets each label; NaN where there is none."""

    def estimate(self, items: Items) -> Estimate:
        (chosen, low, high, tied, confidence, worth, done), answers = self.decide(items), items.voters.max(0)
        values, low, high = on_own_scales(self.marginals.low, self.marginals.span, items.shares, low, high)
        # The prior alone is no estimate of a label left out.
        if (unrated := ((items.voters == 0) & (answers > 0)).T).any():
            values[unrated] = low[unrated] = high[unrated] = np.nan
        # Until some item has two answers, nothing shows how far people agree.
        measured = (answers > 0) & (self.summary.compared > 0) & (not self.task.values_only)
        confidence = np.where(measured, confidence, np.nan).astype(np.float32)
        return Estimate(values, chosen.T, tied, confidence, low, high, worth, done & (answers > 1))

    def beta(self, shares: Floats, concentration: Floats) -> Beta:
        """What a small study never saw is not ruled out: half a vote is spread over its items."""
        return beta_with(shares, concentration, 0.5 / max(self.summary.answered, 1))


def chance_of_set(chosen: Bools, present: Floats) -> Floats:
    """(items,) the chance that exactly the chosen labels are there, from each one's chance."""
    chance: Floats = np.abs(~chosen - present).prod(0)
    return chance
