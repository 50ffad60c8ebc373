"""Scores from best-worst tuples and pairs. docs/comparisons.md has the equations.

A person picks the best of a tuple by the softmax of the items' scores, and the worst of the rest by that of their
negatives (Luce's choice rule; for pairs, the Bradley-Terry model). Scores have a normal prior whose variance is fitted.
"""

from functools import partial

import numpy as np

from descant.core.arrays import Floats
from descant.core.shard import Shard, Task
from descant.engine import InMemory, Parts
from descant.models.contract import Estimate, Fitted, Table
from descant.models.intervals import Z90
from descant.models.scaling.counting import counting_scores, linked_groups
from descant.models.scaling.discernment import fit_discernment
from descant.models.scaling.picks import as_picks
from descant.models.scaling.scores import Likelihood, first_guess, fit_scores


def fit(shards: Parts[Shard], task: Task, *, text_model: str | None = None) -> Fitted:
    (shard,) = shards
    picks, columns = as_picks(shard), {}
    likelihood, weights = Likelihood(picks, shard.n_items), np.ones(task.n_annotators, np.float32)
    prior_mean: Floats = np.zeros(shard.n_items)
    scores, convergence = fit_scores(likelihood, first_guess(picks, shard.n_items), weights, prior_mean)
    if (answered := np.bincount(shard.annotator, minlength=task.n_annotators) > 0).sum() > 1:
        people = fit_discernment(picks, scores, task.n_annotators)
        weights, columns = people.weight.astype(np.float32), people.columns(answered)
    if shard.text is not None:
        from descant.models.scaling.text_prior import predict_scores  # slow to import

        prior_mean = predict_scores(shards, scores, text_model)
    if (weights[answered] < 1).any() or prior_mean.any():
        scores, convergence = fit_scores(likelihood, scores, weights, prior_mean)

    group = linked_groups(shard)
    centred = scores.mean - (np.bincount(group, scores.mean) / np.bincount(group)).take(group)
    margin = Z90 * np.sqrt(scores.variance)
    estimate = unlabelled(centred)._replace(low=(centred - margin)[:, None], high=(centred + margin)[:, None])
    return Fitted(InMemory([estimate]), convergence, columns, {"positions": partial(position_table, scores.pulls)})


def fit_counting(shards: Parts[Shard], task: Task) -> Fitted:
    return Fitted(InMemory([unlabelled(counting_scores(shard)) for shard in shards]))


def unlabelled(scores: Floats) -> Estimate:
    return Estimate(scores[:, None], np.zeros((len(scores), 1), bool), np.zeros(len(scores), bool))


def position_table(pulls: Floats) -> Table:
    """What standing in each position adds to an item's score, when the best is picked and when the worst is."""
    return {"position": np.arange(pulls.shape[1]) + 1, **dict(zip(("best", "worst"), pulls, strict=False))}
