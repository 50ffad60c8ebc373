"""Labels, confidence and `next` for single and multiple choices, on small simulated crowds."""

import numpy as np
import polars as pl
import pytest

import descant


def with_item(table, item, answers):
    people = np.arange(len(answers))
    return pl.concat(
        [table, pl.DataFrame({"item": item, "annotator": people, "labels": answers})], how="vertical_relaxed"
    )


def row(result, item):
    return result.labels.filter(pl.col("item").cast(int) == item).row(0, named=True)


def test_a_rare_label_that_everyone_ticked_is_kept_and_no_common_one_is_added(crowds):
    rng = np.random.default_rng(0)
    item, who = crowds.assign(rng, 500, 5, 30)
    table = crowds.ticked(item, who, rng.random((len(item), 4)) < [0.6, 0.4, 0.1, 0.02])
    result = descant.aggregate(with_item(table, 500, ["d"] * 5))
    assert row(result, 500)["labels"] == "d"


def test_one_vote_in_five_does_not_make_a_label_however_common_it_is(crowds):
    rng = np.random.default_rng(0)
    item, who = crowds.assign(rng, 500, 5, 30)
    several = crowds.ticked(item, who, rng.random((len(item), 4)) < [0.7, 0.4, 0.1, 0.1])
    assert row(descant.aggregate(with_item(several, 500, ["a|d", "d", "d", "c", "c"])), 500)["labels"] == "d"
    one = crowds.ticked(item, who, crowds.draw(rng, rng.dirichlet([8, 1, 1, 1], 500)[item]))
    assert row(descant.aggregate(with_item(one, 500, list("ddabc"))), 500)["labels"] == "d"


def test_three_of_five_beat_a_common_label(crowds):
    rng = np.random.default_rng(1)
    item, who = crowds.assign(rng, 500, 5, 30)
    table = crowds.ticked(item, who, crowds.draw(rng, rng.dirichlet([8, 1, 1, 0.3], 500)[item]))
    result = descant.aggregate(with_item(table, 500, list("dddbc")))
    assert row(result, 500)["labels"] == "d"


@pytest.mark.parametrize("stream", [False, True])
def test_one_item_in_a_hundred_is_found_and_contested_ones_are_not_done(crowds, tmp_path, stream):
    rng = np.random.default_rng(2)
    (item, who), rare = crowds.assign(rng, 2000, 2, 40), np.arange(2000) % 100 == 0
    given = rng.random(len(item)) < np.where(rare, 0.9, 0.03)[item]
    crowds.ticked(item, who, np.eye(2, dtype=bool)[1 * given]).write_csv(path := tmp_path / "answers.csv")
    votes = np.bincount(item, given)

    labels = descant.aggregate(path, stream=stream).labels.sort(pl.col("item").cast(int))
    assert (labels.filter(votes == 2)["labels"] == "b").all()
    assert 10 <= (labels["labels"] == "b").sum() <= 30
    ranking = descant.next_items(path, stream=stream).table.with_columns(pl.col("item").cast(int))
    assert set(ranking["item"].head(np.count_nonzero(votes))) == set(np.flatnonzero(votes))
    assert not ranking.sort("item").filter(votes == 1)["done"].any()
    assert ranking.sort("item").filter(votes == 0)["done"].all()


def test_a_background_label_does_not_sink_confidence(crowds):
    rng = np.random.default_rng(3)
    (item, who), truth = crowds.assign(rng, 1000, 5, 40), rng.integers(6, size=1000)
    given = np.where(rng.random(len(item)) < 0.2, 6, truth[item])
    result = descant.aggregate(crowds.ticked(item, who, np.eye(7, dtype=bool)[given]))
    right = crowds.in_order(result, "chosen").argmax(1) == truth
    assert right[np.bincount(item, given == 6) < 3].all()
    assert result.estimate.confidence.mean() == pytest.approx(right.mean(), abs=0.03)
    assert result.estimate.done.mean() > 0.9


def test_people_who_always_give_one_label_have_no_vote(crowds):
    rng = np.random.default_rng(4)
    (item, who), truth = crowds.assign(rng, 600, 4, 10), rng.integers(5, size=600)
    given = np.where(who < 4, 0, truth[item])
    table = with_item(crowds.ticked(item, who, np.eye(5, dtype=bool)[given]), 600, ["a"] * 3)
    result, honest = descant.aggregate(table), np.bincount(item, who >= 4) > 0
    assert np.array_equal(crowds.in_order(result, "chosen")[:600].argmax(1)[honest], truth[honest])
    assert (row(result, 600)["labels"], row(result, 600)["confidence"]) == ("a", None)


def test_no_confidence_is_claimed_from_one_answer_to_each_item(crowds):
    rng = np.random.default_rng(5)
    item, who = crowds.assign(rng, 300, 1, 10)
    ticks = rng.random((300, 3)) < 0.3
    with pytest.warns(descant.DescantWarning, match="No item has two answers"):
        result = descant.aggregate(crowds.ticked(item, who, ticks))
    assert not result.labels["confidence"].count()
    assert not result.estimate.done.any()


def test_with_many_answers_the_labels_are_the_majoritys(crowds):
    rng = np.random.default_rng(6)
    item, who = crowds.assign(rng, 200, 100, 100)
    ticks = rng.random((len(item), 4)) < rng.beta([2, 1, 0.5, 0.2], 2, (200, 4))[item]
    shares = ticks.reshape(200, 100, 4).mean(1)
    chosen = crowds.in_order(descant.aggregate(crowds.ticked(item, who, ticks)), "chosen")
    assert chosen[shares > 0.5].all()
    assert not chosen[shares < 0.45].any()


@pytest.mark.parametrize("cut", [0.2, 0.7])
def test_confidence_and_next_speak_of_the_users_cut(crowds, cut):
    rng = np.random.default_rng(7)
    (item, who), truth = crowds.assign(rng, 800, 8, 40), rng.beta(0.6, 1, (800, 2))
    table = crowds.ticked(item, who, rng.random((len(item), 2)) < truth[item])
    result = descant.aggregate(table, cut=cut)
    right = (crowds.in_order(result, "chosen") == (truth >= cut)).all(1)
    assert result.labels["confidence"].mean() == pytest.approx(right.mean(), abs=0.05)
    first = descant.next_items(table, cut=cut).table["item"].cast(int).head(50)
    assert np.abs(crowds.in_order(result)[first] - cut).min(1).mean() < 1 / 16  # half a vote


def test_intervals_cover_the_shares_of_a_hundred_skewed_labels(crowds):
    rng = np.random.default_rng(8)
    weights = np.exp(1.5 * rng.normal(size=(1000, 100))) / np.arange(1, 101)
    truth, (item, who) = weights / weights.sum(1, keepdims=True), crowds.assign(rng, 1000, 5, 40)
    result = descant.aggregate(crowds.ticked(item, who, crowds.draw(rng, truth[item])), labels=crowds.names(100))
    assert 0.86 < ((crowds.in_order(result, "low") <= truth) & (truth <= crowds.in_order(result, "high"))).mean() < 0.96
