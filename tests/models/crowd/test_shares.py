import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import descant

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::descant.DescantWarning")


def table(*items):
    rows = [(n, who, labels) for n, answers in enumerate(items) for who, labels in enumerate(answers)]
    return pl.DataFrame(rows, ["item", "annotator", "labels"], orient="row")


@pytest.mark.parametrize("items", [20, 1000])
def test_shares_come_close_to_the_exact_posterior_and_beat_raw_votes(crowds, items):
    errors = []
    for seed in range(2000 // items // 10 + 1):
        rng = np.random.default_rng(seed)
        truth, (item, who) = rng.dirichlet(np.full(4, 0.5), items), crowds.assign(rng, items, 3, 12)
        ticks = crowds.draw(rng, truth[item])
        votes, shares = (
            ticks.reshape(items, 3, 4).sum(1),
            crowds.in_order(descant.aggregate(crowds.ticked(item, who, ticks))),
        )
        errors.append([((guess - truth) ** 2).mean() for guess in (shares, (votes + 0.5) / 5, votes / 3)])
    ours, exact, raw = np.mean(errors, axis=0)
    assert ours < (1.25 if items == 20 else 1.02) * exact < raw


def test_correlated_labels_inform_each_other(crowds):
    rng = np.random.default_rng(0)
    truth, (item, who) = rng.beta(1, 2, (800, 1)), crowds.assign(rng, 800, 2, 12)
    ticks = rng.random((1600, 5)) < truth[item]
    shares = crowds.in_order(descant.aggregate(crowds.ticked(item, who, ticks)))
    pooled = (ticks.reshape(800, 10).sum(1, keepdims=True) + 1) / 13
    assert ((shares - truth) ** 2).mean() < 1.1 * ((pooled - truth) ** 2).mean()


def test_thousands_of_answers_approach_the_raw_shares(crowds):
    rng = np.random.default_rng(1)
    item, who = crowds.assign(rng, 100, 3, 10)
    few = crowds.ticked(item + 1, who, crowds.draw(rng, rng.dirichlet(np.full(3, 0.2), 100)[item]))
    many = table(["a"] * 1200 + ["b"] * 700 + ["c"] * 100).with_columns(pl.col("annotator") + 10)
    result = descant.aggregate(pl.concat([few, many]))
    assert crowds.in_order(result)[0] == pytest.approx([0.6, 0.35, 0.05], abs=0.002)
    assert (crowds.in_order(result, "high") - crowds.in_order(result, "low"))[0, 0] == pytest.approx(0.036, abs=0.003)
    assert crowds.in_order(result)[1:] == pytest.approx(crowds.in_order(descant.aggregate(few)), abs=0.06)


def test_perfect_agreement_and_an_unticked_label():
    labels = descant.aggregate(table(*[["a"] * 3, ["b"] * 3] * 20), labels=["a", "b", "c"]).labels
    assert labels["labels"].to_list() == ["a", "b"] * 20
    assert labels["p_a"][0] > 0.98
    assert labels["confidence"].min() > 0.99
    assert labels["p_c"].max() < 0.001


def test_one_answer_for_each_item_stands_but_is_not_certain():
    given = ["a"] * 30 + ["b"] * 2 + ["c"]
    result = descant.aggregate(table(*[[label] for label in given]))
    assert result.labels["labels"].to_list() == given
    assert result.labels["p_c"][-1] < 0.85
    assert not result.estimate.done.any()


def test_a_tiny_study_follows_its_votes_and_admits_doubt():
    result = descant.aggregate(table(["a", "a", "b"], ["b", "b", "a"]))
    assert result.labels["labels"].to_list() == ["a", "b"]
    assert result.labels["confidence"].max() < 0.8
    assert descant.aggregate(table(["a", "a"], ["a", "a"]), labels=["a", "b"]).intervals["high"].min() > 0.2


def test_ties_are_flagged_and_annotators_equal():
    result = descant.aggregate(table(*[["joy", "fear", "anger"]] * 2))
    assert result.labels["labels", "tied"].rows() == [("anger", True)] * 2
    assert result.annotators["weight"].to_list() == [1, 1, 1]


@given(st.lists(st.lists(st.sampled_from(["a", "b", "c", "a|b", "a|b|c", ""]), min_size=1, max_size=5), min_size=1))
def test_any_small_study_gives_coherent_results(items):
    estimate = descant.aggregate(table(*items), labels=["a", "b", "c"]).estimate
    assert ((estimate.low >= 0) & (estimate.low <= estimate.shares)).all()
    assert ((estimate.shares <= estimate.high) & (estimate.high <= 1)).all()
    assert (estimate.worth >= 0).all()
    assert ((estimate.confidence >= 0) & (estimate.confidence <= 1)).all() == (max(map(len, items)) > 1)


@pytest.mark.parametrize("kind", ["single", "multi", "ratings"])
def test_shards_and_names_change_nothing(kind):
    crowd = descant.simulate(400, 4, kind=kind, labels=5, seed=3)
    answers = crowd.answers.sample(fraction=0.8, seed=0)  # uneven counts, and gaps among ratings
    backwards = pl.col("^(item|annotator|document|speaker)$").str.reverse()
    first = descant.aggregate(answers, crowd.items).labels.sort("item")
    second = descant.aggregate(
        answers.with_columns(backwards), crowd.items.with_columns(backwards), shards=5, labels=crowd.scheme.labels[::-1]
    ).labels.with_columns(backwards)
    numbers = first.select(pl.selectors.float()).columns
    assert second.sort("item")[numbers].to_numpy() == pytest.approx(first[numbers].to_numpy(), abs=1e-4, nan_ok=True)


@pytest.mark.parametrize("missing", [0, 0.002, 0.4])
def test_ratings_stay_on_each_labels_own_scale(crowds, missing):
    rng = np.random.default_rng(2)
    item, who = crowds.assign(rng, 600, 4, 25)
    centre, unit = np.array([3, 0, 5000]), np.array([0.5, 30, 100])
    truth = rng.normal(size=(600, 1)) * 0.9 + rng.normal(size=(600, 3)) * 0.4
    noisy = truth[item] + rng.normal(0, 0.5, (25, 3))[who] + rng.normal(size=(len(item), 3))
    noisy[rng.random(noisy.shape) < missing] = np.nan
    result = descant.aggregate(crowds.rated(item, who, centre + unit * noisy))
    plain = np.nansum(noisy.reshape(600, 4, 3), 1) / np.maximum(np.isfinite(noisy).reshape(600, 4, 3).sum(1), 1)
    error = np.nanmean(((crowds.in_order(result) - centre) / unit - truth) ** 2, axis=0)
    assert (error < (0.75 if missing > 0.1 else 0.62) * ((plain - truth) ** 2).mean(0)).all()


def test_skewed_ratings_that_everyone_agrees_on_stand(crowds):
    rng = np.random.default_rng(5)
    (item, who), truth = crowds.assign(rng, 200, 3, 10), rng.choice([0, 0, 0, 0, 10, 30, 100], (200, 2))
    result = descant.aggregate(crowds.rated(item, who, truth[item].astype(float)))
    assert crowds.in_order(result) == pytest.approx(truth, abs=1.5)


@pytest.mark.parametrize(("answers", "least"), [(2, 0.4), (3, 0.8), (5, 0.8), (10, 0.8)])
def test_the_few_strong_items_of_a_rare_label_keep_their_share(crowds, answers, least):
    rng = np.random.default_rng(6)
    truth, (item, who) = np.where(np.arange(3000) < 30, 0.9, 0.03), crowds.assign(rng, 3000, answers, 30)
    rare = rng.random(len(item)) < truth[item]
    shares = crowds.in_order(descant.aggregate(crowds.ticked(item, who, np.c_[~rare, rare])))[:, 1]
    assert shares[rare.reshape(-1, answers).all(1)].mean() > least
    assert shares.mean() == pytest.approx(rare.mean(), abs=0.005)


def test_one_rating_for_each_item_is_not_shrunk(crowds):
    values = np.random.default_rng(7).integers(1, 8, (200, 2)).astype(float)
    result = descant.aggregate(crowds.rated(np.arange(200), np.arange(200) % 9, values), scale=(1, 7))
    assert crowds.in_order(result) == pytest.approx(values, abs=1e-3)


@pytest.mark.parametrize("side", [1, -1])
def test_ratings_piled_at_either_end_gain_from_their_roots_and_keep_their_mean(crowds, side, monkeypatch):
    rng = np.random.default_rng(4)
    (item, who), level = crowds.assign(rng, 1500, 3, 30), rng.normal(-0.5, 1, (1500, 3))
    truth = side * np.clip(level + rng.normal(size=(400, 1, 1)), 0, 4).mean(0)
    ratings = side * np.clip(level[item] + rng.normal(size=(4500, 3)), 0, 4)
    with_roots = crowds.in_order(descant.aggregate(crowds.rated(item, who, ratings)))
    monkeypatch.setattr("descant.models.crowd.fit_skew", lambda *_: None)
    without = crowds.in_order(descant.aggregate(crowds.rated(item, who, ratings)))
    assert ((with_roots - truth) ** 2).mean() < 0.99 * ((without - truth) ** 2).mean()
    assert with_roots.mean(0) == pytest.approx(ratings.mean(0), abs=0.01)
