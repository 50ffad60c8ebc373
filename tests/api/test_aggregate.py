"""One contract for every model, and what `aggregate` writes."""

import hashlib
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import descant
from descant.models.registry import MODELS

# Comparisons have no labels; test_comparisons.py holds their models to the same.
CASES = [(model, kind) for model, entry in MODELS.items() for kind in entry.kinds if kind != "comparison"]
FIXED_COLUMNS = ["item", "labels", "answers", "confidence", "tied", "votes", "differs"]
SET_MODELS = [model for model, kind in CASES if kind == "single"]

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")


def votes(**items):
    rows = [(item, f"w{n}", labels) for item, given in items.items() for n, labels in enumerate(given.split(","))]
    return pl.DataFrame(rows, ["item", "annotator", "labels"], orient="row")


@pytest.mark.parametrize(("model", "kind"), CASES)
def test_row_order_label_order_and_ids_change_nothing(model, kind):
    crowd = descant.simulate(60, 4, documents=3, kind=kind, seed=5)
    plain = descant.aggregate(crowd.answers, crowd.items, model=model, scheme="nakamura")
    backwards = pl.col("^(item|annotator|document|speaker)$").str.reverse()
    answers, items = (
        t.sample(fraction=1, shuffle=True, seed=1).with_columns(backwards) for t in (crowd.answers, crowd.items)
    )
    other = descant.aggregate(answers, items, model=model, labels=plain.answers.labels[::-1])
    as_sets = pl.col("labels").str.split("|").list.sort()
    assert_frame_equal(
        plain.labels.with_columns(as_sets).sort("item"),
        other.labels.with_columns(backwards, as_sets).sort("item"),
        check_column_order=False,
        abs_tol=1e-4,
        rel_tol=1e-4,
    )


@pytest.mark.parametrize("model", SET_MODELS)
def test_perfect_agreement_gives_its_label(model):
    labels = descant.aggregate(votes(i1="joy,joy", i2="joy,joy"), model=model).labels
    assert labels.select("labels", "answers", "tied").rows() == [("joy", 2, False)] * 2


@pytest.mark.parametrize("model", SET_MODELS)
def test_one_answer_to_each_item_is_labelled_with_a_warning(model):
    given = ["joy", "fear", "joy", "fear", "joy", "fear"]
    answers = pl.DataFrame({"item": [f"i{n}" for n in range(6)], "annotator": list("AAABBB"), "labels": given})
    with pytest.warns(descant.DescantWarning, match="(?i)no item has two answers"):
        assert descant.aggregate(answers, model=model).labels["labels"].to_list() == given


@pytest.mark.parametrize("model", SET_MODELS)
def test_a_three_way_tie_is_flagged_and_favours_nobody(model):
    result = descant.aggregate(votes(i1="joy,fear,anger", i2="joy,fear,anger"), model=model)
    assert result.labels["tied"].all()
    assert np.allclose(result.labels.select("^p_.*$"), 1 / 3, atol=1e-4)
    assert np.ptp(result.annotators["weight"].to_numpy()) < 1e-6


def test_the_command_writes_the_fixed_columns_and_records_the_run(cli):
    descant.simulate(50, 5, controls=10, spammers=0.2).write(".")
    done = cli("aggregate", "answers.csv", "--items", "items.csv", "--controls", "controls.csv", "--json")
    assert pl.read_csv("out/labels.csv").columns[:8] == [*FIXED_COLUMNS, "p_anger"]
    people = pl.read_csv("out/annotators.csv")
    assert people.columns[:3] == ["annotator", "verdict", "reason"]
    assert people.filter(verdict="dropped")["weight"].unique().to_list() == [0]
    run = json.loads(Path("out/run.json").read_text())
    assert run["inputs"]["answers.csv"] == hashlib.sha256(Path("answers.csv").read_bytes()).hexdigest()
    assert run["rows"]["read"] == sum(run["answers"].values()) == len(pl.read_csv("answers.csv"))
    assert json.loads(done.stdout)["options"] == run["options"]


def test_items_that_screening_leaves_short_are_listed():
    keys = pl.DataFrame({"item": [f"c{n}" for n in range(10)], "labels": ["joy", "fear"] * 5})
    checks = votes(**{item: f"{key},joy,joy" for item, key in keys.rows()})
    only_spam = pl.DataFrame({"item": "i2", "annotator": ["w1", "w2"], "labels": "joy"})
    result = descant.aggregate(pl.concat([checks, votes(i1="fear,joy,joy"), only_spam]), controls=keys, min_answers=3)
    assert result.labels.select("item", "labels").rows() == [("i1", "fear")]
    assert result.short_items.rows() == [("i1", 1, 2, 2), ("i2", 0, 2, 3)]


def test_no_table_of_an_earlier_run_stays_behind(cli):
    descant.simulate(20, 3).write(".")
    cli("aggregate", "answers.csv", "--items", "items.csv", "--model", "ec+")
    Path("out/notes.csv").write_text("mine")
    cli("aggregate", "answers.csv", "--model", "mv")
    assert {path.name for path in Path("out").glob("[!.]*")} == {
        "labels.csv",
        "annotators.csv",
        "run.json",
        "notes.csv",
    }


def test_text_that_is_missing_warns_and_goes_on():
    with pytest.warns(descant.DescantWarning, match="no text"):
        assert descant.aggregate(votes(i1="joy,joy"), text=True).run["options"]["text"] is False


def test_a_model_that_does_not_fit_the_task_names_those_that_do():
    with pytest.raises(descant.InputError, match=r"sets of labels.*crowd, truth"):
        descant.aggregate(votes(i1="joy|fear,joy"), model="dawid-skene")


def test_answers_to_controls_alone_are_refused():
    with pytest.raises(descant.InputError, match="no answer to a real item"):
        descant.aggregate(votes(c1="joy,joy"), controls=pl.DataFrame({"item": ["c1"], "labels": ["joy"]}))


def test_a_label_that_holds_the_separator_stays_one_label():
    result = descant.aggregate(votes(i1="either|or,either|or", i2="joy,joy"), labels=["either|or", "joy"], model="mv")
    assert [json.loads(cell) for cell in result.labels["labels"]] == [["either|or"], ["joy"]]


def test_a_mistyped_option_is_refused():
    with pytest.raises(TypeError, match="shceme"):
        descant.aggregate(votes(i1="joy,joy"), shceme="ekman")


def test_a_name_that_starts_with_a_tilde_is_a_file(cli):
    Path("~answers.csv").write_text("item,annotator,labels\na,x,joy\na,y,joy\nb,x,fear\nb,y,fear\n")
    assert "Labelled 2 items" in cli("aggregate", "~answers.csv").output
