"""The database's people and questions, as tables for the study's owner."""

import sqlite3

import polars as pl

from descant.study import database
from descant.study.settings import Pay

PEOPLE = {
    **dict.fromkeys(("annotator", "submission", "status", "left_out", "consent_version"), pl.String),
    **dict.fromkeys(("consented_at", "finished_at", "topped_up"), pl.Float64),
    "approved": pl.Boolean,
    "questions_done": pl.Int64,
}
QUESTIONS = {
    **dict.fromkeys(("annotator", "item"), pl.String),
    **dict.fromkeys(("turn", "page"), pl.Int32),
    **dict.fromkeys(("control", "even_round"), pl.Boolean),
    **dict.fromkeys(("shown_at", "seconds"), pl.Float64),
    **dict.fromkeys(("options", "outcome", "labels", "ratings"), pl.String),
}


def with_dates(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns((pl.col("^.*_at$") * 1000).cast(pl.Int64).cast(pl.Datetime("ms", "UTC")))


def people_table(db: sqlite3.Connection) -> pl.DataFrame:
    """Everyone in order of arrival. An erased person's row has no annotator."""
    # Questions are answered in order, so the last turn answered is their number.
    done = "SELECT turn FROM questions WHERE person = people.person AND outcome IS NOT NULL ORDER BY turn DESC LIMIT 1"
    query = f"SELECT *, id AS annotator, coalesce(({done}), 0) AS questions_done FROM people ORDER BY person"
    return with_dates(database.frame(db, query, PEOPLE))


def questions_table(db: sqlite3.Connection) -> pl.DataFrame:
    """Every question shown, whatever came of it, except to people who were left out."""
    query = (
        "SELECT id AS annotator, questions.* FROM questions JOIN people USING (person)"
        " WHERE shown_at IS NOT NULL AND left_out IS NULL"
    )
    return with_dates(database.frame(db, query, QUESTIONS)).rename({"turn": "order"})


def spend(people: pl.DataFrame, pay: Pay) -> float:
    """Rewards earned, and top-ups recorded."""
    earned = people.filter((pl.col("status") == "finished") & pl.col("left_out").is_null() | pl.col("approved"))
    return pay.reward * len(earned) + float(people["topped_up"].sum())
