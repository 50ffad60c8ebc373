"""The scores' posterior means, by Newton's method on a sparse Hessian, and their variances."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import scipy  # its parts are slow to import, and load when they are first used

from descant.core.arrays import Floats
from descant.models.scaling import constants
from descant.models.scaling.choices import Choices

MOST_ITERATIONS = 100
# Scores have settled when none moves by more than this part of its standard error.
TOLERANCE = 0.05
# Far from the mode Newton's method overshoots, so no score moves by more than this at once.
LONGEST_STEP = 2.0


class Meetings:
    """The pairs of items that were shown together, which are the Hessian's entries above its diagonal."""

    def __init__(self, choices: Choices) -> None:
        self.size, self.positions = choices.n_items, list(combinations(range(len(choices.members)), 2))
        first, second = (choices.members[list(side)] for side in zip(*self.positions, strict=True))
        keys = np.minimum(first, second) * self.size + np.maximum(first, second)
        offered = choices.steps[0].offered
        keys *= np.array([offered[one] * offered[other] for one, other in self.positions], bool)
        pairs, self.pair = np.unique(keys.ravel(), return_inverse=True)
        self.columns = (pairs % self.size).astype(np.int32)
        self.starts = np.searchsorted(pairs, np.arange(self.size + 1) * self.size).astype(np.int32)

    def matrix(self, entries: Floats) -> "scipy.sparse.csr_array":
        return scipy.sparse.csr_array((entries, self.columns, self.starts), (self.size, self.size))

    def information(self, chances: list[Floats], weight: Floats) -> "scipy.sparse.csr_array":
        """How much the answers say about the difference within each pair."""
        cells = [sum(step[one] * step[other] for step in chances) * weight for one, other in self.positions]
        return self.matrix(np.bincount(self.pair, np.concatenate(cells), len(self.columns)).astype(float, copy=False))


class ScoreFit(NamedTuple):
    mean: Floats  # (items,)
    variance: Floats  # (items,)
    prior_variance: float
    pulls: Floats  # (steps, positions)
    iterations: int = 0
    converged: bool = False


def first_guess(choices: Choices, prior_variance: float = 1.0) -> ScoreFit:
    pulls = np.zeros((len(choices.steps), len(choices.members)))
    return ScoreFit(np.zeros(choices.n_items), np.zeros(choices.n_items), prior_variance, pulls)


def fit_scores(
    choices: Choices,
    meetings: Meetings,
    start: ScoreFit,
    weight: Floats,
    prior_mean: Floats,
    *,
    learn: bool = True,
    tolerance: float = TOLERANCE,
) -> ScoreFit:
    """`weight` (answers,) multiplies the scores that an answer sees.

    Without `learn`, the prior variance and the pulls stay as they start, and the result is the posterior's mode.
    """
    mean, variance, prior_variance, pulls = start[:4]
    positional = learn and is_as_shown(choices)
    for iteration in range(1, MOST_ITERATIONS + 1):
        damping = doubt_damping(choices, variance * learn, weight)
        utility = mean.astype(np.float32).take(choices.members) * (weight * damping)
        chances = [
            step.chances(utility, pull) for step, pull in zip(choices.steps, pulls.astype(np.float32), strict=True)
        ]
        residuals: list[Floats] = [step.picked - chance for step, chance in zip(choices.steps, chances, strict=True)]
        signed = sum(step.sign * residual for step, residual in zip(choices.steps, residuals, strict=True))
        gradient = choices.by_item(signed * weight) - (mean - prior_mean) / prior_variance

        shared = meetings.information(chances, weight**2 * damping)
        precision = both_ways(shared, np.ones(len(mean))) + 1 / prior_variance
        move = newton_step(shared, precision, gradient)
        mean, variance = (
            mean + move.clip(-LONGEST_STEP, LONGEST_STEP),
            marginal_variances(shared, precision, prior_variance),
        )
        if positional:
            pulls = np.add(pulls, pull_steps(pulls, chances, residuals))
        previous = prior_variance
        if learn:
            prior_variance = likeliest_variance(mean - prior_mean, variance, prior_variance)
        if (np.abs(move) < tolerance * np.sqrt(variance)).all() and abs(prior_variance / previous - 1) < tolerance:
            return ScoreFit(mean, variance, prior_variance, pulls, iteration, True)
    return ScoreFit(mean, variance, prior_variance, pulls, MOST_ITERATIONS, False)


def doubt_damping(choices: Choices, variance: Floats, weight: Floats) -> Floats:
    """(answers,) Averaging a softmax over uncertain scores is nearly the same as shrinking them (MacKay, 1992).

    Without this the fit is the posterior's mode, which with few answers lies too near 0 for its intervals to cover.
    """
    offered = choices.steps[0].offered
    doubt = (variance.astype(np.float32).take(choices.members) * offered).sum(0) / offered.sum(0)
    damping: Floats = 1 / np.sqrt(1 + np.pi / 4 * doubt * weight**2)
    return damping


def both_ways(upper: "scipy.sparse.csr_array", vector: Floats) -> Floats:
    """The product with the symmetric matrix whose upper half this is."""
    product: Floats = upper @ vector + upper.T @ vector
    return product


def newton_step(shared: "scipy.sparse.csr_array", precision: Floats, gradient: Floats) -> Floats:
    """By conjugate gradients, scaled by the diagonal."""
    upper = scipy.sparse.linalg.aslinearoperator(shared)
    hessian = scipy.sparse.linalg.aslinearoperator(scipy.sparse.diags_array(precision)) - upper - upper.T
    step: Floats = scipy.sparse.linalg.cg(
        hessian, gradient, rtol=0.02, maxiter=200, M=scipy.sparse.diags_array(1 / precision)
    )[0]
    return step


def marginal_variances(shared: "scipy.sparse.csr_array", precision: Floats, prior_variance: float) -> Floats:
    """The diagonal of the Hessian's inverse, to second order: a comparison says less if the other item is in doubt."""
    squares = scipy.sparse.csr_array((shared.data**2, shared.indices, shared.indptr), shared.shape)
    variances: Floats = 1 / np.maximum(precision - both_ways(squares, 1 / precision), 1 / prior_variance)
    return variances


def likeliest_variance(departures: Floats, variance: Floats, prior_variance: float) -> float:
    """MacKay's update: the squared departures over the number of items that the answers determine."""
    determined = np.sum(1 - variance / prior_variance)
    estimate = (departures @ departures + constants.PRIOR_ITEMS) / (determined + constants.PRIOR_ITEMS)
    return min(float(estimate), constants.MOST_VARIANCE)


def pull_steps(pulls: Floats, chances: list[Floats], residuals: list[Floats]) -> Floats:
    """(steps, positions) towards the pulls' mode. Only their differences matter, so each step's add up to 0."""
    gradient = np.array([residual.sum(1, float) for residual in residuals]) - constants.POSITION_PRECISION * pulls
    curvature = np.array([chance.sum(1, float) for chance in chances]) + constants.POSITION_PRECISION
    steps: Floats = gradient / curvature
    steps -= steps.mean(1, keepdims=True)
    return steps


def is_as_shown(choices: Choices) -> bool:
    """Whether the items seem to stand in the order in which they were shown."""
    best = choices.steps[0].picked
    decided = np.count_nonzero(best == 1, axis=1)
    return bool(decided.max() <= constants.SORTED_BY_ANSWER * decided.sum())
