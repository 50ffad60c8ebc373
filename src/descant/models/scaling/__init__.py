"""Scores from best-worst tuples and pairs. docs/comparisons.md has the equations.

A person picks the best of a tuple by the softmax of the items' scores, and the worst of the rest by that of their
negatives (Luce's choice rule; for pairs, the Bradley-Terry model). Scores have a normal prior whose variance is fitted.
"""

from functools import partial

import numpy as np

from descant.core.arrays import Floats
from descant.core.shard import Shard, Task
from descant.engine import InMemory, Parts
from descant.models.contract import Convergence, Estimate, Fitted, Table
from descant.models.crowd.uncertainty import Z90
from descant.models.scaling.choices import as_choices
from descant.models.scaling.counting import counting_scores, linked_groups
from descant.models.scaling.discernment import People, assess
from descant.models.scaling.scores import Meetings, first_guess, fit_scores


def fit(shards: Parts[Shard], task: Task, *, text_model: str | None = None) -> Fitted:
    (shard,) = shards
    choices, columns = as_choices(shard), {}
    meetings, weight = Meetings(choices), np.ones(shard.n_answers, np.float32)
    prior_mean: Floats = np.zeros(shard.n_items)
    scores = fit_scores(choices, meetings, first_guess(choices), weight, prior_mean)
    if shard.annotator.min() < shard.annotator.max():
        people = assess(choices, scores, task.n_annotators)
        weight, columns = people.weight.astype(np.float32).take(shard.annotator), annotator_columns(people, shard)
    if shard.text is not None:
        from descant.models.scaling.text import predict_scores  # slow to import

        prior_mean = predict_scores(shard, scores, text_model)
    if (weight < 1).any() or prior_mean.any():
        scores = fit_scores(choices, meetings, scores, weight, prior_mean)

    group = linked_groups(shard)
    centred = scores.mean - (np.bincount(group, scores.mean) / np.bincount(group)).take(group)
    margin = Z90 * np.sqrt(scores.variance)
    estimate = unlabelled(centred)._replace(low=(centred - margin)[:, None], high=(centred + margin)[:, None])
    convergence = Convergence(scores.iterations, scores.converged)
    return Fitted(InMemory([estimate]), convergence, columns, {"positions": partial(position_table, scores.pulls)})


def fit_counting(shards: Parts[Shard], task: Task) -> Fitted:
    return Fitted(InMemory([unlabelled(counting_scores(shard)) for shard in shards]))


def unlabelled(scores: Floats) -> Estimate:
    return Estimate(scores[:, None], np.zeros((len(scores), 1), bool), np.zeros(len(scores), bool))


def annotator_columns(people: People, shard: Shard) -> dict[str, Floats]:
    weight, discernment, error = people
    figures = {
        "weight": weight,
        "discernment": discernment,
        "discernment_low": discernment - Z90 * error,
        "discernment_high": discernment + Z90 * error,
    }
    answered = np.bincount(shard.annotator, minlength=len(weight)) > 0
    return {name: np.where(answered, figure, np.nan) for name, figure in figures.items()}


def position_table(pulls: Floats) -> Table:
    """What standing in each position adds to an item's score, when the best is picked and when the worst is."""
    return {"position": np.arange(pulls.shape[1]) + 1, **dict(zip(("best", "worst"), pulls, strict=False))}
