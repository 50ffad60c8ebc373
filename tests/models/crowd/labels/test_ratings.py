"""Labels and confidence for ratings."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import descant


@pytest.fixture(scope="module")
def intensities(crowds):
    """Five ratings from 0 to 3 of three labels that are mostly absent, and each one's level behind the noise."""
    rng = np.random.default_rng(0)
    (item, who), level = crowds.assign(rng, 800, 5, 30), rng.normal([0, -0.5, -1.5], 1, (800, 3))
    values = np.clip(np.rint(level[item] + rng.normal(size=(len(item), 3))), 0, 3)
    return crowds.rated(item, who, values), values.reshape(800, 5, 3), level


def test_a_label_is_present_when_most_raters_give_it_a_fifth_of_the_scale(crowds, intensities):
    table, values, level = intensities
    result = descant.aggregate(table, scale="0:3")
    chosen = crowds.in_order(result, "chosen")
    assert np.array_equal(chosen, (values >= 1).sum(1) >= 3)
    assert result.labels["confidence"].mean() == pytest.approx((chosen == (level > 0.5)).all(1).mean(), abs=0.05)


def test_under_a_cut_confidence_speaks_of_the_values(crowds, intensities):
    table, _, level = intensities
    result = descant.aggregate(table, scale="0:3", cut=0.4)
    means = sum(stats.norm.sf(step, level) for step in (0.5, 1.5, 2.5))
    right = (crowds.in_order(result, "chosen") == (means >= 1.2)).all(1)
    assert result.labels["confidence"].mean() == pytest.approx(right.mean(), abs=0.05)


def test_ratings_that_all_lie_low_on_their_scale_give_no_label(intensities):
    assert set(descant.aggregate(intensities[0], scale="0:100").labels["labels"]) == {""}


@pytest.mark.parametrize("cut", [None, 0.5])
def test_a_bipolar_scale_has_values_but_no_labels_or_confidence(intensities, cut):
    labels = descant.aggregate(intensities[0].with_columns(pl.col("value") * 2 - 3), scale="-3:3", cut=cut).labels
    assert labels["value_a"].max() > 1
    assert set(labels["labels"]) == {""}
    assert not labels["confidence"].count()


@pytest.mark.parametrize("cut", [None, 0.1])
def test_a_label_that_nobody_rated_on_an_item_has_no_value_and_costs_no_confidence(intensities, cut):
    table = intensities[0].filter((pl.col("label") == "c") | (pl.col("item") % 2 == 0))
    result = descant.aggregate(table, scale="0:3", cut=cut)
    whole, partial = (result.labels.filter(pl.col("item") % 2 == parity) for parity in (0, 1))
    assert (whole["value_a"].null_count(), partial["value_a"].count()) == (0, 0)
    assert not result.intervals.filter(item=1, label="a")["low"].count()
    assert set(partial["labels"]) <= {"", "c"}
    assert partial["confidence"].mean() > whole["confidence"].mean()
