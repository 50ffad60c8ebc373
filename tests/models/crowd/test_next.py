import json

import numpy as np
import polars as pl
import pytest

import descant

ITEMS = pl.DataFrame({"item": ["clear", "narration", "split", "new"], "ask": [True, False, True, True]})
ANSWERS = pl.DataFrame(
    {"item": ["clear"] * 8 + ["split"] * 8, "annotator": list("abcdefgh") * 2, "labels": ["joy"] * 12 + ["fear"] * 4}
)


@pytest.mark.parametrize("model", ["crowd", "mv", "truth"])
def test_unanswered_items_come_first_and_narration_never(model):
    table = descant.next_items(ANSWERS, ITEMS, model=model).table
    assert table["item", "done"].rows() == [("new", False), ("split", False), ("clear", True)]
    assert table["worth"].is_sorted(descending=True)


def test_the_command_writes_the_ranking_even_before_any_answer(cli, tmp_path):
    ITEMS.write_csv(tmp_path / "items.csv")
    for answers, first in (ANSWERS, ["new", "split"]), (ANSWERS.clear(), ["clear", "split", "new"]):
        answers.write_csv(tmp_path / "answers.csv")
        assert json.loads(cli("next", "answers.csv", "--items", "items.csv", "--json").stdout)["first"] == first
        assert pl.read_csv(tmp_path / "out" / "next.csv").columns == ["item", "worth", "done"]
    assert cli("next", "answers.csv").exit_code == 2
    assert cli("next", "absent.csv", "--items", "items.csv").exit_code == 2


@pytest.mark.filterwarnings("ignore::descant.DescantWarning")
def test_a_study_that_has_not_started_lists_its_items(tmp_path):
    descant.design(ITEMS.with_columns(text="item"), scheme="ekman").write(tmp_path)
    assert descant.next_items(tmp_path).table["item"].to_list() == ["clear", "split", "new"]


@pytest.fixture(scope="module")
def pool(crowds):
    """Twenty answers in stock for each item, and a function that buys the first few of each."""
    rng = np.random.default_rng(0)
    truth, (item, who) = rng.dirichlet(np.full(4, 0.3), 2000), crowds.assign(rng, 2000, 20, 60)
    stock = crowds.ticked(item, who, crowds.draw(rng, truth[item]))
    return truth, lambda counts: stock.filter(np.arange(len(item)) % 20 < np.broadcast_to(counts, 2000)[item])


def test_following_the_ranking_beats_asking_evenly(crowds, pool):
    truth, buy = pool
    counts = np.full(2000, 2)
    for _ in range(8):
        counts[descant.next_items(buy(counts)).table["item"].cast(int).head(500)] += 1

    def regret(counts):
        return (truth.max(1) - truth[crowds.in_order(descant.aggregate(buy(counts)), "chosen")]).mean()

    assert regret(counts) < 0.8 * regret(4)


def test_done_items_rarely_change(crowds, pool):
    now, later = (descant.aggregate(pool[1](count)) for count in (4, 14))
    changed, done = (now.estimate.chosen != later.estimate.chosen).any(1), now.estimate.done
    assert done.mean() > 0.15
    assert changed[done].mean() < 0.1 < 0.25 < changed[~done].mean()


def test_ratings_ask_where_answers_are_fewest(crowds):
    rng = np.random.default_rng(1)
    item = np.arange(60).repeat([2] * 30 + [30] * 30)
    who = np.arange(len(item)) - np.searchsorted(item, item)
    table = descant.next_items(
        crowds.rated(item, who, rng.normal(size=(60, 2))[item] + rng.normal(size=(len(item), 2)))
    ).table
    assert (table["item"].cast(int).head(30) < 30).all()
    assert table["done"].head(30).mean() < 0.2
    assert table["done"].tail(30).all()
