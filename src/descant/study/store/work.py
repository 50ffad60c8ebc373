"""The items as they are served, who was handed which, and what came of it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from descant.study.pool import ANSWERED, PASSED, WAITING
from descant.study.settings import Pay, Settings
from descant.study.standing import Sitting
from descant.study.store import migration
from descant.study.store.database import Database, Schema, frame, value

# The columns that give an item its meaning. A control's key is not among them: a wrong one may be mended.
SHOWN = {"item": pl.String, "document": pl.String, "line": pl.Int64} | dict.fromkeys(
    ("speaker", "text", "media", "options"), pl.String
)
ITEMS = SHOWN | {"control": pl.Boolean, "media_sha256": pl.String}
HANDED = {"sitting": pl.Int64, "item": pl.String, "turn": pl.Int32}
# One part of an answer, such as a tick or a rating. schema.sql says which fields each kind fills.
Mark = dict[str, Any]
MARKS = pl.List(
    pl.Struct(
        dict.fromkeys(("label", "item", "text"), pl.String) | {"value": pl.Float64, "start": pl.Int64, "end": pl.Int64}
    )
)


class Reply(NamedTuple):
    """What a person made of an item."""

    outcome: str
    responses: Mapping[str, Sequence[Mark]] = {}  # by question


class Assignment(NamedTuple):
    turn: int
    item: str
    page: int | None
    shown_at: float
    options: dict[str, list[str]]  # by question, in the order shown


def items(db: Database) -> pl.DataFrame:
    return frame(db, "SELECT * FROM items", ITEMS)


def replace_items(db: Database, table: pl.DataFrame) -> None:
    db.execute("DELETE FROM items")
    db.executemany(f"INSERT INTO items VALUES ({', '.join('?' * len(ITEMS))})", table.select(*ITEMS).iter_rows())


def handed_items(db: Database) -> pl.DataFrame:
    return frame(db, "SELECT DISTINCT item FROM assignments", {"item": pl.String})


def has_begun(db: Database) -> bool:
    return bool(value(db, "SELECT 1 FROM assignments"))


def has_answers(db: Database) -> bool:
    usable = "outcome = 'answered' AND NOT control AND left_out IS NULL"
    return bool(value(db, f"SELECT 1 FROM assignments JOIN sittings USING (sitting) WHERE {usable}"))


def batch_form(db: Database, batch: str) -> tuple[int, int] | None:
    """The length of the paid submissions dealt in this batch so far, and how many of their items are real."""
    dealt = "SELECT batch FROM sittings JOIN annotators USING (annotator) WHERE last_turn AND role = 'participant'"
    form: tuple[int, int] | None = db.execute(
        f"SELECT length, real_items FROM batches WHERE batch = ? AND batch IN ({dealt})", (batch,)
    ).fetchone()
    return form


def batch_length(db: Database, batch: str) -> int:
    return int(value(db, "SELECT length FROM batches WHERE batch = ?", batch))


def save_batch(db: Database, batch: str, length: int, real_items: int, reward: float, minutes: float) -> None:
    db.execute("REPLACE INTO batches VALUES (?, ?, ?, ?, ?)", (batch, length, real_items, reward, minutes))


def batch_rates(db: Database, settings: Settings) -> dict[str, Pay]:
    """What each batch pays: the present one as the settings say, and earlier ones as when they were served."""
    rows = db.execute("SELECT batch, coalesce(reward, 0), coalesce(minutes, 0) FROM batches")
    rates = {
        batch: settings.pay.model_copy(update={"reward": reward, "minutes": minutes}) for batch, reward, minutes in rows
    }
    return rates | {settings.budget.batch: settings.pay}


def assign(db: Database, sitting: Sitting, rows: Iterable[tuple[int, str, bool, bool]]) -> None:
    """Each row has the turn, the item, whether it is a control, and whether it is part of the even round."""
    db.executemany(
        "INSERT INTO assignments (annotator, sitting, turn, item, control, even_round) VALUES (?, ?, ?, ?, ?, ?)",
        [(sitting.annotator, sitting.number, *row) for row in rows],
    )


def assignments(db: Database, sitting: Sitting, turns: range) -> list[Assignment]:
    rows = db.execute(
        "SELECT turn, item, page, shown_at, options FROM assignments"
        " WHERE annotator = ? AND sitting = ? AND turn >= ? AND turn < ? ORDER BY turn",
        (sitting.annotator, sitting.number, turns.start, turns.stop),
    )
    return [Assignment(turn, item, page, at, json.loads(options or "{}")) for turn, item, page, at, options in rows]


def take_back_unshown(db: Database, sitting: Sitting) -> int:
    """Returns the sitting's new last turn. A control that was shown keeps the real item that follows it."""
    own, key = "FROM assignments WHERE annotator = ? AND sitting = ?", (sitting.annotator, sitting.number)
    shown = value(db, f"SELECT max(turn) {own} AND shown_at NOT NULL", *key) or sitting.first_turn
    last = int(value(db, f"SELECT min(turn) {own} AND turn >= ? AND NOT control", *key, shown) or shown)
    db.execute(f"DELETE {own} AND turn > ?", (*key, last))
    return last


def seen_items(db: Database, annotator: int) -> list[str]:
    return [
        item for (item,) in db.execute("SELECT item FROM assignments WHERE annotator = ? AND NOT control", [annotator])
    ]


def mark_shown(db: Database, sitting: Sitting, options: Mapping[int, Mapping[str, Sequence[str]]], at: float) -> None:
    """`options` has an entry for each turn on the page."""
    db.executemany(
        "UPDATE assignments SET page = ?, shown_at = ?, options = ? WHERE annotator = ? AND turn = ?",
        [(min(options), at, compact_json(shown), sitting.annotator, turn) for turn, shown in options.items()],
    )


def next_turn(db: Database, sitting: Sitting) -> int:
    """Items are answered in order."""
    query = "SELECT turn FROM assignments WHERE annotator = ? AND sitting = ? AND outcome NOT NULL ORDER BY turn DESC"
    return int(value(db, query, sitting.annotator, sitting.number) or sitting.first_turn - 1) + 1


def turns_done(db: Database, sitting: Sitting) -> int:
    return next_turn(db, sitting) - sitting.first_turn


def save_reply(db: Database, annotator: int, turn: int, reply: Reply, seconds: float | None = None) -> None:
    """A revision has no `seconds`, and keeps the first answer's."""
    query = "UPDATE assignments SET outcome = ?, seconds = coalesce(?, seconds) WHERE annotator = ? AND turn = ?"
    db.execute(query, (reply.outcome, seconds, annotator, turn))
    rows = [(annotator, turn, question, compact_json(marks)) for question, marks in reply.responses.items()]
    db.executemany("INSERT INTO responses VALUES (?, ?, ?, ?)", rows)


def saved_reply(db: Database, annotator: int, turn: int) -> Reply:
    where = "WHERE annotator = ? AND turn = ?"
    rows = db.execute(f"SELECT question, marks FROM responses {where}", (annotator, turn))
    responses = {question: json.loads(marks) for question, marks in rows}
    return Reply(value(db, f"SELECT outcome FROM assignments {where}", annotator, turn), responses)


def counted(db: Database, annotator: int, turns: range) -> list[tuple[str, int]]:
    """The work that items can count on, each with its state in the pool: done, or with someone who is still here."""
    state = f"CASE WHEN outcome IS NULL THEN {WAITING} WHEN outcome = 'answered' THEN {ANSWERED} ELSE {PASSED} END"
    return db.execute(
        f"SELECT item, {state} FROM assignments JOIN sittings USING (annotator, sitting)"
        " WHERE NOT control AND left_out IS NULL AND (outcome NOT NULL OR status = 'active')"
        " AND annotator = ? AND turn >= ? AND turn < ?",
        (annotator, turns.start, turns.stop),
    ).fetchall()


def items_per_working_person(db: Database) -> list[int]:
    """How many real items each person who is working has been handed in this sitting."""
    own = "annotator = sittings.annotator AND turn >= first_turn AND NOT control"
    working = "status = 'active' AND left_out IS NULL"
    return [
        n for (n,) in db.execute(f"SELECT (SELECT count(*) FROM assignments WHERE {own}) FROM sittings WHERE {working}")
    ]


def failed_media(db: Database) -> list[str]:
    return [item for (item,) in db.execute("SELECT item FROM assignments WHERE outcome = 'media failed'")]


def texts(db: Database, number: int, skip: int) -> list[tuple[str, str, str, str]]:
    """Free text, the latest first: the item, the question, what was written, and by whom."""
    return db.execute(
        "SELECT item, question, json_extract(marks, '$[0].text'), id FROM responses"
        " JOIN assignments USING (annotator, turn) JOIN sittings USING (annotator, sitting)"
        """ JOIN annotators USING (annotator) WHERE marks LIKE '[{"text":%' AND left_out IS NULL"""
        " ORDER BY shown_at DESC, annotator, turn, question LIMIT ? OFFSET ?",
        (number, skip),
    ).fetchall()


def responses(db: Database, question: str, *, only_controls: bool = False, even_round: bool = False) -> pl.DataFrame:
    """sitting, item, order, seconds, marks (as JSON) and, if asked for, even_round."""
    columns = HANDED | {"seconds": pl.Float64} | ({"even_round": pl.Boolean} if even_round else {})
    wanted = "question = ? AND control" if only_controls else "question = ?"
    if migration.is_overlay(db):
        return format1_responses(db, wanted, question, columns).rename({"turn": "order"})
    query = f"SELECT * FROM assignments CROSS JOIN responses USING (annotator, turn) WHERE {wanted}"
    return frame(db, query, columns | {"marks": pl.String}, question).rename({"turn": "order"})


def format1_responses(db: Database, wanted: str, question: str, columns: Schema) -> pl.DataFrame:
    """Converts each distinct answer once. Going through the overlay's views takes three times as long."""
    query = f"SELECT *, person AS sitting, 'labels' AS question FROM questions WHERE outcome = 'answered' AND {wanted}"
    stored = ["labels", "ratings"]
    table = frame(db, query, {**columns, **dict.fromkeys(stored, pl.String)}, question)
    distinct = table.select(stored).unique()
    marks = pl.Series([migration.format1_marks(*row) for row in distinct.iter_rows()], dtype=pl.String)
    return table.join(distinct.with_columns(marks=marks), stored, nulls_equal=True, maintain_order="left").drop(stored)


def passed_over(db: Database) -> pl.DataFrame:
    """The sitting and the outcome of each item that was left without an answer."""
    query = "SELECT * FROM assignments WHERE outcome <> 'answered'"
    return frame(db, query, {"sitting": pl.Int64, "outcome": pl.String})


def everything_shown(db: Database) -> pl.DataFrame:
    """A row for each response, and one without a question for each item that has none."""
    query = "SELECT * FROM assignments LEFT JOIN responses USING (annotator, turn) WHERE shown_at NOT NULL"
    columns = {"page": pl.Int32, "control": pl.Boolean, "even_round": pl.Boolean, "shown_at": pl.Float64}
    texts = dict.fromkeys(("options", "outcome", "question", "marks"), pl.String)
    return frame(db, query, HANDED | columns | {"seconds": pl.Float64} | texts).rename({"turn": "order"})


def compact_json(content: object) -> str:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"))
