"""Weights that tell dissent from noise.

A low slope on the crowd's reading marks a spammer, and also an honest minority. So whoever would lose weight has two
more ways to keep it: their answers follow from the others' by any linear map, or they agree with others in doubt.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats, Ints
from descant.core.shard import Shard
from descant.engine import Parts
from descant.models.crowd.bias import Biases
from descant.models.crowd.blocks import TINY, Survey, dot
from descant.models.crowd.ledger import Ledger
from descant.models.crowd.reliability import Ratio, Reliabilities, Samples
from descant.models.crowd.uncertainty import Z90

FULL_WEIGHT_FROM = 0.85
LEAST_WEIGHT = 0.02
# The map starts from the few directions in which items differ most, which keeps its size linear in the labels.
DIRECTIONS = 3


class Hearing(NamedTuple):
    """Sums for each annotator in doubt."""

    agreement: Ratio  # with the others in doubt
    products: Floats  # (directions * labels, doubted) own answers by the others' mean
    chance: Floats  # (2, doubted) the products' squared size by chance, and how much the others' mean shows


def hear(survey: Survey, bias: Floats, place: Ints, directions: Floats, signal: float, shard: Shard) -> Hearing:
    """`bias` is (doubted, labels). `place` numbers the annotators in doubt, and is -1 for the rest."""
    doubted = place.max() + 1
    samples, products, chance = Samples(doubted), Ledger(directions.size, doubted), Ledger(2, doubted)
    for block in survey.blocks(shard):
        theirs = np.flatnonzero(place[block.annotator] >= 0)
        who = place[block.annotator[theirs]]
        values, present = np.zeros_like(block.values), np.zeros_like(block.seen[:1])
        own = (block.values.take(theirs, 1) - bias.take(who, 0).T) * block.seen.take(theirs, 1)
        values[:, theirs], present[:, theirs] = own, 1
        peers, company = block.others(present)[0, theirs], block.spread(block.counts)[theirs] - 1
        agreement = dot(own, block.others(values).take(theirs, 1)) / signal
        samples.record(who, agreement / (peers + 2), peers / (peers + 2))
        reading = block.others(directions @ block.values).take(theirs, 1) / (company + 2)
        products.add(who, (reading[:, None] * own).reshape(directions.size, -1))
        chance.add(who, np.array([dot(own, own) * dot(reading, reading), company / (company + 2)]))
    return Hearing(samples.ratio(), products.sums(), chance.sums())


def credit(
    shards: Parts[Shard], survey: Survey, biases: Biases, people: Reliabilities, signal: Floats, passed: Bools | None
) -> Floats:
    """(annotators,) the slope to credit each with, up to 1. Whoever passed controls has the benefit of the doubt."""
    benefit = Z90 * (np.zeros_like(people.error) if passed is None else passed)
    standing = people.reliability + benefit * people.error
    in_doubt = (people.reliability < FULL_WEIGHT_FROM) & (survey.workload > 1)
    sizes, directions = np.linalg.eigh(signal)
    if in_doubt.any() and sizes.sum() > TINY:
        place = np.where(in_doubt, in_doubt.cumsum() - 1, -1)
        leading = directions.T[-DIRECTIONS:].astype(np.float32)
        sums = shards.total(partial(hear, survey, biases.means().T[in_doubt], place, leading, float(sizes.sum())))
        chance, shown = sums.chance
        # Chance adds its size once on average; taking it twice leaves only clear evidence.
        mapped = ((sums.products**2).sum(0) - 2 * chance) / ((sizes[-DIRECTIONS:] ** 2).sum() * (shown + 1) ** 2)
        agreement, *_ = sums.agreement.shrunk(survey.workload[in_doubt], usual=0)
        defence = np.sqrt(np.maximum(np.maximum(mapped, agreement), 0)) / people.scale[in_doubt]
        standing[in_doubt] = np.maximum(standing[in_doubt], defence)
    slope: Floats = np.clip(standing / FULL_WEIGHT_FROM, LEAST_WEIGHT, 1)
    return slope
