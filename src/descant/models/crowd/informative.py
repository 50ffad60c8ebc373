"""Finds the people whose answers plainly say nothing about the items: always the same answer, or chance."""

from functools import partial

import numpy as np

from descant.core.arrays import Bools, Floats, GroupSums
from descant.core.shard import Shard
from descant.engine import Parts
from descant.models.crowd import constants
from descant.models.crowd.answer_blocks import TINY, Marginals, dot
from descant.models.crowd.peers import PeerFigures


def distance_sums(marginals: Marginals, among: Bools, shard: Shard) -> Floats:
    """(3, annotators) sums of the mean squared distance from peers `among` some people, its square, and 1."""
    totals = GroupSums(3, len(among))
    for block in marginals.blocks(shard):
        counted, squares = among[block.annotator][None], dot(block.values, block.values)
        peers, products = block.others(counted)[0], dot(block.values, block.others(block.values * counted))
        distance = (peers * squares - 2 * products + block.others(squares * counted)[0]) / np.maximum(peers, 1)
        totals.add(block.annotator, np.array([distance, distance**2, peers > 0]))
    return totals.sums()


def least_distance(shards: Parts[Shard], marginals: Marginals, among: Bools) -> Floats:
    """(annotators,) a lower bound on the mean squared distance from peers `among` some people."""
    total, squares, answers = shards.total(partial(distance_sums, marginals, among))
    mean = total / (answers + TINY)
    error = np.sqrt(np.abs(squares - mean * total)) / (answers + TINY)
    return np.where(answers >= constants.LEAST_ANSWERS, mean - constants.LIKELY_Z * error, 0)


def contradicted(shards: Parts[Shard], marginals: Marginals, constant: Bools) -> Bools:
    """Whether the peers who vary often answered otherwise, or most of all peers did.

    Neither happens to an honest person who met no rare item, even among spammers who agree with each other.
    """
    often = least_distance(shards, marginals, ~constant) > constants.OFTEN_OPPOSED * marginals.opposed
    found: Bools = often | (least_distance(shards, marginals, np.ones_like(constant)) > marginals.opposed / 2)
    return found


def falls_short(people: PeerFigures, reliability: Floats) -> Bools:
    """Whether the slope is near nothing, and plainly below an honest one."""
    trusted = people.weight * (reliability >= constants.FULL_WEIGHT_FROM)
    honest = people.expected * np.clip(trusted @ reliability / (trusted.sum() + TINY), 1, constants.HIGHEST_STANDARD)
    plainly = people.xm + constants.PLAIN_Z * np.sqrt(people.variance) < constants.HONEST_SLOPE * honest
    found: Bools = plainly & (people.xm < constants.CHANCE_SLOPE * honest * people.scale)
    return found


def overall_correlation(marginals: Marginals, people: PeerFigures) -> Floats:
    """Of answers with the peers' means, over items and labels. To favour the labels that peers favour counts too."""
    own, peers = (marginals.mean + mean for mean in (people.own_mean, people.peers_mean))
    own, peers = own - own.mean(0), peers - peers.mean(0)
    sizes = (people.xx + people.weight * dot(own, own)) * (people.mm + people.weight * dot(peers, peers))
    correlation: Floats = (people.xm + people.weight * dot(own, peers)) / (np.sqrt(np.abs(sizes)) + TINY)
    return correlation


def find_informative(
    shards: Parts[Shard], marginals: Marginals, people: PeerFigures, reliability: Floats, dissent: Floats
) -> Bools:
    """(annotators,) False only where many answers show it. If that would leave no answer, everyone counts."""
    rounding = 1e-4 * people.noise * people.weight
    by_chance = np.sqrt(np.abs(people.xx * people.mm) / (people.answers + TINY))
    unrelated = (people.xm <= constants.LIKELY_Z * by_chance + rounding) & (dissent < constants.DISSENT_SLOPE)
    constant = people.xx < marginals.tuning.constant_variance * people.noise * people.weight
    suspect = unrelated & (people.answers >= constants.LEAST_ANSWERS)

    unaware = overall_correlation(marginals, people) < constants.RELATED_CORRELATION
    says_nothing = falls_short(people, reliability) & (constant | unaware)
    if (suspect & constant & ~says_nothing).any():
        says_nothing |= constant & contradicted(shards, marginals, constant)
    informative: Bools = ~(suspect & says_nothing)
    return informative if marginals.workload[informative].any() else np.ones_like(informative)
