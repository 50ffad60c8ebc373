"""What people said about themselves."""

from collections.abc import Mapping, Sequence

from descant.study.store.database import Database
from descant.study.store.work import Mark, compact_json


def answered(db: Database, annotator: int) -> set[str]:
    return {name for (name,) in db.execute("SELECT question FROM questionnaire WHERE annotator = ?", (annotator,))}


def save(db: Database, annotator: int, answers: Mapping[str, Sequence[Mark] | None]) -> None:
    """None stands for "prefer not to say"."""
    rows = [(annotator, name, None if marks is None else compact_json(marks)) for name, marks in answers.items()]
    db.executemany("INSERT INTO questionnaire VALUES (?, ?, ?)", rows)


def said(db: Database) -> list[tuple[str, str, str]]:
    """Each person's id, a question and its marks as JSON, without those who withdrew or were left out."""
    return db.execute(
        "SELECT id, question, marks FROM questionnaire JOIN annotators USING (annotator)"
        " WHERE marks NOT NULL AND annotator IN (SELECT annotator FROM sittings WHERE left_out IS NULL)"
    ).fetchall()
