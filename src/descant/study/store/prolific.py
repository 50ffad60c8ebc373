"""What a study remembers of its counterpart on Prolific, and the payments that went through the API."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from descant.study.standing import Sitting
from descant.study.store import people
from descant.study.store.database import Database, fact, set_fact


class Counterpart(NamedTuple):
    internal_name: str  # finds the draft again if Prolific's answer was lost
    key: str  # for the proof that a signed link was verified
    url: str = ""
    signed: bool = False
    study: str | None = None  # Prolific's id
    cap: int = 0  # the most places that the owner agreed to pay for
    synced_at: float = 0


class Payment(NamedTuple):
    sitting: int
    amount: float
    reference: str
    recorded_at: float


def counterpart(db: Database) -> Counterpart | None:
    stored = fact(db, "prolific")
    return Counterpart(**stored) if stored else None


def update_counterpart(db: Database, **fields: object) -> None:
    set_fact(db, "prolific", (fact(db, "prolific") or {}) | fields)


def unknown_to_prolific(db: Database) -> list[Sitting]:
    """Those who had come before the last sync, whom it did not list, and about whom the owner has not decided."""
    known = counterpart(db)
    undecided = "panel_status IS NULL AND left_out IS NULL AND NOT reinstated AND role = 'participant'"
    return people.select(db, f"id NOT NULL AND {undecided} AND consented_at < ?", known.synced_at if known else 0)


def payments(db: Database, kind: str, state: str) -> list[Payment]:
    query = "SELECT sitting, amount, reference, recorded_at FROM payments WHERE kind = ? AND state = ?"
    return [Payment(*row) for row in db.execute(query, (kind, state))]


def record_sending(db: Database, kind: str, reference: str, amounts: Iterable[tuple[int, float]]) -> None:
    db.executemany(
        "INSERT INTO payments (sitting, kind, amount, state, reference, recorded_at) VALUES (?, ?, ?, 'sending', ?, ?)",
        [(sitting, kind, amount, reference, time.time()) for sitting, amount in amounts],
    )


def mark_sent(db: Database, reference: str) -> None:
    db.execute("UPDATE payments SET state = 'sent' WHERE reference = ?", (reference,))


def cancel(db: Database, reference: str) -> None:
    db.execute("DELETE FROM payments WHERE reference = ? AND state = 'sending'", (reference,))
