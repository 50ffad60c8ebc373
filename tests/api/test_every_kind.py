"""Each analysis on each kind of answer gives a result or an InputError."""

import json
import pickle

import polars as pl
import pytest

import descant
from descant import DescantWarning, InputError

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")

ITEMS = pl.DataFrame({"item": range(12), "text": [f"some term {n}" for n in range(12)], "genre": ["x", "y"] * 6})
LABELS = ["joy", "fear", "anger"]
ANSWERS = {
    "single": lambda item, person: {"labels": LABELS[(item + (person > item % 4)) % 3]},
    "multi": lambda item, person: {"labels": "|".join(LABELS[item % 3 :][: person + 1])},
    "ratings": lambda item, person: {"label": "joy", "value": item % 4 + person % 2},
    "bipolar": lambda item, person: {"label": "valence", "value": item % 5 - 3 + person},
    "highlight": lambda item, person: {"labels": json.dumps([{"start": 0, "end": 4 + 5 * (item % 3 < person)}])},
    "text": lambda item, person: {"labels": f'[{{"text":"because of {item} and {person}"}}]'},
}
STUDIES = [*ANSWERS, "highlight text", "text highlight single bipolar"]


def table(kinds, people=3):
    rows = [
        {"item": item, "annotator": f"p{person}", "question": kind} | ANSWERS[kind](item, person)
        for kind in kinds.split()
        for item in ITEMS["item"]
        for person in range(people)
    ]
    answers = pl.from_dicts(rows, infer_schema_length=None)
    return answers if " " in kinds else answers.drop("question")


@pytest.mark.parametrize("kinds", STUDIES)
@pytest.mark.parametrize("name", ["aggregate", "next_items", "agreement", "lexicon", "compare_filters", "score"])
def test_there_is_a_result_unless_labels_are_needed_and_lacking(name, kinds, tmp_path):
    machines = {"machines": table(kinds, people=1)} if name in ("aggregate", "next_items", "score") else {}
    lacking = (
        {"text"} if name == "agreement" else set() if name in ("aggregate", "next_items") else {"text", "highlight"}
    )
    if set(kinds.split()) <= lacking:
        with pytest.raises(InputError, match="These answers are"):
            getattr(descant, name)(table(kinds), items=ITEMS, **machines)
    else:
        result = pickle.loads(pickle.dumps(getattr(descant, name)(table(kinds), items=ITEMS, **machines)))
        assert result.summary() and json.dumps(result.facts(), allow_nan=False)
        assert list(result.write(tmp_path).rglob("*.csv"))


@pytest.mark.parametrize("kind", ["highlight", "text"])
def test_marks_are_read_in_memory_when_streaming_is_asked_for(kind, tmp_path):
    table(kind).write_csv(file := tmp_path / "answers.csv")
    with pytest.warns(DescantWarning, match="`stream=` changes nothing"):
        assert descant.aggregate(file, ITEMS, stream=True).labels.equals(descant.aggregate(file, ITEMS).labels)


@pytest.mark.parametrize("kind", ["highlight", "text"])
def test_marks_are_screened_on_speed(kind):
    answers = table(kind, people=5).with_columns(seconds=pl.when(annotator="p0").then(0.1).otherwise(20))
    assert descant.screen(answers, items=ITEMS).annotators.filter(verdict="dropped")["annotator"].to_list() == ["p0"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"by": "genre"}, "`by=` changes nothing"), ({"machines": table("highlight")}, "no machine")],
)
def test_an_option_that_highlights_leave_unused_is_mentioned(options, message):
    with pytest.warns(DescantWarning, match=message):
        descant.aggregate(table("highlight"), ITEMS, **options)


def test_a_lexicon_of_a_bipolar_scale_holds_the_ratings():
    result = descant.lexicon(table("bipolar"), ITEMS)
    assert result.aggregation.model == "crowd"
    assert result.word_level["value"].to_list() == pytest.approx(result.vectors["value_valence"].to_list(), abs=1e-3)


def test_a_release_cannot_count_people_by_a_column_that_it_was_not_given():
    with pytest.raises(InputError, match="`annotators=`"):
        descant.release(table("single"), ITEMS, by="gender")


def test_a_folder_that_cannot_be_written_is_named_by_its_keyword(tmp_path):
    (file := tmp_path / "taken").touch()
    with pytest.raises(InputError, match="Choose another `out=`"):
        descant.aggregate(table("single")).write(file)


@pytest.mark.parametrize("kinds", ["single bipolar", "text highlight single"])
def test_controls_whose_rows_name_no_question_still_screen(kinds):
    controls = pl.DataFrame({"item": range(100, 108), "labels": "blue"})
    given = [
        {"item": item, "annotator": f"p{person}", "labels": "blue" if person else ("red", "green", "pink")[item % 3]}
        for item in controls["item"]
        for person in range(4)
    ]
    answers = pl.concat([table(kinds, people=4), pl.DataFrame(given)], how="diagonal_relaxed")
    verdicts = descant.screen(answers, controls, items=ITEMS).annotators["verdict"]
    assert verdicts.to_list() == ["dropped", "kept", "kept", "kept"]


def test_a_report_takes_machines_that_name_further_items():
    machines = table("single", people=1).with_columns(pl.col("item") + 3)
    result = descant.report(table("single"), ITEMS, machines=machines)
    assert result.sections and result.cards
    assert sorted(result.ranking.table["item"]) == list(range(15))


def test_a_dimension_with_one_comparison_does_not_stop_the_others():
    rows = [("valence", n % 5, (n + 1) % 5, n % 5) for n in range(20)] + [("arousal", 0, 1, 0)]
    pairs = pl.DataFrame(rows, ["question", "left", "right", "winner"], orient="row")
    with pytest.warns(DescantWarning, match="'arousal' is left out"):
        assert descant.agreement(pairs).names == ["valence"]
