"""From shares to label sets: which labels to choose, how sure that is, and what another answer is worth."""

from typing import NamedTuple, Self

import numpy as np

from descant.answers import Bools, Floats, Shard, Task
from descant.models.contract import Estimate
from descant.models.crowd.blocks import BLOCK_CELLS, TINY, Survey
from descant.models.crowd.components import Axes
from descant.models.crowd.evidence import Evidence
from descant.models.crowd.uncertainty import Beta, normal_odds

BINS = 1000
TIE = 1e-5
# An item is done when so many more answers have less than this chance of changing its labels.
HORIZON, CHANCE = 10, 0.1
# Sets are chosen for F1 plus so much SMC. F1 alone would tick too freely, and SMC alone hardly at all.
SMC_WEIGHT = 0.9


class Spread(NamedTuple):
    """Sums over the answered items."""

    counts: Floats  # (BINS,) of shares
    shares: Floats
    noise: Floats  # (labels, 1) the expectation of share * (1 - share)
    items: int

    @classmethod
    def of(cls, axes: Axes, shard: Shard, evidence: Evidence, shares: Floats) -> Self:
        answered = shard.counts > 0
        shares, variance = shares.compress(answered, 1), axes.variance(evidence.precision.compress(answered, 1))
        bins = (shares.ravel() * (BINS - 1)).astype(np.intp)
        noise = (shares * (1 - shares) - variance).sum(1, float, keepdims=True)
        return cls(np.bincount(bins, minlength=BINS), np.bincount(bins, shares.ravel(), BINS), noise, shares.shape[1])

    def cut(self) -> float:
        """The share from which a label raises the expected F1 plus SMC against a random person's answer."""
        cut, cells = 0.5, self.counts.sum() + TINY
        for _ in range(10):
            above = np.clip(np.arange(1, BINS + 1) - cut * (BINS - 1), 0, 1)
            size = (above @ self.counts + self.shares.sum()) / cells + TINY
            f1 = 2 * above @ self.shares / cells / size
            cut = (f1 + SMC_WEIGHT * size) / (2 + 2 * SMC_WEIGHT * size)
        return max(float(cut), 0.01)


def first(candidates: Bools, task: Task) -> Bools:
    """Of each item's candidates, only the one whose name comes first."""
    rank = task.rank[:, None].astype(np.int32)
    only: Bools = np.where(candidates, rank, task.n_labels).min(0) == rank
    return only


class Decider(NamedTuple):
    survey: Survey
    axes: Axes
    noise: Floats
    cut: float
    items: int  # answered

    @classmethod
    def of(cls, survey: Survey, axes: Axes, task: Task, spread: Spread) -> Self:
        noise = np.maximum(spread.noise / max(spread.items, 1), 0).astype(np.float32)
        answered = task.kind == "multi" and spread.items
        return cls(survey, axes, noise, spread.cut() if answered else 0.5, max(spread.items, 1))

    def estimate(self, shard: Shard, evidence: Evidence, shares: Floats) -> Estimate:
        pieces = (np.array_split(rows, shares.size // BLOCK_CELLS + 1, 1) for rows in (shares, evidence.precision))
        blocks = [self.decide(shard.task, *piece) for piece in zip(*pieces, strict=True)]
        return Estimate._make(map(np.concatenate, zip(*blocks, strict=True)))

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
        best = shares.max(0)
        leaders = shares >= best - TIE
        winner, rivals = first(leaders, task), leaders.sum(0) > 1
        if task.kind == "single":
            chosen, tied, margin = winner, rivals, np.where(winner, np.float32(99), beta.lead(winner))
        else:
            chosen, tied = shares > self.cut + TIE, (np.abs(shares - self.cut) <= TIE).any(0)
            margin = beta.margin_over(self.cut)
            margin *= 2 * chosen.astype(np.float32) - 1
            if task.kind == "multi" and task.sets.any(1).all():  # "none of these" is not an answer here
                empty = ~chosen.any(0)
                chosen, tied = chosen | (empty & winner), tied | (empty & rivals)

        def certainty(margin: Floats) -> Floats:
            odds = normal_odds(margin)
            return 1 / (1 + odds.sum(0)) if task.kind == "single" else (1 / (1 + odds)).prod(0)

        done = certainty(margin * np.sqrt(1 + concentration / HORIZON)) > 1 - CHANCE
        # How far one more answer would move each share, against how far it has to go.
        move = (shares * (1 - shares) + self.noise) / (2 * (concentration + 1) ** 2)
        if task.kind == "single":
            gap, move = best - shares + winner, move + (move * winner).sum(0)
        else:
            gap = np.abs(shares - self.cut)
        move = 1.3 * np.sqrt(move) + TINY
        worth = (move * np.exp(-np.minimum(gap / move, 50))).sum(0)
        low, high = beta.interval()
        values, low, high = (
            (self.survey.low + self.survey.span * rows).T
            for rows in (shares, np.minimum(low, shares), np.maximum(high, shares))
        )
        return Estimate(values, chosen.T, tied, certainty(margin), low, high, worth, done)
