"""What the regressions on context, text and machines share."""

from typing import NamedTuple

from descant.core.arrays import Floats


class Targets(NamedTuple):
    """What each item's own answers say, which a regression is to predict."""

    means: Floats  # (axes, items)
    weight: Floats  # (items,) 0 without answers

    def leave_out(self, predicted: Floats, variance: Floats, items: slice = slice(None)) -> Floats:
        """What a ridge regression would predict of each item had it never seen it, from its own fit and variance."""
        leverage = self.weight[items] * variance
        return (predicted - leverage * self.means[:, items]) / (1 - leverage)
