"""What a fit predicts of items that nobody answered. It holds nothing about any annotator, and can be saved."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints, slices
from descant.core.shard import Task
from descant.kinds.choice import leader
from descant.models.contract import Estimate
from descant.models.crowd import constants
from descant.models.crowd.answer_blocks import TINY
from descant.models.crowd.context import MACHINES, SPEAKER, Context, adds_up
from descant.models.crowd.machines import MachineMap
from descant.models.crowd.uncertainty import beta_with, on_own_scales

if TYPE_CHECKING:
    from descant.models.text.regression import TextMap

# So many items' figures stay in the processor's cache.
ITEMS_AT_ONCE = 8192


def onto_simplex(shares: Floats) -> Floats:
    """The nearest shares that are 0 or more and add up to 1 over the labels."""
    surplus = (np.sort(shares, 0)[::-1].cumsum(0) - 1) / np.arange(1, len(shares) + 1, dtype=np.float32)[:, None]
    nearest: Floats = np.maximum(shares - surplus.max(0), 0)
    return nearest


class Predictor(NamedTuple):
    context: Context
    machines: MachineMap | None
    texts: Mapping[str, "TextMap"]
    # (labels, 1) with means and variances on the scale from 0 to 1.
    low: Floats
    span: Floats
    mean: Floats
    variance: Floats  # of the items' shares
    unexplained: Floats  # what all the sources leave of it
    cuts: Floats  # from which a label is given, on its own scale

    def estimate(self, task: Task, effect: Floats, lost: Floats) -> Estimate:
        """From the (labels, items) prior, and (items,) the part of what the sources explain that each item lacks."""
        shares = onto_simplex(self.mean + effect) if adds_up(task) else self.mean + effect
        room = constants.LEAST_PRIOR_ANSWERS
        shares = task.kind.normalise(np.clip(shares, room * self.mean, 1 - room * (1 - self.mean)), axis=0)
        variance = constants.PREDICTION_DOUBT * self.unexplained
        variance = variance + lost * np.maximum(self.variance - variance, 0)
        concentration = np.maximum((self.mean * (1 - self.mean) - self.variance) / variance, 0.5)
        interval = beta_with(shares, concentration, constants.PREDICTION_PSEUDOCOUNT).interval()
        values, low, high = on_own_scales(self.low, self.span, shares, *interval)
        chosen, tied = leader(values, task) if adds_up(task) else (values >= self.cuts.T, lost < 0)
        return Estimate(values, chosen, tied, np.full(len(lost), np.nan, np.float32), low, high)

    def predict(self, task: Task, said: Floats | None, texts: Mapping[str, pl.Series], speaker: Ints) -> Estimate:
        """For new items: the machines' answers, the text for each source that reads it, and speakers' codes or -1."""
        context = self.context
        found = {name: (self.texts[name].predict(text), (text != "").to_numpy()) for name, text in texts.items()}
        blocks = slices(len(speaker), ITEMS_AT_ONCE)
        if self.machines and said is not None:
            means = np.hstack([self.machines.predict(context.axes, said[some]) for some in blocks])
            found[MACHINES] = means, self.machines.coverage(said)
        if context.speakers is not None and (known := speaker >= 0).any():
            total, weight = np.split(context.speakers.take(speaker, 1) * known, [task.n_labels])
            found[SPEAKER] = total / (weight + constants.PRIOR_ITEMS), known

        weights, _ = context.regress(np.array([name in found for name in context.names]))
        effect, explained = np.zeros((task.n_labels, len(speaker)), np.float32), np.zeros(len(speaker), np.float32)
        for name, (means, present) in found.items():
            source = context.names.index(name)
            effect += weights[source] * means
            explained += weights[source] * context.fit[source] * present
        lost = np.clip(1 - explained / (context.contributions().sum() + TINY), 0, 1, dtype=np.float32)
        return Estimate.gather(self.estimate(task, context.axes.back @ effect[:, some], lost[some]) for some in blocks)
