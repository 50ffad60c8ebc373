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
    study: str = ""  # Prolific's id, once it has the draft
    cap: int = 0  # the most places that the owner agreed to pay for
    synced_at: float = 0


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


def approved_since(db: Database, moment: float) -> set[int]:
    query = "SELECT sitting FROM payments WHERE kind = 'approval' AND state = 'sent' AND recorded_at > ?"
    return {sitting for (sitting,) in db.execute(query, [moment])}


def top_ups_in_doubt(db: Database) -> dict[str, list[Sitting]]:
    """The payees of each bonus payment that was sent without an answer."""
    references = db.execute("SELECT DISTINCT reference FROM payments WHERE kind = 'top-up' AND state = 'sending'")
    payees = "sitting IN (SELECT sitting FROM payments WHERE reference = ?)"
    return {reference: people.select(db, payees, reference) for (reference,) in references}


def record_sending(db: Database, kind: str, reference: str, amounts: Iterable[tuple[int, float]]) -> None:
    db.executemany(
        "INSERT INTO payments (sitting, kind, amount, state, reference, recorded_at) VALUES (?, ?, ?, 'sending', ?, ?)",
        [(sitting, kind, amount, reference, time.time()) for sitting, amount in amounts],
    )


def mark_sent(db: Database, reference: str) -> None:
    db.execute("UPDATE payments SET state = 'sent' WHERE reference = ?", (reference,))


def cancel(db: Database, reference: str) -> None:
    db.execute("DELETE FROM payments WHERE reference = ? AND state = 'sending'", (reference,))
