import numpy as np
import polars as pl
import pytest

import descant

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::descant.DescantWarning")


def fit(crowds, item, who, given):
    result = descant.aggregate(crowds.ticked(item, who, np.eye(given.max() + 1, dtype=bool)[given]))
    people = result.annotators.sort(pl.col("annotator").cast(int))
    return result, people["informative"].to_numpy(), people["weight"].to_numpy()


def honest(rng, usual, labels, slips=0.15):
    return np.where(rng.random(len(usual)) < slips, rng.integers(labels, size=len(usual)), usual)


def test_one_honest_answer_beside_a_constant_one_stands(crowds):
    rng = np.random.default_rng(0)
    answers = rng.integers(4, size=300)
    item, who = np.tile(np.arange(300), 2), np.r_[np.zeros(300, int), rng.integers(1, 21, 300)]
    result, informative, weight = fit(crowds, item, who, np.r_[0 * answers, answers])
    assert informative.tolist() == [False] + [True] * 20
    assert weight.tolist() == [0] + [1] * 20
    assert (crowds.in_order(result).argmax(1) == answers).all()


@pytest.mark.parametrize("labels", [2, 6])
@pytest.mark.parametrize("spam", ["constant", "colluding", "random"])
def test_four_in_ten_who_say_nothing_leave_no_trace(crowds, spam, labels):
    rng = np.random.default_rng(1)
    item, who = crowds.assign(rng, 900, 7, 20)
    said = {"constant": who % labels, "colluding": 0 * who, "random": rng.integers(labels, size=len(who))}[spam]
    given = np.where(who < 8, said, honest(rng, rng.integers(labels, size=900)[item], labels))
    result, informative, weight = fit(crowds, item, who, given)
    assert informative[8:].all()
    assert informative[:8].sum() <= (spam == "random")
    assert (weight[~informative] == 0).all()
    assert len(result.labels) == 900

    kept = informative[who]
    without, *_ = fit(crowds, item[kept], who[kept], given[kept])
    assert crowds.in_order(result)[np.unique(item[kept])] == pytest.approx(
        crowds.in_order(without), abs=0.1 if informative[:8].any() else 1e-3
    )


def test_a_few_answers_cannot_earn_it(crowds):
    rng = np.random.default_rng(2)
    item, who = crowds.assign(rng, 200, 5, 150)
    given = np.where(who < 30, 0, honest(rng, rng.integers(4, size=200)[item], 4))
    assert fit(crowds, item, who, given)[1].all()


@pytest.mark.parametrize("bots", [0, 20])
def test_honest_people_who_met_no_rare_item_keep_full_weight(crowds, bots):
    rng = np.random.default_rng(3)
    item, who = crowds.assign(rng, 1500, 3, 60)
    given = np.where(who < bots, 1, honest(rng, (rng.random(1500) < 0.01)[item], 2, slips=0.01))
    _, informative, weight = fit(crowds, item, who, given)
    met_none = np.bincount(who, given) == 0
    assert met_none.sum() > 5
    assert (weight[met_none] == 1).all()
    assert (informative == (np.arange(60) >= bots)).all()


@pytest.mark.parametrize("answers", [2, 5])
@pytest.mark.parametrize("usual", [0, 3])
def test_honest_people_who_got_a_batch_of_alike_items_keep_full_weight(crowds, answers, usual):
    rng = np.random.default_rng(4)
    item, who = crowds.assign(rng, 1000, answers, 8)
    alike = item < 300
    truth = np.where(alike, usual, rng.choice(4, 1000, p=[0.55, 0.15, 0.15, 0.15])[item])
    _, informative, weight = fit(crowds, item, who + 8 * alike, honest(rng, truth, 4))
    assert informative.all()
    assert weight.min() > 0.75
    assert weight.mean() > 0.98


def test_a_strict_rater_is_part_of_the_crowd_and_a_constant_one_is_not(crowds):
    rng = np.random.default_rng(5)
    item, who = crowds.assign(rng, 300, 5, 12)
    level = rng.uniform(1, 5, 300)[item] + rng.normal(0, 0.7, len(item))
    values = np.select([who == 0, who == 1], [1, 1 + (level > 5)], np.clip(np.rint(level), 1, 5))
    people = descant.aggregate(crowds.rated(item, who, values[:, None]), scale=(1, 5)).annotators
    assert people.filter(~pl.col("informative"))["annotator"].cast(int).to_list() == [0]


@pytest.mark.parametrize("people", [2, 4])
def test_where_everyone_contradicts_the_others_nobody_is_set_aside(crowds, people):
    item, who = np.arange(60).repeat(people), np.tile(np.arange(people), 60)
    result, informative, _ = fit(crowds, item, who, who)
    assert informative.all()
    assert result.estimate.shares == pytest.approx(1 / people, abs=1e-3)
