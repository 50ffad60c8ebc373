"""The equations of docs/crowd.md as plain loops and dense matrices, beside the fast code."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import eigh

import descant
from descant.engine import InMemory
from descant.models.crowd import constants
from descant.models.crowd.annotators import fit_annotators
from descant.models.crowd.components import Covariances, find_axes, variance_components
from descant.models.crowd.item_evidence import gather_evidence
from descant.models.crowd.peers import compare_with_peers
from descant.models.crowd.prior import complete
from descant.models.crowd.shares import ShareModel

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")


def close(expected):
    return pytest.approx(np.asarray(expected), rel=2e-3, abs=2e-4)


def covariances(axes):
    """The signal and the noise that the axes stand for."""
    return axes.back / axes.prior_precision.T @ axes.back.T, axes.back @ axes.back.T


def posterior_mean(axes, prior, evidence, precision):
    signal, noise = covariances(axes)
    return prior + signal @ np.linalg.solve(precision * signal + noise, evidence - precision * prior)


def group_weight(size):
    return 1 / ((size + 2) * (1 + size / constants.LARGE_GROUP))


class Literal:
    def __init__(self, shard, scales):
        low, high = np.array([scale[:2] for scale in scales]).T
        self.who, self.item = shard.annotator, shard.item
        self.items = [np.flatnonzero(shard.item == i) for i in range(shard.n_items)]
        values = (shard.vectors() - low) / (high - low)
        self.mean = np.average(values, 0, [1 / (len(self.items[i]) + 2) for i in shard.item])
        self.x = values - self.mean

    def peers(self, answer):
        return [other for other in self.items[self.item[answer]] if other != answer]

    def covariance_with_peers(self, annotator):
        compared = [a for a in np.flatnonzero(self.who == annotator) if self.peers(a)]
        if not compared:
            return 0
        weight = np.array([len(self.peers(a)) / (len(self.peers(a)) + 2) for a in compared])
        own, peers = self.x[compared], np.array([self.x[self.peers(a)].mean(0) for a in compared])
        return weight @ ((own - np.average(own, 0, weight)) * (peers - np.average(peers, 0, weight))).sum(1)

    def bias(self, biases, answer):
        """From the author's other answers, each beside its item's mean."""
        theirs = np.flatnonzero(self.who == self.who[answer])
        rest = [(a, self.items[self.item[a]]) for a in theirs if a != answer]
        contrast = sum((self.x[a] - self.x[item].mean(0) for a, item in rest), 0 * self.mean)
        precision = sum(1 - 1 / len(item) for _, item in rest)
        bias = posterior_mean(biases.axes, 0 * self.mean, contrast, precision)
        return bias * (1 - len(theirs) / len(self.who)) - biases.centre[:, 0]

    def signal(self, evidence, precision):
        pairs = [(group_weight(len(item)), a, b) for item in self.items for a, b in permutations(item, 2)]
        products = sum(weight * np.outer(evidence[a], evidence[b]) for weight, a, b in pairs)
        return products / sum(weight * precision[a] * precision[b] for weight, a, b in pairs)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.sampled_from(["single", "multi", "ratings"]), st.integers(2, 5), st.integers(3, 6), st.integers(0, 999))
def test_the_fast_core_equals_its_equations(kind, labels, answers, seed):
    crowd = descant.simulate(25, answers, kind=kind, labels=labels, annotators=8, controls=0, seed=seed)
    shard = descant.read(crowd.answers, scale=(0, 100) if kind == "ratings" else None).shard
    rng = np.random.default_rng(seed)
    shards, marginals, annotators = fit_annotators(
        InMemory([shard.keep(rng.random(shard.n_answers) < 0.8)]), shard.task, None
    )
    (shard,) = shards
    literal = Literal(shard, shard.task.label_scales)
    assert marginals.mean[:, 0] == close(literal.mean)
    people = range(shard.task.n_annotators)
    assert compare_with_peers(shards, marginals).xm == close([literal.covariance_with_peers(a) for a in people])

    bias = np.array([literal.bias(annotators.biases, answer) for answer in range(shard.n_answers)])
    evidence, precision = (literal.x - bias) * annotators.gain[literal.who, None], annotators.precision[literal.who]
    found = variance_components(*gather_evidence(marginals, annotators, shard).sums)
    assert found.signal == close(literal.signal(evidence, precision))

    axes, prior = find_axes(found), rng.normal(0, 0.05, (labels, shard.n_items)).astype(np.float32)
    shares = ShareModel(marginals, annotators, axes, None).shares(np.zeros((5, 1, 1)), shard, complete(prior))
    signal, noise = covariances(axes)
    k = np.diag(noise) / np.diag(signal)
    for i, item in enumerate(literal.items):
        effect = posterior_mean(axes, prior[:, i], evidence[item].sum(0), precision[item].sum())
        total, n = literal.x[item].sum(0), len(item)
        effect += (total / (n + k**2 / (k + 1)) - total / (n + k)) * (n**4 / (n**4 + constants.FEW_ANSWERS**4)) ** 2
        plenty = len(item) ** 3 / (len(item) ** 3 + constants.PLENTY_ANSWERS**3)
        share = literal.mean + (1 - plenty) * effect + plenty * literal.x[item].sum(0) / (len(item) + k**2 / (k + 1))
        room = constants.LEAST_PRIOR_ANSWERS / (len(item) + 1)
        share = np.clip(share, room * literal.mean, 1 - room * (1 - literal.mean))
        assert shares[:, i] == close(share / share.sum() if kind == "single" else share)


@pytest.mark.parametrize("seed", range(3))
def test_with_endless_pairs_the_axes_are_the_generalised_eigenvectors(seed):
    rng = np.random.default_rng(seed)
    signal, noise = (part @ part.T + np.eye(4) for part in rng.normal(size=(2, 4, 4)))
    axes = find_axes(Covariances(signal, signal + noise, np.array([1e12])))
    assert 1 / axes.prior_precision[:, 0] == pytest.approx(eigh(signal, noise)[0], rel=0.02)
    assert np.array(covariances(axes)) == pytest.approx(np.array([signal, noise]), abs=0.02)
