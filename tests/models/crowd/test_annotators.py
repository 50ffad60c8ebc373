import numpy as np
import polars as pl
import pytest

import descant

LABELS = 8


def column(result, name):
    return result.annotators.sort(pl.col("annotator").cast(int))[name].to_numpy()


def crowd_with(crowds, reading, people=40, items=900, answers=10):
    """Everyone gives an item's usual label, unless `reading` changes it; one answer in ten is a slip."""
    rng = np.random.default_rng(0)
    item, who = crowds.assign(rng, items, answers, people)
    usual = rng.integers(LABELS, size=items)
    meant = reading(usual[item], item, who, rng) % LABELS
    given = np.where(rng.random(len(item)) < 0.9, meant, rng.integers(LABELS, size=len(item)))
    return crowds.ticked(item, who, np.eye(LABELS, dtype=bool)[given]), usual, given.reshape(items, answers)


@pytest.mark.parametrize("people", [40, 1000])
@pytest.mark.parametrize("thirds", [1, 2, 3])
def test_a_minority_keeps_its_reading(crowds, thirds, people):
    table, usual, given = crowd_with(
        crowds, lambda usual, item, who, _: usual + ((who < people // 4) & (item % 3 < thirds)), people
    )
    contested = np.flatnonzero(np.arange(len(usual)) % 3 < thirds)
    other = (usual[contested] + 1) % LABELS
    kept = crowds.in_order(descant.aggregate(table))[contested, other].mean()
    assert kept / (given[contested] == other[:, None]).mean() == pytest.approx(1, abs=0.07)


def test_a_lone_consistent_dissenter_keeps_full_weight_and_spammers_do_not(crowds):
    def reading(usual, item, who, rng):
        return np.select([who == 0, who < 5, who < 8], [usual + 3, rng.integers(LABELS, size=len(who)), who], usual)

    weight = column(descant.aggregate(crowd_with(crowds, reading)[0]), "weight")
    assert weight[0] == 1
    assert weight[1:8].max() < 0.2
    assert weight[8:].min() == 1


@pytest.mark.parametrize("spammers", [0, 6])
def test_a_subgroup_with_a_reading_of_its_own_keeps_full_weight(crowds, spammers):
    def reading(usual, item, who, rng):
        own, noise = rng.integers(LABELS, size=item.max() + 1)[item], rng.integers(LABELS, size=len(who))
        return np.select([who < 8, who < 8 + spammers], [own, noise], usual)

    weight = column(descant.aggregate(crowd_with(crowds, reading)[0]), "weight")
    assert weight[:8].min() == 1
    assert (weight[8 : 8 + spammers] < 0.25).all()


def test_passing_controls_earns_the_benefit_of_the_doubt(crowds):
    def reading(usual, item, who, rng):
        return np.where(who < 100, rng.integers(LABELS, size=len(who)), usual)

    table = crowd_with(crowds, reading, people=400, items=900, answers=5)[0].cast(pl.String)
    checks = table.select(pl.col("annotator").unique()).with_columns(item=pl.lit("check"), labels=pl.lit("a"))
    checked = descant.aggregate(pl.concat([table, checks], how="diagonal"), controls=checks["item", "labels"][:1])
    assert column(checked, "weight")[:100].mean() > column(descant.aggregate(table), "weight")[:100].mean() + 0.1


def test_bias_scale_and_reliability_are_recovered_with_honest_intervals(crowds):
    rng = np.random.default_rng(1)
    item, who = crowds.assign(rng, 1500, 6, 150)
    bias, scale = rng.normal(0, 5, (150, 4)), rng.lognormal(0, 0.25, (150, 1))
    values = bias[who] + scale[who] * (rng.normal(0, 10, (1500, 4))[item] + rng.normal(0, 8, (len(item), 4)))
    result = descant.aggregate(crowds.rated(item, who, values))

    found, truth = result.parameters["bias"].sort(pl.col("annotator").cast(int), "label"), (bias - bias.mean(0)).ravel()
    assert np.corrcoef(found["bias"], truth)[0, 1] > 0.93
    assert 0.85 < ((found["low"].to_numpy() < truth) & (truth < found["high"].to_numpy())).mean() < 0.95
    assert np.corrcoef(column(result, "scale"), scale[:, 0])[0, 1] > 0.9
    assert ((column(result, "reliability_low") < 1) & (column(result, "reliability_high") > 1)).mean() > 0.85


def test_knowing_who_ticks_freely_helps(crowds):
    rng = np.random.default_rng(2)
    item, who = crowds.assign(rng, 1000, 3, 30)
    chance = 1 / (1 + np.exp(1 + rng.normal(size=(1000, 1, 4)) + rng.normal(size=(30, 4))))
    answers = crowds.ticked(item, who, rng.random((3000, 4)) < chance[item, who])

    def error(answers):
        return ((crowds.in_order(descant.aggregate(answers)) - chance.mean(1)) ** 2).mean()

    assert error(answers) < 0.97 * error(answers.drop("annotator"))


@pytest.mark.filterwarnings("ignore:No item has two answers")
@pytest.mark.parametrize("team", [1, 3])
def test_a_documents_mood_is_not_taken_for_its_readers_bias(crowds, team):
    rng = np.random.default_rng(3)
    mood = np.array([0.1, 0.7] * 5).repeat(100)
    item = np.arange(1000).repeat(team)
    who = item // 100 * team + np.arange(len(item)) % team
    ticks = rng.random((len(item), 2)) < mood[item, None]
    items = pl.DataFrame({"item": np.arange(1000), "document": np.arange(1000) // 100})
    shares = crowds.in_order(descant.aggregate(crowds.ticked(item, who, ticks), items))
    assert [shares[mood == level].mean() for level in (0.1, 0.7)] == pytest.approx([0.1, 0.7], abs=0.04)


def test_raters_who_were_given_the_intense_items_are_not_taken_for_loud(crowds):
    rng = np.random.default_rng(5)
    (item, who), intense = crowds.assign(rng, 400, 3, 10), np.arange(400) >= 200
    truth = 50 + rng.normal(size=(400, 2)) * np.where(intense, 20, 5)[:, None]
    answers = crowds.rated(item, who + 10 * intense[item], truth[item] + rng.normal(0, 5, (1200, 2)))
    result = descant.aggregate(answers, scale=(-100, 200))
    assert result.annotators["scale"].to_numpy() == pytest.approx(1, abs=0.15)
    assert ((crowds.in_order(result) - truth) ** 2).mean() < 1.3 * 25 / 3  # the plain mean scores 25 / 3
