"""What the store holds, as tables for the study's owner."""

import json
from pathlib import Path

import polars as pl

from descant.core.dataset import SEPARATOR
from descant.io.stored import ONLY_QUESTION
from descant.kinds import KINDS
from descant.study.settings import Settings, load_settings
from descant.study.store import database, people, questionnaire, review, work
from descant.study.store.database import Database

PEOPLE = {
    **dict.fromkeys(("annotator", "submission", "status", "left_out", "consent_version", "role", "batch"), pl.String),
    **dict.fromkeys(("consented_at", "finished_at", "topped_up"), pl.Float64),
    "approved": pl.Boolean,
    "questions_done": pl.Int64,
}


def with_dates(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns((pl.col("^.*_at$") * 1000).cast(pl.Int64).cast(pl.Datetime("ms", "UTC")))


def people_table(db: Database) -> pl.DataFrame:
    """A row for each sitting, in order of arrival."""
    rows = [
        vars(sitting)
        | {"annotator": sitting.id, "approved": bool(sitting.paid), "questions_done": work.turns_done(db, sitting)}
        for sitting in people.sittings(db)
    ]
    return with_dates(pl.from_dicts(rows, PEOPLE))


def questions_table(db: Database, settings: Settings) -> pl.DataFrame:
    """Every question shown, whatever came of it, except to people who were left out. `marks` is as stored."""
    ids = {sitting.number: sitting.id for sitting in people.sittings(db) if not sitting.left_out}
    table = work.everything_shown(db).filter(pl.col("sitting").is_in(list(ids)))
    names = [question.name for question in settings.questions]
    shown = pl.col("options").str.json_decode(pl.Struct(dict.fromkeys(names, pl.List(pl.String))))
    question = pl.col("question").fill_null(names[0])
    options = pl.coalesce(pl.when(question == name).then(shown.struct[name]) for name in names)

    marks = pl.col("marks").str.json_decode(work.MARKS)

    def joined(field: str) -> pl.Expr:
        cells = pl.element().struct[field].cast(pl.String)
        return marks.list.eval(cells.str.strip_suffix(".0") if field == "value" else cells).list.join(SEPARATOR)

    table = table.with_columns(
        pl.col("sitting").replace_strict(ids, return_dtype=pl.String),
        options=options.list.join(SEPARATOR),
        labels=joined("label"),
        ratings=joined("value"),
    )
    table = with_dates(table).rename({"sitting": "annotator"})
    return table.select(pl.exclude("marks", *["question"] * (len(names) == 1)), "marks")


def read_questionnaire(folder: Path) -> pl.DataFrame:
    """annotator, then a column for each question. A cell is empty for someone who preferred not to say."""
    columns = ["annotator", *(question.name for question in load_settings(folder).questionnaire)]
    rows: dict[str, dict[str, str]] = {}
    with database.reading(folder) as db:
        for annotator, question, stored in questionnaire.said(db):
            marks = json.loads(stored)
            is_one_rating = len(marks) == 1 and "value" in marks[0]
            cell = str(marks[0]["value"]) if is_one_rating else SEPARATOR.join(sorted(map(mark_as_text, marks)))
            rows.setdefault(annotator, {"annotator": annotator})[question] = cell
    return pl.DataFrame(list(rows.values()), dict.fromkeys(columns, pl.String))


def read_decisions(folder: Path) -> dict[str, pl.DataFrame]:
    """Adjudicators' decisions: item, decision, decided_by, reason and decided_at, by question."""
    with database.reading(folder) as db:
        table = with_dates(review.decision_table(db))
    questions, decisions = load_settings(folder).questions if len(table) else (), {}
    for question in questions:
        if len(own := table.filter(question=question.name)):
            nothing = "" if KINDS[question.kind].fewest_labels == 0 else question.neutral
            cells = [SEPARATOR.join(map(mark_as_text, json.loads(marks))) or nothing for marks in own["marks"]]
            name = question.name if len(questions) > 1 else ONLY_QUESTION
            decisions[name] = own.select("item", pl.Series("decision", cells), "decided_by", "reason", "decided_at")
    return decisions


def mark_as_text(mark: work.Mark) -> str:
    """A label as 'joy', a rating as 'joy:3', a highlight as '0-6:joy', and text as it is."""
    place = f"{mark['start']}-{mark['end']}" if "start" in mark else None
    return ":".join(str(part) for part in (place, *map(mark.get, ("label", "value", "text"))) if part is not None)
