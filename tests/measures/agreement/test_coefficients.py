"""Each coefficient against an independent package."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import descant

pytestmark = pytest.mark.filterwarnings("ignore")
SEEDS = range(6)


def grid_of(seed, raters=None, gaps=0.0):
    """(items, raters) points from 0 to 4, where raters differ in leniency."""
    rng = np.random.default_rng(seed)
    items, raters = int(rng.integers(15, 80)), raters or int(rng.integers(3, 7))
    scores = rng.normal(2, 1, (items, 1)) + rng.normal(0, 0.4, raters) + rng.normal(0, 0.8, (items, raters))
    grid = scores.round().clip(0, 4)
    grid[:, 2:][rng.random(grid[:, 2:].shape) < gaps] = np.nan
    return grid


def long(grid):
    item, rater = np.nonzero(~np.isnan(grid))
    return pl.DataFrame({"item": item, "annotator": rater, "value": grid[item, rater].astype(int)})


def of_choices(grid, **options):
    answers = long(grid).select("item", "annotator", labels="c" + pl.col("value").cast(pl.String))
    return descant.agreement(answers, **options).coefficients


def of_ratings(grid):
    return descant.agreement(long(grid).with_columns(label=pl.lit("joy")), scale=(0, 4)).coefficients


def values(table):
    return dict(table["coefficient", "value"].rows())


@pytest.mark.parametrize("seed", SEEDS)
def test_fleiss_kappa_matches_statsmodels(seed):
    from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

    grid = grid_of(seed)
    assert values(of_choices(grid))["fleiss_kappa"] == pytest.approx(fleiss_kappa(aggregate_raters(grid)[0]))


@pytest.mark.parametrize("seed", SEEDS)
def test_fleiss_and_gwet_with_gaps_match_irrcac(seed):
    from irrCAC.raw import CAC

    grid = grid_of(seed, gaps=0.3)
    reference, found = (
        CAC(pd.DataFrame(grid), categories=[*np.unique(grid[grid >= 0])], digits=9),
        values(of_choices(grid)),
    )
    assert found["gwet_ac1"] == pytest.approx(reference.gwet()["est"]["coefficient_value"], abs=1e-6)
    assert found["fleiss_kappa"] == pytest.approx(reference.fleiss()["est"]["coefficient_value"], abs=1e-6)


@pytest.mark.parametrize("seed", SEEDS)
def test_cohens_kappas_match_scikit_learn_for_every_pair(seed):
    from sklearn.metrics import cohen_kappa_score

    grid = grid_of(seed, raters=3, gaps=0.1)
    ordered = of_choices(grid, labels=[f"c{n}" for n in range(5)], distance="ordinal")
    for table in (of_ratings(grid), ordered):
        rows = table.drop_nulls("first")["coefficient", "first", "second", "value"].rows()
        assert len(rows) == 9
        for name, first, second, value in rows:
            pair = grid[:, [int(first), int(second)]]
            weights = name.removeprefix("cohen_kappa").strip("_") or None
            both = pair[~np.isnan(pair).any(axis=1)].T.astype(int)
            assert value == pytest.approx(cohen_kappa_score(*both, labels=range(5), weights=weights))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_six_iccs_match_pingouin(seed):
    from pingouin import intraclass_corr

    grid = grid_of(seed)
    expected = intraclass_corr(long(grid).to_pandas(), targets="item", raters="annotator", ratings="value")["ICC"]
    found = values(of_ratings(grid))
    assert [found[f"icc_{form}_{unit}"] for unit in "1k" for form in "123"] == pytest.approx(list(expected))


def test_with_gaps_only_the_one_way_icc_applies_and_it_finds_the_true_one():
    rng = np.random.default_rng(0)
    grid = (rng.normal(50, 6, (3000, 1)) + rng.normal(0, 12, (3000, 12))).clip(0, 100)
    grid[rng.random(grid.shape) < 0.6] = np.nan
    found = values(descant.agreement(long(grid).with_columns(label=pl.lit("joy")), scale=(0, 100)).coefficients)
    assert found.keys() == {"icc_1_1", "icc_1_k", "split_half"}
    assert found["icc_1_1"] == pytest.approx(0.2, abs=0.02)


def test_the_split_half_correlation_of_two_raters_is_that_of_their_ratings_in_both_orders():
    grid = grid_of(0, raters=2)
    expected = np.corrcoef(np.vstack([grid, grid[:, ::-1]]).T)[0, 1]
    assert values(of_ratings(grid))["split_half"] == pytest.approx(expected, abs=0.002)


def test_each_label_of_a_set_is_a_question_of_its_own():
    ticks = grid_of(1) > 2
    answers = long(ticks.astype(float)).select(
        "item", "annotator", labels=pl.col("value").replace_strict({0: "fear", 1: "fear|joy"})
    )
    found = descant.agreement(answers).coefficients.filter(label="joy")
    assert found["value"].to_list() == pytest.approx(of_choices(ticks.astype(float))["value"].to_list())


@pytest.mark.parametrize("seed", SEEDS)
def test_the_interval_is_near_gwets_formula(seed):
    from irrCAC.raw import CAC

    grid = np.vstack([grid_of(seed + more, raters=4) for more in range(8)])
    row = of_choices(grid).filter(coefficient="gwet_ac1").row(0, named=True)
    expected = CAC(pd.DataFrame(grid)).gwet()["est"]["confidence_interval"]
    assert (row["low"], row["high"]) == pytest.approx(expected, abs=0.008)
