import numpy as np
import polars as pl
import pytest

import descant
from descant.models.crowd.constants import DECAY
from descant.models.crowd.context import group_others, neighbours


@pytest.fixture(scope="module")
def story():
    return descant.simulate(2000, 3, spammers=0, seed=4)


def error(story, items):
    columns = story.truth.select("^p_.*$").columns
    labels = story.truth.select("item").join(
        descant.aggregate(story.answers, items).labels, "item", maintain_order="left"
    )
    return ((labels[columns].to_numpy() - story.truth[columns].to_numpy()) ** 2).mean()


def test_context_helps(story):
    assert error(story, story.items) < 0.95 * error(story, None)


@pytest.mark.parametrize("column", ["speaker", "position"])
def test_shuffled_context_costs_nothing(story, column):
    shuffled = story.items.with_columns(pl.col(column).shuffle(0).over("document"))
    assert error(story, shuffled) < 1.003 * error(story, story.items.drop(column))


def test_the_table_credits_the_source_that_matters(crowds):
    rng = np.random.default_rng(5)
    speaker = rng.integers(12, size=900)
    item, who = crowds.assign(rng, 900, 3, 20)
    answers = crowds.ticked(item, who, crowds.draw(rng, rng.dirichlet(np.ones(4), 12)[speaker[item]]))
    lines = np.arange(900)
    items = pl.DataFrame({"item": lines, "document": lines // 30, "position": lines, "speaker": speaker})
    table = descant.aggregate(answers, items).parameters["context"]
    adds, explains = (dict(table["source", name].rows()) for name in ("adds", "explains"))
    assert 0.8 < explains["speaker"] < 1.1
    assert adds.pop("speaker") > 0.3
    assert max(adds.values()) < 0.02


def test_sums_over_other_items_match_a_plain_loop():
    rng = np.random.default_rng(6)
    rows, group = rng.random((2, 40), np.float32), np.array([-1] * 4 + [0] * 25 + [1] + [2] * 10)
    position = np.where(np.isin(np.arange(40), [0, 1, 2, 3, 27, 28]), np.nan, np.arange(40))
    together = (group[:, None] == group) & (group >= 0) & ~np.eye(40, dtype=bool)
    distance = np.abs(position[:, None] - position)
    assert group_others(rows, group) == pytest.approx(rows @ together, abs=1e-5)
    fading = np.where(together & (distance < 8), DECAY ** (distance - 1), 0)
    assert neighbours(rows, group, position) == pytest.approx(rows @ fading, abs=1e-5)
