"""Second thoughts on answers: people's own revisions and flags, and adjudicators' decisions."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from descant.study.store.database import Database, frame, value
from descant.study.store.work import Mark, Reply, compact_json, save_reply, saved_reply

LATEST_DECISIONS = (
    "SELECT * FROM decisions WHERE decision IN (SELECT max(decision) FROM decisions GROUP BY item, question)"
    " AND marks NOT NULL"
)
# Answers and notes of people who have withdrawn or were left out are not shown.
TAKING_PART = "NOT EXISTS (SELECT 1 FROM sittings WHERE annotator = annotators.annotator AND left_out NOT NULL)"
FLAGS = f"flags JOIN annotators USING (annotator) WHERE {TAKING_PART}"


class Answered(NamedTuple):
    turn: int
    page: int
    item: str
    options: dict[str, list[str]]
    revisions: int


class Decision(NamedTuple):
    question: str
    marks: list[Mark]
    by: str | None  # None for the owner
    reason: str


def answered(db: Database, annotator: int, most: int, skip: int) -> list[Answered]:
    """The latest first."""
    revised = "SELECT count(*) FROM revisions WHERE annotator = assignments.annotator AND turn = assignments.turn"
    rows = db.execute(
        f"SELECT turn, page, item, options, ({revised}) FROM assignments WHERE annotator = ? AND outcome NOT NULL"
        " ORDER BY turn DESC LIMIT ? OFFSET ?",
        (annotator, most, skip),
    )
    return [Answered(turn, page, item, json.loads(options), times) for turn, page, item, options, times in rows]


def revise(db: Database, annotator: int, turn: int, reply: Reply, at: float) -> None:
    key, was = (annotator, turn), saved_reply(db, annotator, turn)
    db.execute("INSERT INTO revisions VALUES (?, ?, ?, ?, ?)", (*key, at, was.outcome, compact_json(was.responses)))
    db.execute("DELETE FROM responses WHERE annotator = ? AND turn = ?", key)
    save_reply(db, annotator, turn, reply)


def note(db: Database, annotator: int, item: str) -> str:
    return value(db, "SELECT note FROM flags WHERE annotator = ? AND item = ?", annotator, item) or ""


def set_note(db: Database, annotator: int, item: str, text: str, at: float) -> None:
    """An empty note takes the flag away."""
    if not text:
        db.execute("DELETE FROM flags WHERE annotator = ? AND item = ?", (annotator, item))
    elif text != note(db, annotator, item):
        db.execute("REPLACE INTO flags VALUES (?, ?, ?, ?)", (annotator, item, text, at))


def flagged_items(db: Database) -> dict[str, float]:
    """Each with the time of its latest flag, the earliest first."""
    return dict(db.execute(f"SELECT item, max(flagged_at) FROM {FLAGS} GROUP BY item ORDER BY 2, 1"))


def notes_on(db: Database, item: str) -> list[tuple[str, str]]:
    return db.execute(f"SELECT id, note FROM {FLAGS} AND item = ? ORDER BY id", [item]).fetchall()


def replies_to(db: Database, item: str) -> list[tuple[str, int, Reply]]:
    """Each person's id, their turn, and their reply."""
    rows = db.execute(
        "SELECT id, annotator, turn FROM annotators CROSS JOIN assignments USING (annotator) JOIN sittings USING"
        " (annotator, sitting) WHERE item = ? AND NOT control AND outcome NOT NULL AND left_out IS NULL ORDER BY id",
        [item],
    )
    return [(name, turn, saved_reply(db, annotator, turn)) for name, annotator, turn in rows.fetchall()]


def own_items(db: Database, annotator: int) -> dict[str, bool]:
    """The items that a person was handed, each with whether they have answered it."""
    return dict(db.execute("SELECT item, outcome NOT NULL FROM assignments WHERE annotator = ?", [annotator]))


def decided_items(db: Database) -> dict[str, float]:
    """Each with the time of its decision, the latest first."""
    query = f"SELECT item, max(decided_at) FROM ({LATEST_DECISIONS}) GROUP BY item ORDER BY max(decision) DESC"
    return dict(db.execute(query))


def decisions_on(db: Database, item: str) -> list[Decision]:
    rows = db.execute(
        "SELECT question, marks, id, reason, max(decision) FROM decisions LEFT JOIN annotators USING (annotator)"
        " WHERE item = ? GROUP BY question",
        [item],
    )
    return [Decision(question, json.loads(marks), by, why) for question, marks, by, why, _ in rows if marks is not None]


def save_decision(
    db: Database, item: str, responses: Mapping[str, Sequence[Mark]], annotator: int | None, reason: str, at: float
) -> None:
    """Replaces the item's decision, and keeps the earlier one as history. No responses take it back."""
    taken_back = dict.fromkeys(earlier.question for earlier in decisions_on(db, item))
    marks = taken_back | {question: compact_json(marks) for question, marks in responses.items()}
    db.executemany(
        "INSERT INTO decisions (item, question, marks, annotator, reason, decided_at) VALUES (?, ?, ?, ?, ?, ?)",
        [(item, question, given, annotator, reason, at) for question, given in marks.items()],
    )


def decision_table(db: Database, history: bool = False) -> pl.DataFrame:
    source = "SELECT * FROM decisions" if history else LATEST_DECISIONS
    query = (
        f"SELECT *, coalesce(id, '(owner)') AS decided_by FROM ({source})"
        " LEFT JOIN annotators USING (annotator) ORDER BY decision"
    )
    texts = dict.fromkeys(("item", "question", "marks", "decided_by", "reason"), pl.String)
    return frame(db, query, texts | {"decided_at": pl.Float64})


def revision_table(db: Database) -> pl.DataFrame:
    query = (
        "SELECT id AS annotator, item, revisions.outcome, responses, replaced_at FROM revisions"
        f" JOIN annotators USING (annotator) JOIN assignments USING (annotator, turn) WHERE {TAKING_PART}"
    )
    texts = dict.fromkeys(("annotator", "item", "outcome", "responses"), pl.String)
    return frame(db, query, texts | {"replaced_at": pl.Float64})


def flag_table(db: Database) -> pl.DataFrame:
    query = f"SELECT id AS annotator, item, note, flagged_at FROM {FLAGS}"
    return frame(db, query, dict.fromkeys(("annotator", "item", "note"), pl.String) | {"flagged_at": pl.Float64})
