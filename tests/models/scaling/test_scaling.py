"""The model for comparisons, against independent references and on simulated crowds."""

import numpy as np
import polars as pl
import pytest
from scipy import optimize, special, stats

import descant
from descant.models.scaling.picks import as_picks
from descant.models.scaling.scores import Likelihood, first_guess, fit_scores
from descant.simulation.comparisons import choose


def random_tuples(rng, items, answers, size=4):
    return rng.random((answers, items)).argsort(1)[:, :size]


def as_table(tuples, best, worst, who=None):
    rows = np.arange(len(tuples))
    table = pl.DataFrame({f"item{n + 1}": column for n, column in enumerate(tuples.T)})
    table = table.with_columns(best=tuples[rows, best], worst=tuples[rows, worst])
    return table if who is None else table.with_columns(annotator=who)


def scale_of(table, **options):
    return descant.aggregate(table, **options).scale.sort("item")


def without_prior(table):
    shard = descant.read(table).shard
    picks, items = as_picks(shard), shard.n_items
    start, weights = first_guess(picks, items, prior_variance=1e8), np.ones(1, np.float32)
    scores, _ = fit_scores(Likelihood(picks, items), start, weights, np.zeros(items), learn=False, tolerance=1e-5)
    return scores.mean - scores.mean.mean()


@pytest.mark.parametrize("seed", range(10))
def test_without_a_prior_pairs_match_zermelos_bradley_terry(seed):
    rng = np.random.default_rng(seed)
    items = rng.integers(2, 12)
    pairs, truth = random_tuples(rng, items, 60 * items, 2), rng.normal(size=items)
    left_wins = rng.random(len(pairs)) < special.expit(truth[pairs] @ [1, -1])
    outcome = np.where(rng.random(len(pairs)) < 0.1, 0.5, left_wins)
    wins = np.zeros((items, items))
    np.add.at(wins, (pairs[:, 0], pairs[:, 1]), outcome)
    np.add.at(wins, (pairs[:, 1], pairs[:, 0]), 1 - outcome)
    strength = np.ones(items)
    for _ in range(2000):
        strength = wins.sum(1) / ((wins + wins.T) / (strength[:, None] + strength)).sum(1)

    winner = np.array(["right", "tie", "left"])[(2 * outcome).astype(int)]
    table = pl.DataFrame({"left": pairs[:, 0], "right": pairs[:, 1], "winner": winner})
    assert without_prior(table) == pytest.approx(np.log(strength) - np.log(strength).mean(), abs=1e-3)


@pytest.mark.parametrize("size", [3, 5])
def test_without_a_prior_tuples_match_the_likelihood_written_out(size):
    rng = np.random.default_rng(size)
    tuples = random_tuples(rng, 6, 120, size)
    best, worst = choose(rng.normal(size=6)[tuples], rng)

    def surprise(free):
        total = 0
        for shown, first, last in zip(np.append(free, -free.sum())[tuples], best, worst, strict=True):
            total += (
                np.log(np.exp(shown).sum())
                - shown[first]
                + np.log(np.exp(-np.delete(shown, first)).sum())
                + shown[last]
            )
        return total

    free = optimize.minimize(surprise, np.zeros(5)).x
    assert without_prior(as_table(tuples, best, worst)) == pytest.approx([*free, -free.sum()], abs=1e-3)


@pytest.mark.parametrize(("size", "per_item"), [(2, 12), (4, 2), (4, 10), (8, 3)])
def test_scores_beat_counting_and_intervals_cover(size, per_item):
    rng = np.random.default_rng(size)
    tuples, truth = random_tuples(rng, 1000, 1000 * per_item, size), rng.normal(0, 1.5, 1000)
    scale = scale_of(as_table(tuples, *choose(truth[tuples], rng)))
    truth = truth[scale["item"]] - truth.mean()
    assert scale["score"].mean() == pytest.approx(0, abs=1e-9)
    assert 0.87 < ((scale["low"].to_numpy() < truth) & (truth < scale["high"].to_numpy())).mean() < 0.93
    assert np.corrcoef(scale["score"], truth)[0, 1] > np.corrcoef(scale["counting"], truth)[0, 1]


def test_an_item_that_always_wins_gets_a_finite_score():
    table = pl.DataFrame(
        {"left": ["a", "b", "c"] * 300, "right": ["b", "c", "a"] * 300, "winner": ["a", "b", "a"] * 300}
    )
    scale = scale_of(table)
    assert scale["counting"].to_list() == [1, 0, -1]
    assert 20 > scale["high"][0] > scale["score"][0] > scale["score"][1] > scale["score"][2] > scale["low"][2] > -20


def test_a_pull_towards_the_first_position_is_measured_and_allowed_for():
    rng = np.random.default_rng(0)
    pairs, truth = random_tuples(rng, 50, 6000, 2), rng.normal(size=50)
    pairs = np.where(pairs[:, 1:] < 10, pairs[:, ::-1], pairs)  # ten items nearly always stand first
    result = descant.aggregate(as_table(pairs, *choose(truth[pairs] + [1, 0], rng)))
    assert result.parameters["positions"]["best"].to_list() == pytest.approx([0.5, -0.5], abs=0.08)
    assert (result.scale.sort("item")["score"] - (truth - truth.mean()))[:10].mean() == pytest.approx(0, abs=0.15)


def test_a_file_that_lists_the_winner_first_has_no_pull():
    rng = np.random.default_rng(1)
    pairs, truth = random_tuples(rng, 30, 2000, 2), rng.normal(size=30)
    ordered = np.take_along_axis(pairs, np.column_stack(choose(truth[pairs], rng)), 1)
    assert np.corrcoef(scale_of(as_table(ordered, 0, 1))["score"], truth)[0, 1] > 0.95


def test_spammers_lose_weight_and_a_consistent_minority_keeps_it():
    rng = np.random.default_rng(2)
    tuples, who = random_tuples(rng, 150, 1500).repeat(4, axis=0), rng.integers(40, size=6000)
    usual, other = rng.normal(0, 1.5, (2, 150))
    seen = np.select([who[:, None] < 8, who[:, None] < 16], [other[tuples], 0], usual[tuples])
    best, worst = choose(seen, rng)
    constant = (who >= 12) & (who < 16)
    result = descant.aggregate(as_table(tuples, np.where(constant, 0, best), np.where(constant, 3, worst), who))
    weight = result.annotators["weight"].to_numpy()
    assert weight[:8].min() == 1
    assert np.median(weight[8:16]) < 0.2
    assert weight[16:].min() > 0.9
    mix = np.linalg.lstsq(np.column_stack([usual, other]), result.scale.sort("item")["score"])[0]
    assert mix[1] / mix.sum() == pytest.approx(8 / 32, abs=0.06)


@pytest.mark.parametrize("telling", [True, False])
def test_text_helps_where_it_tells_and_does_no_harm_elsewhere(telling):
    rng = np.random.default_rng(3)
    words = rng.integers(12, size=(400, 3))
    truth = (rng.normal(size=12)[words].sum(1) * 0.8 if telling else rng.normal(size=400)) + rng.normal(0, 0.4, 400)
    texts = [" ".join(chr(97 + word) * 5 for word in row) for row in words]
    tuples, items = random_tuples(rng, 400, 600), pl.DataFrame({"item": np.arange(400), "text": texts})
    table = as_table(tuples, *choose(truth[tuples], rng))
    plain, helped = (scale_of(table, items=items, text=text) for text in (False, True))
    gain = np.subtract(*(np.corrcoef(scale["score"], truth[scale["item"]])[0, 1] for scale in (helped, plain)))
    assert gain > (0.05 if telling else -0.01)


def test_composed_tuples_order_the_items_better_than_as_many_random_ones():
    rng = np.random.default_rng(4)
    truth, tuples = rng.normal(0, 2, 400), random_tuples(rng, 400, 2400)
    even = as_table(tuples, *choose(truth[tuples], rng))
    adaptive = even.head(800)
    while len(adaptive) < len(even):
        new = descant.next_items(adaptive).table.drop("worth").to_numpy()
        adaptive = pl.concat([adaptive, as_table(new, *choose(truth[new], rng))])
    misses = [1 - stats.spearmanr(scale_of(table)["score"], truth)[0] for table in (adaptive, even)]
    assert misses[0] < 0.8 * misses[1]


def test_blocks_change_nothing_among_tuples_of_several_sizes(monkeypatch):
    rng = np.random.default_rng(5)
    tuples, truth = random_tuples(rng, 40, 300).repeat(2, axis=0), rng.normal(size=40)
    fours = as_table(tuples, *choose(truth[tuples], rng), rng.integers(9, size=600))
    pairs = as_table(tuples[:, :2], *choose(truth[tuples[:, :2]], rng), rng.integers(9, size=600))
    table = pl.concat([fours, pairs], how="diagonal")
    whole = scale_of(table).drop("item").to_numpy()
    monkeypatch.setattr("descant.models.scaling.picks.BLOCK_CELLS", 100)
    assert scale_of(table).drop("item").to_numpy() == pytest.approx(whole, abs=1e-5)


def test_texts_of_items_that_never_stand_first_are_learnt_from():
    rng = np.random.default_rng(6)
    word = np.append(0, rng.integers(1, 9, size=200))
    truth, pairs = rng.normal(0, 2, 9)[word], np.c_[np.zeros(400, int), np.arange(400) % 200 + 1]
    items = pl.DataFrame({"item": np.arange(201), "text": [f"{chr(97 + w) * 5} {n}" for n, w in enumerate(word)]})
    scale = scale_of(as_table(pairs, *choose(truth[pairs], rng)), items=items, text=True)
    assert np.corrcoef(scale["score"], truth)[0, 1] > np.corrcoef(scale["counting"], truth)[0, 1] + 0.1
