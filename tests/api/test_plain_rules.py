"""The votes beside the labels, the plain rules, the cut, and fitting without context."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import descant

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")


def votes(**items):
    rows = [(item, f"w{n}", labels) for item, given in items.items() for n, labels in enumerate(given.split(","))]
    return pl.DataFrame(rows, ["item", "annotator", "labels"], orient="row")


def as_set(cell):
    return set(cell.split("|")) - {""}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("kind", ["single", "multi"])
def test_votes_and_differs_are_those_counted_by_hand(kind, stream, tmp_path):
    crowd = descant.simulate(120, 4, kind=kind, seed=2)
    result = descant.aggregate(crowd.write(tmp_path) / "answers.csv", stream=stream, shards=3)
    given = dict(crowd.answers.group_by("item").agg(pl.col("labels").fill_null("")).rows())
    for row in result.labels.iter_rows(named=True):
        counts, chosen = Counter(label for cell in given[row["item"]] for label in as_set(cell)), as_set(row["labels"])
        assert row["votes"] == "|".join(f"{x}:{counts[x]}" for x in sorted(counts, key=lambda x: (-counts[x], x)))
        if kind == "single":
            assert row["differs"] == (counts[row["labels"]] < max(counts.values()))
        else:
            won, tied = ({x for x in counts if counts[x] >= least} for least in (3, 2))
            assert row["differs"] == (not won <= chosen <= tied)
    assert result.run["differs"] == result.labels["differs"].sum()


def test_the_vote_goes_label_by_label():
    answers = votes(i1="joy|fear,joy|awe,awe|calm", i2="joy,fear", i3=",,joy")
    table = descant.aggregate(answers, model="vote").labels
    assert [as_set(cell) for cell in table["labels"]] == [{"awe", "joy"}, {"fear", "joy"}, set()]
    assert table["tied", "differs", "confidence"].rows() == [(tie, False, None) for tie in (False, True, False)]
    assert descant.aggregate(answers, model="mv").labels["differs"].to_list() == [True, False, False]


def test_the_mean_is_plain_and_its_labels_are_those_of_most_raters():
    rows = [("i1", "joy", [0, 0, 3]), ("i1", "fear", [1, 1, 0]), ("i2", "joy", [2, 3, 1])]
    ratings = [(item, f"w{n}", label, value) for item, label, values in rows for n, value in enumerate(values)]
    answers = pl.DataFrame(ratings, ["item", "annotator", "label", "value"], orient="row")
    table = descant.aggregate(answers, model="mean").labels
    assert table["labels", "votes", "value_joy"].rows() == [("fear", "fear:2|joy:1", 1), ("joy", "joy:3", 2)]
    assert table["value_fear"].to_list() == [pytest.approx(2 / 3), None]


def test_votes_are_json_if_a_label_holds_the_separator():
    table = descant.aggregate(votes(i1="a|b,a|b,joy"), labels=["a|b", "joy"], model="vote").labels
    assert json.loads(table["votes"][0]) == {"a|b": 2, "joy": 1}


@pytest.mark.parametrize("model", ["crowd", "truth", "vote", "mv", "ec+"])
def test_a_cut_gives_the_labels_that_reach_it(model):
    result = descant.aggregate(descant.simulate(60, 5).answers, model=model, cut=0.6)
    for row in result.labels.iter_rows(named=True):
        assert as_set(row["labels"]) == {x for x in result.run["labels"] if row[f"p_{x}"] >= 0.59999}
    assert result.labels["confidence"].count() < 60 or model == "crowd"  # which alone can speak of any cut
    assert result.run["method"]["cut"] == 0.6


@pytest.mark.parametrize("cut", [0, 50, float("nan")])
def test_a_cut_that_is_no_share_is_refused(cut):
    with pytest.raises(descant.InputError, match="not a share"):
        descant.aggregate(votes(i1="joy,joy"), cut=cut)


@pytest.mark.parametrize("model", ["crowd", "ec+"])
def test_without_context_the_items_table_changes_nothing(model):
    crowd = descant.simulate(100, 3, documents=4)
    bare = descant.aggregate(crowd.answers, model=model)
    without, within = (descant.aggregate(crowd.answers, crowd.items, model=model, context=use) for use in (False, True))
    assert_frame_equal(without.labels.sort("item"), bare.labels.sort("item"), abs_tol=1e-4)
    assert not within.labels.equals(without.labels)
    used = [result.run["method"]["context"] for result in (bare, without, within)]
    assert used == [[], [], ["neighbours", "speaker", "document"]]


def test_people_who_are_no_part_of_the_crowd_are_named_without_a_verdict():
    result = descant.aggregate(votes(i1="joy,fear,joy", i2="fear,fear,fear"))
    result = replace(result, fit=replace(result.fit, informative=np.array([True, False, True])))
    assert result.annotators["informative"].to_list() == [True, False, True]
    assert result.annotators["verdict"].n_unique() == 1
    assert "say nothing about the items: 1." in result.summary()


def test_agreement_and_the_report_give_one_reliability():
    crowd = descant.simulate(60, 4, kind="single", controls=8, spammers=0.2)
    given = {"answers": crowd.answers, "controls": crowd.controls, "model": "truth"}
    assert_frame_equal(descant.agreement(**given).reliability, descant.report(**given).agreement.reliability)
