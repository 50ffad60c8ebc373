"""How closely each annotator's answers follow their peers', the other people who answered the same items.

Everything is measured about the annotator's own means. So neither their bias nor a batch of alike items counts
against them: where the peers tell the items apart no better than they do, there is nothing to fall short of.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats, GroupSums
from descant.core.shard import Shard
from descant.engine import Parts
from descant.models.crowd import constants
from descant.models.crowd.answer_blocks import TINY, Block, Marginals, dot, mean_weight


class PeerSums(NamedTuple):
    """Weighted sums of own answers x, and of the peers' means m, over each annotator's answers."""

    own: Floats  # (labels, annotators) x
    peers: Floats  # (labels, annotators) m
    weight: Floats  # (1 or labels, annotators)
    # (7, annotators) xx, xm and mm; the squared error of m and the peers' variance about it, as two or more peers
    # show them; the weight of answers with one peer; and, unweighted, the answers with any.
    products: Floats
    signal: Floats  # (labels, labels) x by m, over everyone
    # (2, 2) products of (xm - mm + squared error) and of the weight where there is one peer, over everyone.
    shortfall: Floats


def peer_sums(marginals: Marginals, shard: Shard) -> PeerSums:
    n_labels, n_annotators = len(marginals.mean), len(marginals.workload)
    totals = [GroupSums(rows, n_annotators) for rows in (n_labels, n_labels, marginals.count_rows, 7)]

    def sums(block: Block) -> tuple[Floats, Floats]:
        own, peers = block.values, block.others(block.seen)
        weight, each = block.seen * mean_weight(peers), 1 / np.maximum(peers, 1)
        mean = block.others(own) * each
        xx, xm, mm = block.inner(own, own), block.inner(own, mean), block.inner(mean, mean)
        variance = block.others(xx) * each - mm
        terms = xx, xm, mm, variance / np.maximum(peers - 1, 1), variance
        products = np.array([*(dot(weight, term) for term in terms), (weight * (peers == 1)).mean(0), weight.any(0)])
        weighted = own * weight
        for total, rows in zip(totals, (weighted, mean * weight, weight, products), strict=True):
            total.add(block.annotator, rows)
        shortfall = np.array([products[1] - products[2] + products[3], products[5]], float)
        return (weighted @ mean.T).astype(float), shortfall @ shortfall.T

    overall = marginals.total(sums, shard)
    return PeerSums._make([*(total.sums() for total in totals), *overall])


class PeerFigures(NamedTuple):
    """Each annotator beside their peers."""

    # Of the whole crowd.
    signal: Floats  # (labels, labels) the covariance of two answers to one item
    noise: float  # an answer's variance about its item's mean, added up over the labels
    # (labels, annotators) on their items, as distances from the overall mean.
    own_mean: Floats
    peers_mean: Floats
    # (annotators,) the answers that had a peer, and their weight.
    answers: Floats
    weight: Floats
    # (annotators,) weighted sums of squares and products about those means.
    xx: Floats
    xm: Floats
    mm: Floats
    expected: Floats  # what an average annotator's xm would be
    variance: Floats  # of its distance from that
    doubt: Floats  # the variance of `expected` itself
    scale: Floats  # how far their answers swing; 1 is as far as their peers'


def compare_with_peers(shards: Parts[Shard], marginals: Marginals) -> PeerFigures:
    sums = shards.total(partial(peer_sums, marginals))
    xx, xm, mm, mean_error, peer_variance, one_peer, answers = sums.products
    weight = sums.weight.mean(0)
    total_weight = weight.sum() + TINY
    signal = (sums.signal + sums.signal.T) / 2 / total_weight
    usual, noise = max(np.trace(signal), TINY), max((xx - xm).sum() / total_weight, TINY)

    own_mean, peers_mean = sums.own / (sums.weight + TINY), sums.peers / (sums.weight + TINY)
    xx, xm, mm = xx - dot(own_mean, sums.own), xm - dot(own_mean, sums.peers), mm - dot(peers_mean, sums.peers)
    free = 1 - 1 / np.maximum(answers, 1)  # taking out the means costs one answer

    # The peers' variance from item to item, less their noise. A lone peer is taken to be as noisy as the crowd.
    expected = np.clip(mm - free * (mean_error + noise * one_peer), 0, constants.MOST_ITEM_VARIANCE * usual * weight)
    per_weight = np.array([1, noise]) @ sums.shortfall @ np.array([1, noise]) / total_weight
    variance = per_weight * np.maximum(weight * free, expected / usual) + TINY
    # A lone peer's slips can look like differences among the items, and one rare item shows little.
    doubt = per_weight * one_peer + (marginals.opposed / 2) ** 2

    start = constants.SCALE_PRIOR_ANSWERS * (usual + noise) * total_weight / (answers.sum() + TINY)
    scale = np.sqrt(np.abs(xx + start) / np.abs(mm + free * peer_variance + start)).clip(*constants.SCALE_BOUNDS)
    figures = answers, weight, xx, xm, mm, expected, variance, doubt, scale
    return PeerFigures(signal, noise, own_mean, peers_mean, *figures)


def reliability_posterior(people: PeerFigures) -> tuple[Floats, Floats]:
    """(annotators,) the mean and standard error of each slope on the items' effects, at the annotator's own scale.

    The prior is normal about 1, with a variance that the method of moments finds. Only someone whose items likely
    differ gives evidence.
    """
    precision = np.maximum(people.expected**2 - constants.LIKELY_Z**2 * people.doubt, 0) / people.variance
    score = precision * (people.xm / people.scale / (people.expected + TINY) - 1)
    usual, prior = constants.RELIABILITY_VARIANCE, constants.PRIOR_ANNOTATORS
    weight = (usual / (1 + precision * usual)) ** 2
    variance = (weight @ (score**2 - precision) + prior * usual) / (weight @ precision**2 + prior)
    precision = precision + 1 / max(float(variance), constants.LEAST_RELIABILITY_VARIANCE)
    return 1 + score / precision, precision**-0.5
