"""The database's people and questions, as tables for the study's owner."""

import hmac
import secrets
import sqlite3
from collections.abc import Iterable
from dataclasses import fields

import polars as pl

from descant.study import database
from descant.study.standing import Participant, Places, count_places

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


NOTED = [field.name for field in fields(Participant)][9:]


def participants(db: sqlite3.Connection) -> list[Participant]:
    notes = database.fact(db, "panel") or {}
    rows = db.execute(
        "SELECT id, submission, status, left_out, consent_version, consented_at, finished_at, approved, topped_up"
        " FROM people WHERE id IS NOT NULL ORDER BY person"
    )
    return [Participant(*row, **notes.get(row["id"], {})) for row in rows]


def save_standing(db: sqlite3.Connection, people: Iterable[Participant]) -> None:
    notes = database.fact(db, "panel") or {}
    for person in people:
        notes[person.id] = {name: getattr(person, name) for name in NOTED}
        db.execute(
            "UPDATE people SET left_out = ?, approved = ?, topped_up = ? WHERE id = ?",
            (person.left_out, person.paid, person.topped_up, person.id),
        )
    database.set_fact(db, "panel", notes)


def places(db: sqlite3.Connection, total: int) -> Places:
    groups = db.execute("SELECT status, left_out IS NOT NULL, approved, count(*) FROM people GROUP BY 1, 2, 3")
    return count_places(total, {tuple(group): number for *group, number in groups})


def keyed_hash(db: sqlite3.Connection, participant: str) -> str | None:
    key = database.fact(db, "erasure key")
    return hmac.new(key.encode(), participant.encode(), "sha256").hexdigest() if key else None


def erased(db: sqlite3.Connection, ids: Iterable[str]) -> dict[str, bool]:
    """Which of these ids were erased after finishing or being paid, each with whether it was paid."""
    paid = dict(db.execute("SELECT browser, approved FROM people WHERE id IS NULL AND browser NOT NULL").fetchall())
    return {name: bool(paid[digest]) for name in ids if paid and (digest := keyed_hash(db, name)) in paid}


def erase(db: sqlite3.Connection, person: Participant) -> None:
    """Of someone who finished or was paid there stay a keyed hash, in place of their cookie's, and the sums paid."""
    db.execute("DELETE FROM people WHERE id = ?", (person.id,))
    notes = database.fact(db, "panel") or {}
    database.set_fact(db, "panel", {name: note for name, note in notes.items() if name != person.id})
    if person.paid or person.status == "finished":
        database.set_fact(db, "erasure key", database.fact(db, "erasure key") or secrets.token_hex(32))
        db.execute(
            "INSERT INTO people (browser, status, approved, topped_up) VALUES (?, ?, ?, ?)",
            (keyed_hash(db, person.id), "finished" if person.standing else "abandoned", person.paid, person.topped_up),
        )
