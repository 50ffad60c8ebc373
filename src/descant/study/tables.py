"""What the store holds, as tables for the study's owner."""

import polars as pl

from descant.core.dataset import SEPARATOR
from descant.study.settings import Settings
from descant.study.store import people, work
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
        | {"annotator": sitting.id, "approved": bool(sitting.paid)}
        | {"questions_done": work.next_turn(db, sitting) - sitting.first_turn}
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
