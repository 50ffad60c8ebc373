"""New tuples, where the order is least sure."""

import numpy as np

from descant.core.arrays import Floats, Ints
from descant.models.scaling.constants import JITTER


def compose(mean: Floats, variance: Floats, size: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """(tuples, size) items whose scores are close, each in at most one tuple; and each tuple's worth. Best first.

    An answer says most when any member could win. It mends the order most where a score is in doubt and many others
    lie near it, so worth is the expected fall in the variance of the members' ranks, as shares of all ranks.
    """
    order = np.argsort(mean + JITTER * np.sqrt(variance) * rng.normal(size=len(mean)))
    spare = len(order) % size
    first = rng.integers(spare + 1)
    tuples = rng.permuted(order[first : len(order) - spare + first].reshape(-1, size), axis=1)

    odds = np.exp(mean[tuples] - mean[tuples].max(1, keepdims=True))
    chance = odds / odds.sum(1, keepdims=True)
    information, doubt = min(size - 1, 2) * chance * (1 - chance), variance[tuples]
    spread = mean.var() + doubt  # of the other items' scores about a member's true one
    density = np.exp(-((mean[tuples] - mean.mean()) ** 2) / (2 * spread)) / np.sqrt(2 * np.pi * spread)
    worth = (density**2 * doubt**2 * information / (1 + doubt * information)).sum(1)
    best_first = np.argsort(-worth, kind="stable")
    return tuples[best_first], worth[best_first]
