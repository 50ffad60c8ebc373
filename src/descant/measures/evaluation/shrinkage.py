"""Plain shrinkage, which every model is shown beside, as it is beside the plain vote."""

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.shard import Shard
from descant.kinds.choice import leader
from descant.measures.tallies import item_sums, ratio
from descant.models.contract import Estimate


def overall_mean(shard: Shard) -> Floats:
    """(labels,) The middle of the scale stands in for a label that nobody rated."""
    totals, counts = item_sums(shard)
    return np.nan_to_num(ratio(totals.sum(0), counts.sum(0)), nan=sum(shard.task.scale) / 2)


def shrinkage(shard: Shard) -> Estimate:
    """Each item's shares, moved towards the overall shares by as many made-up answers as the variances call for."""
    totals, counts = item_sums(shard)
    mean = overall_mean(shard)
    squares = float(np.nansum((shard.vectors() - mean) ** 2))
    within = squares - float(np.nansum(ratio((totals - counts * mean) ** 2, counts)))
    repeats = np.maximum(counts - 1, 0).sum()
    # With one answer to an item, nothing tells noise from signal, and they are taken to be equal.
    noise = within / repeats if repeats else squares / counts.sum() / 2
    made_up = max(noise, 1e-9) / max(squares / counts.sum() - noise, 1e-3 * noise, 1e-6)
    shares = (totals + made_up * mean) / (counts + made_up)
    return Estimate(shares, *LABEL_RULES[shard.task.kind.name](shares, mean, shard))


def largest_share(shares: Floats, mean: Floats, shard: Shard) -> tuple[Bools, Bools]:
    return leader(shares, shard.task)


def sized_like_answers(shares: Floats, mean: Floats, shard: Shard) -> tuple[Bools, Bools]:
    """Cuts at the one threshold that makes the sets as large, on average, as a person's answer."""
    answered = shard.counts > 0
    cuts, equal = np.unique(shares[answered].round(9), return_counts=True)
    reaching = np.append(equal[::-1].cumsum()[::-1], 0)
    cut = np.append(cuts, np.inf)[np.abs(reaching - mean.sum() * answered.sum()).argmin()]
    return shares.round(9) >= cut, np.zeros(shard.n_items, bool)


LABEL_RULES = {"single": largest_share, "multi": sized_like_answers, "ratings": sized_like_answers}
