import json
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import descant
from benchmarks.screening import CONTROLS, simulate_crowd
from descant import DescantWarning, InputError
from descant.engine import InMemory
from descant.screening import RULES, judge
from descant.screening.controls import passes

ROWS = st.lists(
    st.tuples(st.sampled_from(["i1", "i2", "i3"]), st.sampled_from("ABCD"), st.sampled_from(["a", "b", "a|b", ""])),
    max_size=25,
).map(lambda rows: [("i0", "A", "a"), *rows])


def table(rows):
    return pl.DataFrame(rows, ["item", "annotator", "labels"], orient="row")


def judged(study, rule, bar=None, parts=1):
    return judge(InMemory(study.shard.split(parts)), study.checks, study.codebook, rule, bar)


def dropped(study, rule, bar):
    return set(study.codebook.annotators.filter(judged(study, rule, bar).annotators["verdict"] == "dropped"))


@pytest.mark.filterwarnings("ignore::descant.DescantWarning")
@given(ROWS, st.sampled_from([0.2, 0.5, 0.6, 1.0]))
def test_majority_and_threshold_follow_their_definitions(rows, bar):
    votes = Counter((item, labels) for item, _, labels in rows)
    most = {item: max(count for (other, _), count in votes.items() if other == item) for item, _ in votes}
    own = {who: [(item, labels) for item, other, labels in rows if other == who] for _, who, _ in rows}
    agreeing = {who: np.mean([votes[vote] == most[vote[0]] for vote in given]) for who, given in own.items()}
    habit = {who: max(Counter(labels for _, labels in given).values()) / len(given) for who, given in own.items()}
    study = descant.read(table(rows))
    assert dropped(study, "majority", bar) == {who for who in own if agreeing[who] < bar}
    assert dropped(study, "threshold", bar) == {who for who in own if habit[who] >= bar}


def test_f1_is_micro_averaged_against_the_closest_key():
    controls = pl.DataFrame({"item": ["c1", "c1", "c2"], "labels": ["a", "b", "a|b"]})
    rows = [("c1", "A", "b"), ("c2", "A", "a|b"), ("c1", "B", "a|c"), ("c2", "B", "a")]
    result = descant.screen(table(rows + [("i1", who, "c") for who in "ABC"]), controls, "f1")
    assert result.annotators["verdict", "f1"].rows() == [("kept", 1), ("dropped", 2 / 3), ("unchecked", None)]
    assert result.kept["annotator"].to_list() == ["A", "C"]


@pytest.mark.parametrize(
    ("response", "keys", "right"),
    [
        ("a", ["a"], True),
        ("ab", ["a"], True),
        ("abc", ["a"], True),
        ("abcd", ["a"], False),
        ("xy", ["x"], True),
        ("xyz", ["x"], False),
        ("a", ["ab"], False),
        ("b", ["a", "b"], True),
        ("", [""], True),
        ("a", [""], False),
    ],
)
def test_a_pass_is_the_key_with_a_few_labels_more(response, keys, right):
    assert passes(frozenset(response), map(frozenset, keys), "abcdef") is right


@pytest.mark.parametrize("rule", RULES)
def test_shards_and_row_order_change_nothing(rule):
    answers = simulate_crowd(
        0, [60] * 40, {"honest": 0.6, "random": 0.2, "lapsing": 0.2}, vectors=np.eye(8).repeat(30, 0)
    ).answers
    whole = judged(descant.read(answers, controls=CONTROLS), rule)
    split = judged(descant.read(answers.reverse(), controls=CONTROLS.reverse()), rule, parts=7)
    assert whole.annotators.equals(pickle.loads(pickle.dumps(split)).annotators)
    assert whole.annotators["reason"].str.len_chars().min() > 10


@pytest.mark.parametrize("rule", RULES)
def test_a_shard_may_have_no_answers(rule):
    study = descant.read(simulate_crowd(0, [120] * 5).answers, controls=CONTROLS)
    shards = InMemory([study.shard.keep(slice(0, 0)), study.shard])
    assert judge(shards, study.checks, study.codebook, rule).annotators.equals(judged(study, rule).annotators)


def test_the_command_writes_verdicts_and_kept_answers(cli):
    crowd = simulate_crowd(0, [50] * 30)
    crowd.answers.write_csv("answers.csv")
    CONTROLS.write_csv("controls.csv")
    facts = json.loads(cli("screen", "answers.csv", "--controls", "controls.csv", "--json").stdout)
    assert facts["annotators"]["dropped"] == crowd.rows.filter("careless")["annotator"].n_unique()
    assert Path("out/annotators.csv").read_text().startswith("annotator,verdict,reason,")
    wanted = crowd.rows.filter("real", ~pl.col("careless")).select(crowd.answers.columns)
    assert pl.read_csv("out/kept.csv").sort(pl.all()).equals(wanted.sort(pl.all()))


def test_ratings_are_screened_on_the_label_rated_highest():
    rows = [
        (item, who, label, 4 if (label == key) == (who != "C") else 0)
        for item, key in [("i1", "a"), *((f"c{n}", "ab"[n % 2]) for n in range(6))]
        for who in "ABC"
        for label in "ab"
    ]
    answers = pl.DataFrame(rows, ["item", "annotator", "label", "value"], orient="row")
    controls = pl.DataFrame({"item": [f"c{n}" for n in range(6)], "labels": list("ababab")})
    assert set(descant.screen(answers, controls).kept["annotator"]) == {"A", "B"}
    with pytest.raises(InputError, match="ratings"):
        descant.screen(answers, controls, "majority")


PLAIN = table([("i1", "A", "a"), ("i1", "B", "a"), ("i2", "A", "a"), ("i2", "B", "b")])


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        (PLAIN, {}, "needs controls or usable times"),
        (PLAIN, {"rule": "f1"}, "needs controls"),
        (PLAIN, {"rule": "threshold"}, "drops every annotator"),
        (PLAIN, {"rule": "majority", "bar": 70}, "from 0 to 1"),
        (PLAIN.drop("annotator"), {"rule": "majority"}, "no annotator ids"),
    ],
)
def test_what_cannot_be_screened_is_explained(answers, options, message):
    with pytest.raises(InputError, match=message):
        descant.screen(answers, **options)


@pytest.mark.parametrize("rule", ["evidence", "f1"])
def test_controls_that_no_answer_mentions_screen_nobody(rule):
    with pytest.warns(DescantWarning, match="no answer mentions"):
        result = descant.screen(PLAIN, CONTROLS, rule)
    assert set(result.annotators["verdict"]) == {"unchecked"}


def test_a_control_that_is_also_an_item_is_pointed_out():
    with pytest.warns(DescantWarning, match="'i1' are also in"):
        descant.screen(
            PLAIN, pl.DataFrame({"item": ["i1"], "labels": ["a"]}), items=pl.DataFrame({"item": ["i1", "i2"]})
        )
