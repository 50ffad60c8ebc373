"""Intervals and confidence, on simulated crowds that were not made to fit the model."""

import numpy as np
import pytest
from scipy import stats

import descant
from descant.models.crowd.uncertainty import beta_with, normal_odds

ITEMS, LABELS, PEOPLE = 1200, 6, 40


def simulate(crowds, shape, answers):
    rng = np.random.default_rng(answers)
    item, who = crowds.assign(rng, ITEMS, answers, PEOPLE)
    if shape in ("peaked", "flat", "with slips"):
        truth = rng.dirichlet(np.full(LABELS, 1.0 if shape == "flat" else 0.3), ITEMS)
        truth = 0.85 * truth + 0.15 / LABELS if shape == "with slips" else truth
        return crowds.ticked(item, who, crowds.draw(rng, truth[item])), truth
    bias = rng.normal(size=(PEOPLE, LABELS))
    effect = rng.normal(size=(ITEMS, 2)) @ rng.normal(size=(2, LABELS)) + rng.normal(size=(ITEMS, LABELS))
    if shape == "ratings":
        values = 50 + 6 * effect[item] + 4 * bias[who] + rng.normal(0, 12, (len(item), LABELS))
        return crowds.rated(item, who, values), 50 + 6 * effect + 4 * bias.mean(0)
    chance = 1 / (1 + np.exp(2 - effect[:, None] - bias / 2))
    return crowds.ticked(item, who, rng.random((len(item), LABELS)) < chance[item, who]), chance.mean(1)


@pytest.mark.parametrize("answers", [3, 12])
@pytest.mark.parametrize("shape", ["peaked", "flat", "with slips", "correlated ticks", "ratings"])
def test_intervals_cover_and_confidence_is_honest(crowds, shape, answers):
    table, truth = simulate(crowds, shape, answers)
    result = descant.aggregate(table)
    low, high, chosen, confidence = (crowds.in_order(result, name) for name in ("low", "high", "chosen", "confidence"))
    assert 0.87 < ((low <= truth) & (truth <= high)).mean() < 0.94

    if shape == "ratings":  # their labels follow the votes, not these means
        return
    single = result.answers.task.kind.name == "single"
    cut = truth.max(1, keepdims=True) if single else 0.5
    right = ((truth >= cut) == chosen).all(1)
    for half in confidence < np.median(confidence), confidence >= np.median(confidence):
        assert confidence[half].mean() == pytest.approx(right[half].mean(), abs=0.11)
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.09)


@pytest.mark.parametrize(("yes", "no"), [(0.8, 4), (2, 2), (3, 30), (500, 1500)])
def test_the_beta_approximation_matches_scipy(yes, no):
    beta, exact = beta_with(np.array([yes / (yes + no)]), np.array([yes + no]), 0), stats.beta(yes, no)
    assert exact.cdf(np.concatenate(beta.interval())) == pytest.approx([0.05, 0.95], abs=0.015)
    assert 1 / (1 + normal_odds(beta.margin_over(0.25))) == pytest.approx(exact.sf(0.25), abs=0.015)
