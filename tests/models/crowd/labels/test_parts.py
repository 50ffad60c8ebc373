"""The pieces of the rule, each beside a slow and literal reference."""

import numpy as np
import pytest
from scipy import special, stats

from descant.models.crowd.constants import LEAST_F1_PART
from descant.models.crowd.labels.clear_cases import fit_beta_prior, fit_two_points
from descant.models.crowd.labels.cuts import least_chances, rank
from descant.models.crowd.outcomes import VOTERS, VOTES, count_outcomes


@pytest.mark.parametrize("quota", [20, 60, 400])
def test_a_label_goes_down_its_ranking_until_its_quota_or_its_best_expected_f1(quota):
    rng = np.random.default_rng(quota)
    chance = rng.beta(0.5, 2, (1, 400))
    eligible, guaranteed = rng.random((2, 1, 400)) < [[[0.7]], [[0.02]]]
    least = least_chances(rank(chance, eligible, guaranteed, np.array([quota])))

    queue = [*chance[guaranteed], *sorted(chance[eligible & ~guaranteed], reverse=True)]
    f1 = {n: 2 * sum(queue[:n]) / (n + chance.sum()) for n in range(guaranteed.sum(), len(queue) + 1)}
    worth_giving = (guaranteed | eligible & (chance >= LEAST_F1_PART * max(f1.values()))).sum()
    assert (guaranteed | eligible & (chance >= least)).sum() == pytest.approx(min(quota, worth_giving), abs=1)


def test_both_priors_are_recovered_from_the_counts_of_votes():
    rng = np.random.default_rng(0)
    voters, shares = rng.integers(1, 9, (1, 20_000)), rng.beta(1, 3, 20_000)
    prior = fit_beta_prior(count_outcomes(rng.binomial(voters, shares), voters))
    assert np.ravel(prior) == pytest.approx([0.25, 4], rel=0.06)
    exact = stats.betabinom.pmf(VOTES, VOTERS, prior.mean * prior.concentration, (1 - prior.mean) * prior.concentration)
    assert prior.likelihood() * special.comb(VOTERS, VOTES) == pytest.approx(exact)

    outcomes = count_outcomes(rng.binomial(voters, np.where(rng.random(20_000) < 0.1, 0.8, 0.05)), voters)
    assert np.ravel(fit_two_points(outcomes, prior.mean)) == pytest.approx([0.1, 0.8, 0.05], rel=0.06)
