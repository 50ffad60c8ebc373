"""Several questions through every analysis."""

import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import descant
from descant.api.grouping import annotator_groups
from descant.io.files import Loader
from descant.study.store import database, questionnaire

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")


@pytest.fixture(scope="module")
def crowd():
    return descant.simulate(40, 5, controls=8, spammers=0.2, seed=4)


@pytest.fixture(scope="module")
def answers(crowd):
    """Emotions, with controls; a choice about some of the items; and a rating."""
    emotion = crowd.answers.drop("seconds")
    real = emotion.filter(~pl.col("item").is_in(crowd.controls["item"].implode()))
    size = pl.col("labels").fill_null("").str.len_chars()
    tone = (
        real.sort("item")
        .head(120)
        .with_columns(labels=pl.when(size % 3 == 0).then(pl.lit("calm")).otherwise(pl.lit("tense")))
    )
    strength = real.with_columns(label=pl.lit("strength"), value=size % 4).drop("labels")
    tables = {"emotion": emotion, "tone": tone, "strength": strength}
    return pl.concat([t.with_columns(question=pl.lit(name)) for name, t in tables.items()], how="diagonal_relaxed")


@pytest.fixture(scope="module")
def result(answers, crowd):
    return descant.aggregate(answers, controls=crowd.controls)


def test_a_question_among_others_gets_what_it_gets_alone(result, answers, crowd):
    alone = descant.aggregate(answers.filter(question="emotion").drop("label", "value"), controls=crowd.controls)
    assert_frame_equal(result["emotion"].labels, alone.labels, abs_tol=1e-5)
    kept = result.annotators.filter(pl.col("verdict") != "dropped")["annotator"]
    assert 0 < len(kept) < len(result.annotators)
    tone = answers.filter(pl.col("annotator").is_in(kept.implode()), question="tone")["item", "annotator", "labels"]
    assert_frame_equal(result["tone"].labels.sort("item"), descant.aggregate(tone).labels.sort("item"), abs_tol=1e-5)


def test_one_table_joins_the_questions(result):
    joined = result.labels
    assert joined["item"].equals(result["emotion"].labels["item"])
    assert dict(joined["item", "tone.labels"].drop_nulls().rows()) == dict(
        result["tone"].labels["item", "labels"].rows()
    )
    assert joined["tone.labels"].null_count() > 0
    assert "strength.value_strength" in joined
    assert result.summary().count("rows read") == 1


def test_each_question_has_a_folder_and_people_stand_once(cli, answers, crowd):
    answers.write_csv("answers.csv")
    crowd.controls.write_csv("controls.csv")
    done = cli("aggregate", "answers.csv", "--controls", "controls.csv", "--model", "mv")
    assert "'strength': mv cannot model ratings, so crowd does" in done.stderr
    assert {path.parent.name for path in Path("out").rglob("labels.csv")} == {"out", "emotion", "tone", "strength"}
    assert list(Path("out").rglob("annotators.csv")) == [Path("out/annotators.csv")]
    run = json.loads(Path("out/run.json").read_text())
    assert [run["questions"][name]["model"] for name in ("emotion", "tone", "strength")] == ["mv", "mv", "crowd"]
    crowd.answers.write_csv("one.csv")
    cli("aggregate", "one.csv")
    assert list(Path("out").rglob("labels.csv")) == [Path("out/labels.csv")]


def test_a_question_that_screening_empties_is_left_out(answers, crowd, result):
    spammer = result.annotators.filter(verdict="dropped")["annotator"][0]
    fewer = answers.filter((pl.col("question") != "tone") | (pl.col("annotator") == spammer))
    with pytest.warns(descant.DescantWarning, match="'tone' is left out"):
        assert set(descant.aggregate(fewer, controls=crowd.controls)) == {"emotion", "strength"}


def test_the_one_question_that_is_left_heads_its_summary(answers, crowd):
    machine = crowd.truth.select("item", "labels", question=pl.lit("emotion"))
    with pytest.warns(descant.DescantWarning, match="left out"):
        summary = descant.score(answers, machine, controls=crowd.controls).summary()
    assert summary.startswith("emotion:\n")
    assert "scored against" in summary


def test_a_fault_in_the_options_stops_every_question(answers, crowd):
    with pytest.raises(descant.InputError, match="no start 'bogus'"):
        descant.aggregate(answers, controls=crowd.controls, model="ec", start="bogus")


def test_the_next_answer_goes_where_any_question_is_contested():
    def rows(question, contested):
        for item in range(30):
            for person in range(6):
                yield f"i{item}", f"w{person}", question, "ab"[(item + person * (item == contested)) % 2]

    both = pl.DataFrame(
        [*rows("first", 3), *rows("second", 8)], ["item", "annotator", "question", "labels"], orient="row"
    )
    table = descant.next_items(both).table
    assert set(table["item"].head(2)) == {"i3", "i8"}
    assert not table["done"].head(2).any()


def test_the_other_analyses_take_every_question(answers, crowd, result, tmp_path):
    given = {"answers": answers, "controls": crowd.controls}
    agreement = descant.agreement(**given, distance="jaccard")
    assert [agreement[name].distance for name in ("emotion", "strength")] == ["jaccard", "interval"]
    assert (agreement.write(tmp_path) / "tone" / "agreement.csv").exists()
    evaluation = descant.evaluate(**given, models="mv", sizes=2, groups=1)
    assert set(evaluation["strength"].scores["model"]) == {"crowd", "mean", "shrinkage"}
    assert set(descant.lexicon(**given)) == set(result)
    assert descant.compare_filters({"all": answers}, controls=crowd.controls).tasks["task"].n_unique() == 3
    used = sum(own["answers"]["used"] for own in result.run["questions"].values())
    assert len(descant.screen(**given).kept) == used


def test_the_report_has_every_question(answers, crowd, tmp_path):
    report = descant.report(answers, controls=crowd.controls)
    assert {"emotion", "tone", "strength"} < {section.title for section in report.sections}
    assert set(report.facts()["agreement"]["questions"]) == {"emotion", "tone", "strength"}
    assert {"report.html", "next.csv", "tone/labels.csv"} < report.files().keys()


def test_groups_that_nothing_names_are_refused(crowd):
    with pytest.raises(descant.InputError, match=r"no column of `items=`.*`annotators=`"):
        descant.report(crowd.answers, by="language")


def test_a_questionnaire_sorts_people_into_groups(tmp_path):
    folder = descant.design(["gift", "war"], "ekman").write(tmp_path)
    with (folder / "study.toml").open("a") as file:
        file.write(
            '\n[[questionnaire]]\nname = "language"\nprompt = "Yours?"\nkind = "single"\nlabels = ["en", "ja"]\n'
        )
    with database.writing(folder, create=True) as db:
        for number, marks in enumerate([[{"label": "ja"}], None], 1):
            db.execute("INSERT INTO annotators (annotator, id) VALUES (?, ?)", (number, f"p{number}"))
            db.execute("INSERT INTO sittings (annotator, status) VALUES (?, 'finished')", (number,))
            questionnaire.save(db, number, {"language": marks})
    sheet = annotator_groups({"answers": folder, "by": "Language"}, Loader())
    assert [sheet.get(name).to_list() for name in ("annotator", "language")] == [["p1"], ["ja"]]
    assert annotator_groups({"answers": folder, "by": "genre"}, Loader()) is None
