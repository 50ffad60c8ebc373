"""Tells dissent from noise, among those who follow the crowd poorly.

A low slope marks a spammer, and also an honest minority. So there are two more ways to show that one's answers carry
meaning: they follow from the peers' by any linear map, or they agree with those of other people in doubt.
"""

from functools import partial

import numpy as np

from descant.core.arrays import Bools, Floats, GroupSums, Ints
from descant.core.shard import Shard
from descant.engine import Parts
from descant.models.crowd import constants
from descant.models.crowd.answer_blocks import TINY, Marginals, dot, mean_weight
from descant.models.crowd.peers import PeerFigures


def dissent_sums(
    marginals: Marginals, own_mean: Floats, place: Ints, directions: Floats, shard: Shard
) -> tuple[Floats, Floats]:
    """For each annotator in doubt: their answers by their peers' mean along `directions`, and five further sums.

    `own_mean` is (doubted, labels). `place` numbers the annotators in doubt, and is -1 for the rest.
    """
    products, totals = GroupSums(directions.size, len(own_mean)), GroupSums(5, len(own_mean))
    concerned = np.zeros(shard.n_items, bool)
    concerned[shard.item[place[shard.annotator] >= 0]] = True
    for block in marginals.blocks(shard, concerned):
        in_doubt = place[block.annotator] >= 0
        theirs = np.flatnonzero(in_doubt)
        who = place[block.annotator[theirs]]
        own = (block.values.take(theirs, 1) - own_mean.take(who, 0).T) * block.seen.take(theirs, 1)

        peers = block.by_answer(block.counts)[theirs] - 1
        reading = block.others(directions @ block.values).take(theirs, 1) / (peers + constants.HALF_WEIGHT_ANSWERS)
        products.add(who, (reading[:, None] * own).reshape(directions.size, -1))
        chance = dot(own, own) * dot(reading, reading)

        doubted_values, doubted_peers = np.zeros_like(block.values), block.others(in_doubt[None])[0, theirs]
        doubted_values[:, theirs] = own
        agreement = dot(own, block.others(doubted_values).take(theirs, 1))
        agreement /= doubted_peers + constants.HALF_WEIGHT_ANSWERS
        totals.add(who, np.array([chance, mean_weight(peers), agreement, agreement**2, mean_weight(doubted_peers)]))
    return products.sums(), totals.sums()


def dissent_slopes(shards: Parts[Shard], marginals: Marginals, people: PeerFigures, in_doubt: Bools) -> Floats:
    """(annotators,) the slope that the better of the two ways shows; 0 for whoever is not in doubt."""
    slopes = np.zeros(len(in_doubt))
    if not in_doubt.any():
        return slopes
    sizes, directions = np.linalg.eigh(people.signal)
    sizes, leading = np.maximum(sizes, TINY), directions.T[-constants.DISSENT_DIRECTIONS :].astype(np.float32)
    place = np.where(in_doubt, in_doubt.cumsum() - 1, -1)
    # The mean of a few answers says more of their items than of their author.
    own_mean = (people.own_mean * mean_weight(people.answers)).T[in_doubt].astype(np.float32)
    products, totals = shards.total(partial(dissent_sums, marginals, own_mean, place, leading))
    chance, weight, agreement, agreement_variance, doubted_weight = totals
    # Only clear evidence counts: beyond twice what chance adds on average, or beyond one standard error.
    mapped = ((products**2).sum(0) - 2 * chance) / ((sizes[-len(leading) :] ** 2).sum() * (weight + 1) ** 2)
    # Someone with few answers is taken to agree as well as all those in doubt do.
    usual = agreement.sum() / (doubted_weight.sum() + constants.DISSENT_PRIOR)
    agreement += constants.DISSENT_PRIOR * usual - np.sqrt(agreement_variance)
    shared = agreement / (sizes.sum() * (doubted_weight + constants.DISSENT_PRIOR))
    slopes[in_doubt] = np.sqrt(np.maximum(mapped, shared).clip(0))
    return slopes
