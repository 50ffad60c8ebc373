"""What `truth` and `dawid-skene` have in common."""

import numpy as np
import polars as pl
import pytest

import descant
from descant import models
from descant.core.errors import InputError
from descant.engine import InMemory
from descant.io import read
from descant.models.confusion import matrices
from descant.models.contract import Estimate

pytestmark = [
    pytest.mark.parametrize("model", ["truth", "dawid-skene"]),
    pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:No item has two answers", "ignore:.*item column"),
]


def table(*items):
    """Each item's answers as one string, a letter for each of the annotators in turn, or a dot for none."""
    rows = [(f"i{n}", f"w{who}", label) for n, item in enumerate(items) for who, label in enumerate(item)]
    return pl.DataFrame([row for row in rows if row[2] != "."], ["item", "annotator", "labels"], orient="row")


def shares(result):
    return result.labels.select("^p_.*$").to_numpy()


@pytest.mark.parametrize("anonymous", [False, True])
@pytest.mark.parametrize(
    ("items", "expected"),
    [
        pytest.param(["aa", "aa"], "aa", id="one label"),
        pytest.param(["aaa", "bbb"], "ab", id="two items"),
        pytest.param(["aab"], "a", id="one item"),
        pytest.param(["aaa", "bbb", "ccc"] * 20, "abc" * 20, id="perfect agreement"),
        pytest.param(["a"] * 98 + ["b", "c"], "a" * 98 + "bc", id="one answer each"),
        pytest.param(["aaaaa"] * 200 + ["bbbbb"], "a" * 200 + "b", id="a class of one item"),
        pytest.param(["a" * 2100 + "b" * 900, "b" * 2400 + "a" * 600], "ab", id="thousands of answers"),
    ],
)
def test_degenerate_studies_get_the_plain_reading(model, anonymous, items, expected):
    answers = table(*items).drop(["annotator"] * anonymous)
    result = descant.aggregate(answers, model=model)
    assert "".join(result.labels["labels"]) == expected
    assert shares(result).sum(1) == pytest.approx(1, abs=1e-5)
    assert result.annotators["weight"].is_finite().all()


def test_a_label_that_nobody_gave_is_never_chosen(model):
    result = descant.aggregate(table("aab", "bbb", "aaa", "bba"), model=model, labels=["z", "b", "a"])
    assert "".join(result.labels["labels"]) == "abab"
    assert result.labels["p_z"].max() < 0.1


def test_an_even_split_is_a_tie(model):
    result = descant.aggregate(table("abc", "abc"), model=model, labels=["c", "a", "b"])
    assert result.labels["tied"].all()
    assert result.labels["labels"].to_list() == ["a", "a"]
    assert result.annotators["weight"].to_list() == pytest.approx([1, 1, 1])


def test_order_and_names_change_nothing(model, crowd):
    answers = crowd(np.linspace(0.4, 0.9, 12), items=300, lured=0.3).answers
    renamed = answers.sample(fraction=1, shuffle=True, seed=0).with_columns(
        item=299 - pl.col("item"),
        annotator=pl.col("annotator").str.reverse(),
        labels=pl.col("labels").replace({"c0": "c2", "c2": "c0"}),
    )
    first, second = (shares(descant.aggregate(rows, model=model)) for rows in (answers, renamed))
    assert second[::-1, ::-1] == pytest.approx(first, abs=1e-4)


def test_shards_change_nothing_even_when_one_is_empty(model, crowd):
    shard = read(crowd(np.linspace(0.4, 0.9, 12), items=600, lured=0.3).answers).shard
    shard = shard.keep((shard.item >= 50) & (shard.annotator != 3))
    pieces = [shard.between(0, 50), *shard.between(50, 600).split(5)]
    one, many = (models.fit(model, InMemory(parts), shard.task) for parts in ([shard], pieces))
    assert Estimate.gather(many.estimates).shares == pytest.approx(Estimate.gather(one.estimates).shares, abs=1e-4)
    assert many.annotators["weight"] == pytest.approx(one.annotators["weight"], abs=1e-4)
    assert np.isnan(many.annotators["accuracy"]).nonzero()[0].tolist() == [3]


def test_weight_follows_accuracy_beyond_chance(model, crowd):
    always_the_commonest = [[1, 0, 0]] * 3
    answers = crowd([0.95, 0.8, 0.8, 0.6, 1 / 3, always_the_commonest], prior=(0.7, 0.2, 0.1)).answers
    weight = descant.aggregate(answers, model=model).annotators.sort("annotator")["weight"]
    assert weight[0] > weight[1] > 1 > weight[3] > 0.3
    assert weight[4:].max() < 0.1


def test_known_answers_are_kept_and_unmask_a_wrong_majority(model, crowd):
    simulated = crowd([0.9] * 2 + [[[0.05, 0.95], [0.95, 0.05]]] * 3, items=400, prior=(0.5, 0.5))
    known = pl.DataFrame({"item": range(200), "labels": [f"c{n}" for n in simulated.classes[:200]]})
    result = descant.aggregate(simulated.answers, model=model, known=known)
    assert (shares(result)[np.arange(200), simulated.classes[:200]] == 1).all()
    assert simulated.accuracy(model) < 0.1
    assert simulated.accuracy(model, known=known) > 0.95


def test_too_many_parameters_are_refused(model, monkeypatch):
    monkeypatch.setattr(matrices, "MOST_PARAMETERS", 10)
    with pytest.raises(InputError, match=r"3 annotators and 3 labels need .*mv"):
        descant.aggregate(table("abc", "bbc"), model=model)


def test_a_table_that_is_worked_on_in_bands_gives_the_same_result(model, monkeypatch):
    answers = descant.read(descant.simulate(600, 4, 300, kind="single", labels=4).answers)
    whole = descant.aggregate(answers, model=model).estimate.shares
    monkeypatch.setattr("descant.models.confusion.matrices.BAND_NUMBERS", 200)
    assert descant.aggregate(answers, model=model, shards=9).estimate.shares == pytest.approx(whole, abs=1e-5)
