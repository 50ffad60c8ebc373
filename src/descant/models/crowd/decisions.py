"""From shares to estimates: where to cut, and how uncertain each share is."""

from typing import NamedTuple, Self

import numpy as np

from descant.core.arrays import Floats, Ints
from descant.core.shard import Shard, Task
from descant.models.contract import Estimate, Table
from descant.models.crowd.blocks import BLOCK_CELLS, TINY, Survey
from descant.models.crowd.choices import choose_one, choose_set, price_choice, price_values
from descant.models.crowd.components import PRIOR_PAIRS, Axes
from descant.models.crowd.evidence import Evidence
from descant.models.crowd.uncertainty import Beta

BINS = 1000
# Sets are chosen for F1 plus so much SMC. F1 alone would tick too freely, and SMC alone hardly at all.
SMC_WEIGHT = 0.9
# With no two answers to one item, agreement is assumed, and real crowds' varies widely. Margins then lose this part.
UNMEASURED = 0.3


class Spread(NamedTuple):
    """Sums over the answered items."""

    counts: Ints  # (BINS,) of shares
    shares: Floats
    noise: Floats  # (labels, 1) the expectation of share * (1 - share)
    items: int

    @classmethod
    def of(cls, axes: Axes, shard: Shard, evidence: Evidence, shares: Floats) -> Self:
        answered = shard.counts > 0
        shares, variance = shares.compress(answered, 1), axes.variance(evidence.precision.compress(answered, 1))
        bins = (shares.ravel() * (BINS - 1)).astype(np.intp)
        noise = (shares * (1 - shares) - variance).sum(1, float, keepdims=True)
        return cls(
            np.bincount(bins, minlength=BINS),
            np.bincount(bins, shares.ravel(), BINS).astype(float),
            noise,
            shares.shape[1],
        )

    def cut(self) -> float:
        """The share from which a label raises the expected F1 plus SMC against a random person's answer."""
        cut, cells = 0.5, self.counts.sum() + TINY
        for _ in range(10):
            above = np.clip(np.arange(1, BINS + 1) - cut * (BINS - 1), 0, 1)
            size = (above @ self.counts + self.shares.sum()) / cells + TINY
            f1 = 2 * above @ self.shares / cells / size
            cut = (f1 + SMC_WEIGHT * size) / (2 + 2 * SMC_WEIGHT * size)
        return max(float(cut), 0.01)


class Decider(NamedTuple):
    survey: Survey
    axes: Axes
    noise: Floats
    cut: float
    items: int  # answered
    trust: float  # in the margins, up to 1

    @classmethod
    def of(cls, survey: Survey, axes: Axes, task: Task, spread: Spread, pairs: float) -> Self:
        noise = np.maximum(spread.noise / max(spread.items, 1), 0).astype(np.float32)
        answered = task.kind.name == "multi" and spread.items
        trust = 1 - UNMEASURED * PRIOR_PAIRS / (pairs + PRIOR_PAIRS)
        return cls(survey, axes, noise, spread.cut() if answered else 0.5, max(spread.items, 1), trust)

    def table(self, task: Task) -> Table:
        low, span, mean = (column[:, 0] for column in (self.survey.low, self.survey.span, self.survey.mean))
        return {
            "label": np.arange(task.n_labels),
            "mean": low + span * mean,
            "prior_answers": self.axes.label_stiffness[:, 0],
            "cut": low + span * (np.nan if task.kind.name == "single" else self.cut),
        }

    def estimate(self, shard: Shard, evidence: Evidence, shares: Floats) -> Estimate:
        pieces = (np.array_split(rows, shares.size // BLOCK_CELLS + 1, 1) for rows in (shares, evidence.precision))
        blocks = [self.decide(shard.task, *piece) for piece in zip(*pieces, strict=True)]
        whole = Estimate._make(map(np.concatenate, zip(*blocks, strict=True)))
        return whole._replace(done=np.asarray(whole.done) & (shard.counts > 1))

    def concentration(self, precision: Floats) -> Floats:
        """How many raw answers each share is as good as."""
        labels = len(self.noise)
        # With few items for each label, the covariances are uncertain too.
        variance = self.axes.variance(precision) * (1 + 12 * labels / (self.items + labels) / (precision + 2))
        most = None if self.survey.rated else precision + self.items
        concentration: Floats = np.clip(self.noise / variance, precision + 0.5, most)
        return concentration

    def decide(self, task: Task, shares: Floats, precision: Floats) -> Estimate:
        concentration = self.concentration(precision)
        beta = Beta.of(shares, concentration, 0.5 / self.items)
        choice = (
            choose_one(shares, beta, task) if task.kind.name == "single" else choose_set(shares, beta, task, self.cut)
        )
        if task.kind.name == "ratings":
            worth, done = price_values(shares, concentration, precision + self.axes.label_stiffness)
        else:
            worth, done = price_choice(choice, shares * (1 - shares) + self.noise, concentration)
        low, high = beta.interval()
        values, low, high = (
            (self.survey.low + self.survey.span * rows).T
            for rows in (shares, np.minimum(low, shares), np.maximum(high, shares))
        )
        return Estimate(values, choice.chosen.T, choice.tied, choice.certainty(self.trust), low, high, worth, done)
