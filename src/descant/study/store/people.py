"""Annotators, their sittings and their payments."""

import hmac
import json
import secrets
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

import polars as pl

from descant.io.participants import WITHDRAWN
from descant.study.standing import Places, Sitting, standing
from descant.study.store import admission
from descant.study.store.database import Database, fact, frame, lasting_fact, value

PAID = "EXISTS (SELECT 1 FROM payments WHERE sitting = sittings.sitting AND kind = 'approval')"
TOPPED_UP = "(SELECT round(total(amount), 2) FROM payments WHERE sitting = sittings.sitting AND kind = 'top-up')"
COLUMNS = [{"number": "sitting", "paid": PAID, "topped_up": TOPPED_UP}.get(f.name, f.name) for f in fields(Sitting)]
SITTINGS = f"SELECT {', '.join(COLUMNS)} FROM sittings JOIN annotators USING (annotator)"
# What `pay` may change, besides the payments.
STANDING = ("left_out", "reinstated", "duplicate", "panel_status", "panel_submission", "panel_seconds", "panel_date")


def select(db: Database, condition: str, *parameters: Any, order: str = "sitting", most: int = -1) -> list[Sitting]:
    rows = db.execute(f"{SITTINGS} WHERE {condition} ORDER BY {order} LIMIT {most}", parameters)
    return [Sitting(*row) for row in rows]


def sittings(db: Database) -> list[Sitting]:
    """In order of arrival, without those of erased people."""
    return select(db, "id NOT NULL")


def roster(db: Database) -> pl.DataFrame:
    """Each sitting's number, its annotator's id, and why it is left out, if it is."""
    query = (
        "SELECT sitting, id AS annotator, left_out FROM sittings JOIN annotators USING (annotator) WHERE id NOT NULL"
    )
    return frame(db, query, {"sitting": pl.Int64, "annotator": pl.String, "left_out": pl.String})


def submissions(db: Database) -> list[Sitting]:
    """The sittings of those who came from a panel."""
    return select(db, "id NOT NULL AND role = 'participant'")


def sittings_of(db: Database, participant: str) -> list[Sitting]:
    return select(db, "id = ?", participant)


def sitting_numbered(db: Database, number: int) -> Sitting | None:
    return next(iter(select(db, "sitting = ?", number)), None)


def idle(db: Database, since: float) -> list[Sitting]:
    return select(db, "status = 'active' AND active_at < ?", since)


def latest(db: Database, first: Sequence[str], number: int) -> list[Sitting]:
    """The latest sittings, beginning with those of the people in `first`."""
    order = "id IN (SELECT value FROM json_each(?)) DESC, sitting DESC"
    return select(db, "id NOT NULL", json.dumps(first), order=order, most=number)


def count(db: Database) -> int:
    return int(value(db, "SELECT count(id) FROM sittings JOIN annotators USING (annotator)"))


def annotators(db: Database) -> dict[str, int]:
    return dict(db.execute("SELECT id, annotator FROM annotators WHERE id NOT NULL"))


def places(db: Database, total: int, batch: str | None = None) -> Places:
    groups = db.execute(
        f"SELECT status, left_out NOT NULL, {PAID}, count(*) FROM sittings JOIN annotators USING (annotator)"
        " WHERE role = 'participant' AND batch = coalesce(?, batch) GROUP BY 1, 2, 3",
        (batch,),
    )
    held: Counter[str | None] = Counter()
    for *group, number in groups:
        held[standing(*group)] += number
    state, invited_only = admission.state(db), admission.invited_only(db)
    return Places(total, held["finished"], held["working"], held["paid"], state, invited_only)


def topped_up(db: Database) -> float:
    return float(value(db, "SELECT total(amount) FROM payments WHERE kind = 'top-up'"))


def add_consent(db: Database, version: str, text: str) -> None:
    db.execute("INSERT OR IGNORE INTO consents VALUES (?, ?)", (version, text))


def begin_sitting(db: Database, participant: str, **columns: Any) -> None:
    db.execute("INSERT INTO annotators (id) SELECT ?1 EXCEPT SELECT id FROM annotators WHERE id = ?1", [participant])
    annotator = value(db, "SELECT annotator FROM annotators WHERE id = ?", participant)
    first_turn = value(db, "SELECT coalesce(max(last_turn), 0) + 1 FROM sittings WHERE annotator = ?", annotator)
    columns |= {"annotator": annotator, "status": "active", "first_turn": first_turn}
    db.execute(f"INSERT INTO sittings ({', '.join(columns)}) VALUES (:{', :'.join(columns)})", columns)


def cancel_sitting(db: Database, sitting: Sitting) -> None:
    """As if it had never begun."""
    db.execute("DELETE FROM sittings WHERE sitting = ?", (sitting.number,))
    if not sitting.invited and not sittings_of(db, sitting.id):
        db.execute("DELETE FROM annotators WHERE annotator = ?", (sitting.annotator,))


def update(db: Database, sitting: Sitting, **columns: Any) -> None:
    """A withdrawal of consent covers all of a person's sittings."""
    changes = ", ".join(f"{name} = ?" for name in columns)
    db.execute(f"UPDATE sittings SET {changes} WHERE sitting = ?", (*columns.values(), sitting.number))
    if columns.get("left_out") == WITHDRAWN:
        db.execute("UPDATE sittings SET left_out = ? WHERE annotator = ?", (WITHDRAWN, sitting.annotator))


def save_standing(db: Database, was: Sitting, now: Sitting) -> None:
    """Stores what changed, and enters what was paid in between."""
    if changed := {name: getattr(now, name) for name in STANDING if getattr(now, name) != getattr(was, name)}:
        update(db, now, **changed)
    if now.paid and not was.paid:
        add_payment(db, now.number, "approval", 0, time.time())
    if now.topped_up > was.topped_up:
        add_payment(db, now.number, "top-up", round(now.topped_up - was.topped_up, 2), time.time())


def add_payment(db: Database, sitting: int | None, kind: str, amount: float, at: float | None) -> None:
    db.execute(
        "INSERT INTO payments (sitting, kind, amount, recorded_at) VALUES (?, ?, ?, ?)", (sitting, kind, amount, at)
    )


def keyed_hash(key: str, participant: str) -> str:
    return hmac.new(key.encode(), participant.encode(), "sha256").hexdigest()


def erased(db: Database, ids: Iterable[str]) -> dict[str, bool]:
    """Which of these ids were erased after finishing or being paid, each with whether all of it was paid."""
    if not (key := fact(db, "erasure key")):
        return {}
    query = f"SELECT min({PAID}) FROM sittings JOIN annotators USING (annotator) WHERE erased_hash = ?"
    return {name: bool(paid) for name in ids if (paid := value(db, query, keyed_hash(key, name))) is not None}


def erase(db: Database, participant: str) -> None:
    """Of someone who finished or was paid, there stay a keyed hash of their id and the sums paid."""
    payable = [sitting for sitting in sittings_of(db, participant) if sitting.payable]
    db.execute("DELETE FROM annotators WHERE id = ?", (participant,))
    if not payable:
        return
    key = lasting_fact(db, "erasure key", secrets.token_hex(32))
    annotator = db.execute("INSERT INTO annotators (erased_hash) VALUES (?)", [keyed_hash(key, participant)]).lastrowid
    for sitting in payable:
        status = "finished" if sitting.standing else "abandoned"
        number = db.execute(
            "INSERT INTO sittings (annotator, status, batch) VALUES (?, ?, ?)", (annotator, status, sitting.batch)
        ).lastrowid
        if sitting.paid:
            add_payment(db, number, "approval", 0, None)
        if sitting.topped_up:
            add_payment(db, number, "top-up", sitting.topped_up, None)
