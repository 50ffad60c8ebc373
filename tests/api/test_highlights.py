import json
import warnings

import krippendorff
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import descant
from benchmarks.highlights import simulated_highlights
from descant.core.words import word_spans, word_table

pytestmark = pytest.mark.filterwarnings("ignore:No item has two answers")

ITEMS = pl.DataFrame({"item": ["a", "b"], "text": ["We won, at last! 👍🏽", "本当に嬉しい"]})
ROWS = [
    ("a", "ann", 0, 6, "joy"),
    ("a", "ann", 17, 19, "joy"),
    ("a", "bob", 4, 10, "Joy "),
    ("a", "bob", 3, 5, "joy"),
    ("a", "cy", 0, 6, "joy"),
    ("a", "cy", 11, 15, "relief"),
    ("b", "ann", 3, 6, "joy"),
    ("b", "bob", None, None, None),
    ("b", "cy", 2, 6, "joy"),
]
ANSWERS = pl.DataFrame(ROWS, ["item", "annotator", "start", "end", "label"], orient="row")


def test_votes_and_agreed_spans():
    result = descant.aggregate(ANSWERS, ITEMS, model="vote")
    joy = result.words.filter(item="a", label="Joy")
    assert joy.select("word", "votes").rows() == [("We", 2), ("won", 3), ("at", 1), ("last", 0), ("!", 0), ("👍🏽", 1)]
    assert result.spans.drop("share").rows() == [("a", 0, 6, "Joy", "We won"), ("b", 3, 6, "Joy", "嬉しい")]
    assert result.labels["spans"].to_list() == ["We won (Joy)", "嬉しい (Joy)"]
    assert result.run["rows"] == {"read": 9, "kept": 9, "set_aside": {}}
    assert len(descant.aggregate(ANSWERS, ITEMS, model="vote", cut=0.3).spans) == 4


def test_row_order_and_conversion_change_nothing(tmp_path):
    words = descant.aggregate(ANSWERS, ITEMS).words
    assert descant.aggregate(ANSWERS.reverse(), ITEMS.reverse()).words.equals(words)
    folder = descant.convert(ANSWERS, ITEMS).write(tmp_path)
    assert descant.aggregate(folder / "answers.csv", folder / "items.csv").words.equals(words)


@given(st.lists(st.text("ab' ,!?\n\u0301\u200d👍🏽👩🇯🇵嬉しーｶﾞ", max_size=12), max_size=4))
def test_the_pages_and_the_analysis_split_alike(texts):
    table = word_table(pl.Series(texts, dtype=pl.String))
    assert table.select("row", "start", "end").rows() == [
        (row, *span) for row, text in enumerate(texts) for span in word_spans(text)
    ]


@pytest.mark.parametrize(("people", "most"), [(2, 0.9), (5, 0.95), (30, 1.0)])
def test_shares_are_nearer_the_simulated_crowds_than_the_votes(people, most):
    answers, items, truth = simulated_highlights(300, people)
    crowd, vote = (descant.aggregate(answers, items, model=model).words["share"] for model in ("crowd", "vote"))
    assert ((crowd - truth) ** 2).mean() < most * ((vote - truth) ** 2).mean()


def test_one_answer_a_text_is_given_as_it_is():
    result = descant.aggregate(ANSWERS.filter(annotator="ann").drop("label"), ITEMS)
    assert (result.words["share"] == result.words["votes"]).all()
    assert result.spans["text"].to_list() == ["We won", "👍🏽", "嬉しい"]


def test_alpha_equals_an_independent_one():
    answers, items, _ = simulated_highlights(40, 3)
    answers = answers.filter((pl.col("annotator") % 5 > 0) | (pl.col("item") % 2 > 0))
    words = descant.aggregate(answers, items, model="vote").words
    counts = np.column_stack([words["votes"], words["answers"] - words["votes"]])
    result = descant.agreement(answers, items)
    assert result.alpha == pytest.approx(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal"))
    assert result.low < result.alpha < result.high


@pytest.mark.parametrize(
    ("start", "end", "message"),
    [
        (-1, 3, "row 9: a highlight starts before"),
        (5, 2, "ends before it starts"),
        (1, None, "both offsets"),
        (0.5, 2, "no character"),
    ],
)
def test_impossible_offsets_are_refused(start, end, message):
    more = pl.DataFrame([("b", "di", start, end, "joy")], ANSWERS.columns, orient="row")
    with pytest.raises(descant.InputError, match=message):
        descant.aggregate(pl.concat([ANSWERS, more], how="vertical_relaxed"), ITEMS)


def test_offsets_past_the_end_are_named_and_the_rest_is_kept():
    with pytest.warns(descant.DescantWarning, match="row 6: a highlight ends outside .* 2 of 6 answers"):
        result = descant.aggregate(ANSWERS, ITEMS.with_columns(pl.col("text").str.strip_suffix("い")))
    assert result.spans["text"].to_list() == ["We won", "嬉し"]
    with pytest.raises(descant.InputError, match="this item has none"):
        descant.aggregate(ANSWERS)


def test_a_clips_bounds_are_no_highlights():
    clips = pl.DataFrame({"item": list("aabb"), "annotator": list("xyxy"), "start": [0, 0, 5, 5], "end": [5, 5, 9, 9]})
    assert descant.read(clips.with_columns(label=pl.Series(["joy", "fear"] * 2))).task.kind.name == "single"


SPAN = {"start": 3, "end": 6}
EXPORTS = {
    "label-studio": [
        {
            "id": 1,
            "data": {"text": "We won"},
            "annotations": [
                {
                    "id": n,
                    "completed_by": n,
                    "result": [{"type": "labels", "from_name": "why", "value": value}] * (n < 3),
                }
                for n, value in enumerate([SPAN | {"text": "won", "labels": ["joy"]}] * 3, 1)
            ],
        }
    ],
    "prodigy": [
        {"text": "We won", "_input_hash": 1, "_task_hash": 2, "_view_id": "spans_manual", "answer": "accept"}
        | {"_session_id": f"s{n}"}
        | ({"spans": [SPAN | {"token_start": 1, "token_end": 1, "label": "joy"}]} if n < 2 else {})
        for n in range(3)
    ],
    "potato": [
        {"user_id": f"u{n}", "instance_id": "1", "displayed_text": "We won", "label_annotations": {}}
        | {"span_annotations": [SPAN | {"span": "won", "annotation": "joy"}] * (n < 2), "behavioral_data": {}}
        for n in range(3)
    ],
    "triples": [{"id": 1, "text": "We won", "user": n, "label": [[3, 6, "joy"]] * (n < 2)} for n in range(3)],
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_other_tools_spans(tmp_path, tool):
    (path := tmp_path / "export.json").write_text(json.dumps(EXPORTS[tool]))
    with warnings.catch_warnings(action="ignore"):
        words = descant.aggregate(path).words
    people = 2 if tool == "potato" else 3  # there, an item with nothing on it may never have been seen
    assert words["word", "label", "votes", "answers"].rows() == [("We", "joy", 0, people), ("won", "joy", 2, people)]


def test_a_platforms_free_text_is_read_when_it_is_named(tmp_path):
    result = [{"type": "textarea", "from_name": "why", "value": {"text": ['It says "won".']}}]
    export = [{"id": 1, "data": {"text": "We won"}, "annotations": [{"id": 1, "completed_by": 1, "result": result}]}]
    (path := tmp_path / "export.json").write_text(json.dumps(export))
    assert descant.aggregate(path, answer="why").texts["text"].to_list() == ['It says "won".']


def test_free_text_is_exported_and_never_labelled(tmp_path):
    said = ['It says "won".\nTwice, $1 \\ 👍🏽', None, "=1+1"]
    answers = pl.DataFrame({"item": ["a", "a", "b"], "annotator": ["ann", "bob", "ann"], "why": said})
    result = descant.aggregate(answers, format="text")
    assert result.texts.rows() == [("a", "ann", said[0]), ("b", "ann", said[2])]
    assert set(result.files()) == {"texts.csv", "annotators.csv", "run.json"}
    folder = descant.convert(answers, format="text").write(tmp_path)
    assert descant.aggregate(folder / "answers.csv").texts.equals(result.texts)
    for analyse in (descant.agreement, descant.evaluate, descant.lexicon):
        with pytest.raises(descant.InputError, match="free text"):
            analyse(answers, format="text")


def test_the_report_shades_the_text():
    report = descant.report(ANSWERS, ITEMS, model="vote")
    assert 'title="Joy: 100%; marked by 3 of 3">won</mark>, <mark' in report.html
    assert "There are 2 agreed spans, in 2 of 2 texts" in report.html
    assert {"words.csv", "spans.csv", "tables.md"} <= set(report.files())


def test_the_report_shows_free_text_only_when_asked():
    answers = pl.DataFrame({"item": [1, 2], "annotator": [1, 1], "why": ["I live in <Leeds>", "It rains"]})
    assert "Leeds" not in descant.report(answers, format="text").html
    assert "I live in &lt;Leeds&gt;" in descant.report(answers, format="text", free_text=True).html
