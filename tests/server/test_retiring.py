"""`ask` = false retires an item of a study that has answers."""

import polars as pl
import pytest

import descant

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")
TEXTS = [f"This is line {n}." for n in range(4)]


@pytest.mark.parametrize("items", [4, {"item": list("abcd"), "text": TEXTS}, {"item": list("abcd"), "speaker": "Al"}])
def test_a_retired_item_keeps_its_answers_and_gets_no_more(items, make_study, run):
    first = run(folder := make_study(items))
    first.visitor("early").finish(lambda text: ["joy"])
    first.stop()
    table = pl.read_csv(folder / "items.csv")
    table.with_columns(ask=pl.int_range(4) != 1).write_csv(folder / "items.csv")
    run(folder).visitor("late").finish(lambda text: ["joy"])
    answers = dict(descant.aggregate(folder, model="mv").labels["item", "answers"].rows())
    assert [answers[item] for item in table["item"]] == [2, 1, 2, 2]
