"""The rule on seeded crowds that were not made to fit the model, against what an endless honest crowd would say."""

import numpy as np
import pytest

import descant

ITEMS, HONEST = 600, 40
SHAPES = ("graded", "clear", "rare", "background")


def true_shares(rng, shape, single, labels):
    frequency = np.arange(1, labels + 1) ** -1.2
    frequency[1:] *= 0.05 if shape == "rare" else 1
    frequency /= frequency.sum()
    if shape == "graded":
        graded = rng.dirichlet(1.5 * frequency, ITEMS)
        return graded if single else rng.beta(1.6 * frequency, 2 - 1.6 * frequency, graded.shape)
    if single:
        shares = 0.88 * np.eye(labels)[rng.choice(labels, ITEMS, p=frequency)] + 0.12 / labels
        return 0.8 * shares + 0.2 * np.eye(labels)[-1] if shape == "background" else shares
    shares = np.where(rng.random((ITEMS, labels)) < 0.7 * frequency, 0.85, 0.1 / labels)
    if shape == "background":
        shares[:, -1] = 0.2
    return shares


def draw_crowd(crowds, seed):
    """Every fourth crowd has people who always give the first label, and every fourth has some who copy one dice."""
    rng = np.random.default_rng(seed)
    shape, single, spam = SHAPES[seed % 4], bool(seed // 4 % 2), [None, "constant", None, "colluding"][seed // 8 % 4]
    labels, answers = rng.choice([2, 5, 12, 30, 100]), rng.choice([2, 3, 5, 10, 30])
    truth, spammers = true_shares(rng, shape, single, labels), 6 if spam else 0
    item, who = crowds.assign(rng, ITEMS, answers, HONEST + spammers)
    if seed % 3 == 0:  # from one answer to all of them
        kept = np.arange(len(item)) % answers < rng.integers(1, answers + 1, ITEMS)[item]
        item, who = item[kept], who[kept]
    ticks = crowds.draw(rng, truth[item]) if single else rng.random((len(item), labels)) < truth[item]
    script = rng.integers(labels, size=ITEMS) * (spam == "colluding")
    ticks[who >= HONEST] = np.eye(labels, dtype=bool)[script[item[who >= HONEST]]]
    return item, who, ticks, single, truth == truth.max(1, keepdims=True) if single else truth > 0.5


def count(item, ticks):
    votes = np.zeros((ITEMS, ticks.shape[1]))
    np.add.at(votes, item, ticks)
    return votes, np.bincount(item, minlength=ITEMS)[:, None]


def f1_scores(given, right):
    hits, sizes, common = 2 * (given * right).sum(0), given.sum(0) + right.sum(0), right.sum(0) >= 10
    return np.array([hits.sum() / sizes.sum(), (hits[common] / sizes[common]).mean()])


@pytest.mark.parametrize("seed", range(32))
def test_the_guarantees_hold_and_labels_and_confidence_are_sound(crowds, seed):
    item, who, ticks, single, right = draw_crowd(crowds, seed)
    result = descant.aggregate(
        crowds.ticked(item, who, ticks), labels=crowds.names(ticks.shape[1]), shards=1 + seed % 2
    )
    chosen, confidence = crowds.in_order(result, "chosen"), crowds.in_order(result, "confidence")

    counted = np.isin(who, result.annotators.filter("informative")["annotator"].cast(int))
    votes, voters = count(item[counted], ticks[counted])
    answered = voters[:, 0] > 0
    assert not (chosen & (votes == 0))[answered].any()
    assert chosen[((votes == voters) & (votes >= 2)) | ((2 * votes > voters) & (votes >= 3))].all()
    assert np.array_equal(np.isnan(confidence), ~answered)

    votes, voters = count(item, ticks)
    assert not (chosen & (votes == 0)).any()
    leaders = votes == votes.max(1, keepdims=True)
    vote = leaders / leaders.sum(1, keepdims=True) if single else 2 * votes >= voters
    assert (f1_scores(chosen, right) > f1_scores(vote, right) - 0.05).all()
    assert confidence[answered].mean() == pytest.approx((chosen == right).all(1)[answered].mean(), abs=0.1)
