"""The scores' posterior means, by Newton's method on a sparse Hessian, and their variances."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy  # its parts are slow to import, and load when they are first used

from descant.core.arrays import Floats, Ints
from descant.models.contract import Convergence
from descant.models.iteration import iterate
from descant.models.scaling import constants
from descant.models.scaling.picks import Picks

MOST_ITERATIONS = 100
# Scores have settled when none moves by more than this part of its standard error.
TOLERANCE = 0.05
# Far from the mode Newton's method overshoots, so no score moves by more than this at once.
LONGEST_STEP = 2.0

Sparse: TypeAlias = "scipy.sparse.csr_array"


class ScoreFit(NamedTuple):
    mean: Floats  # (items,)
    variance: Floats  # (items,)
    prior_variance: float
    pulls: Floats  # (steps, positions)


def first_guess(picks: Picks, n_items: int, prior_variance: float = 1.0) -> ScoreFit:
    return ScoreFit(np.zeros(n_items), np.zeros(n_items), prior_variance, np.zeros(picks.picked.shape[:2]))


class Slopes(NamedTuple):
    """The derivatives of the log likelihood."""

    gradient: Floats  # (items,)
    shared: Sparse  # (items, items) below the diagonal, how much the answers say about each pair's difference
    expected: Floats  # (steps, positions) how many picks the model expects


class Likelihood:
    """The picks, and the pairs of items that they show together. Those are the Hessian's entries."""

    def __init__(self, picks: Picks, n_items: int) -> None:
        self.picks, self.n_items = picks, n_items
        self.first, self.second = np.triu_indices(len(picks.members), 1)
        # Pairs are numbered, and later summed, within each block first. Far fewer then meet in the large table.
        numbered = (np.unique(self.pair_keys(block), return_inverse=True) for _, block in picks.blocks())
        keys, self.pair_in_block = zip(*numbered, strict=True)
        pairs, self.pair = np.unique(np.concatenate(keys), return_inverse=True)
        self.columns = (pairs % n_items).astype(np.int32)
        self.starts = np.searchsorted(pairs, np.arange(n_items + 1) * n_items).astype(np.int32)

    def pair_keys(self, block: Picks) -> Ints:
        one, other = block.members[self.first], block.members[self.second]
        keys: Ints = np.maximum(one, other).astype(np.int64) * self.n_items + np.minimum(one, other)
        return np.where(block.offered[0, self.second], keys, 0).ravel()

    def slopes(self, mean: Floats, variance: Floats, pulls: Floats, weights: Floats) -> Slopes:
        """`weights` (annotators,) multiply the scores that each person sees."""
        gradient, shared, expected = np.zeros(self.n_items), [], np.zeros(pulls.shape)
        mean, variance = mean.astype(np.float32), variance.astype(np.float32)
        for (_, block), pairs in zip(self.picks.blocks(), self.pair_in_block, strict=True):
            weight = weights.take(block.annotator)
            damping = doubt_damping(block, variance, weight)
            chances = block.chances(mean.take(block.members) * (weight * damping), pulls)
            together = np.einsum("spa,spa->pa", chances[:, self.first], chances[:, self.second])
            np.add.at(gradient, block.members.ravel(), (block.residuals(chances) * weight).astype(float).ravel())
            shared.append(np.bincount(pairs, (together * (weight**2 * damping)).ravel()))
            expected += chances.sum(2)
        entries = np.bincount(self.pair, np.concatenate(shared)).astype(np.float32)
        matrix = scipy.sparse.csr_array((entries, self.columns, self.starts), (self.n_items, self.n_items))
        return Slopes(gradient, matrix, expected)


def fit_scores(
    likelihood: Likelihood,
    start: ScoreFit,
    weights: Floats,
    prior_mean: Floats,
    *,
    learn: bool = True,
    tolerance: float = TOLERANCE,
) -> tuple[ScoreFit, Convergence]:
    """Without `learn`, the prior variance and the pulls stay as they start, and the result is the posterior's mode."""
    positional, observed = learn and is_as_shown(likelihood.picks), likelihood.picks.picked.sum(2, float)

    def step(scores: ScoreFit) -> tuple[ScoreFit, float]:
        mean, variance, prior_variance, pulls = scores
        gradient, shared, expected = likelihood.slopes(mean, variance * learn, pulls, weights)
        precision = symmetric_product(shared, np.ones(len(mean))) + 1 / prior_variance
        move = newton_step(shared, precision, gradient - (mean - prior_mean) / prior_variance)
        mean = mean + move.clip(-LONGEST_STEP, LONGEST_STEP)
        variance = marginal_variances(shared, precision, prior_variance)
        if positional:
            pulls = pulls + pull_steps(pulls, observed, expected)
        if learn:
            prior_variance = likeliest_variance(mean - prior_mean, variance, prior_variance)
        change = max(np.max(np.abs(move) / np.sqrt(variance)), abs(prior_variance / scores.prior_variance - 1))
        return ScoreFit(mean, variance, prior_variance, pulls), change

    return iterate(step, start, tolerance=tolerance, cap=MOST_ITERATIONS)


def doubt_damping(picks: Picks, variance: Floats, weight: Floats) -> Floats:
    """(answers,) Averaging a softmax over uncertain scores is nearly the same as shrinking them (MacKay, 1992).

    Without this the fit is the posterior's mode, which with few answers lies too near 0 for its intervals to cover.
    """
    shown = picks.offered[0]
    doubt = (variance.take(picks.members) * shown).sum(0) / shown.sum(0)
    damping: Floats = 1 / np.sqrt(1 + np.pi / 4 * doubt * weight**2)
    return damping


def symmetric_product(lower: Sparse, vector: Floats) -> Floats:
    """The product with the symmetric matrix whose lower half this is. In float32, more of it stays in the cache."""
    vector = vector.astype(np.float32)
    return np.asarray(lower @ vector + lower.T @ vector, float)


def newton_step(shared: Sparse, precision: Floats, gradient: Floats) -> Floats:
    """By conjugate gradients, scaled by the diagonal."""
    linalg: Any = scipy.sparse.linalg
    hessian = linalg.LinearOperator(shared.shape, lambda x: precision * x - symmetric_product(shared, x), dtype=float)
    step: Floats = linalg.cg(hessian, gradient, rtol=0.02, maxiter=200, M=scipy.sparse.diags_array(1 / precision))[0]
    return step


def marginal_variances(shared: Sparse, precision: Floats, prior_variance: float) -> Floats:
    """The diagonal of the Hessian's inverse, to second order: a comparison says less if the other item is in doubt."""
    squares = scipy.sparse.csr_array((shared.data**2, shared.indices, shared.indptr), shared.shape)
    variances: Floats = 1 / np.maximum(precision - symmetric_product(squares, 1 / precision), 1 / prior_variance)
    return variances


def likeliest_variance(departures: Floats, variance: Floats, prior_variance: float) -> float:
    """MacKay's update: the squared departures over the number of items that the answers determine."""
    determined = np.sum(1 - variance / prior_variance)
    estimate = (departures @ departures + constants.PRIOR_ITEMS) / (determined + constants.PRIOR_ITEMS)
    return min(float(estimate), constants.MOST_VARIANCE)


def pull_steps(pulls: Floats, observed: Floats, expected: Floats) -> Floats:
    """(steps, positions) towards the pulls' mode. Only their differences matter, so each step's add up to 0."""
    prior = constants.POSITION_PRECISION
    steps: Floats = (observed - expected - prior * pulls) / (expected + prior)
    steps -= steps.mean(1, keepdims=True)
    return steps


def is_as_shown(picks: Picks) -> bool:
    """Whether the items seem to stand in the order in which they were shown."""
    decided = np.count_nonzero(picks.picked[0] == 1, axis=1)
    return bool(decided.max() <= constants.SORTED_BY_ANSWER * decided.sum())
