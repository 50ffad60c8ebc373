"""Erases one person's data."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from descant.core.errors import InputError, warn
from descant.study import database


@dataclass(frozen=True)
class Erasure:
    participant: str
    responses: int
    place_reopened: bool

    def summary(self) -> str:
        place = "Their place is free." if self.place_reopened else "They had finished, so their place stays spent."
        return (
            f"Erased {self.participant} and their {self.responses:,} responses. {place}\n"
            "Backups, downloads and earlier results still hold their data: delete or remake those."
        )


def forget(study: str | PathLike[str], participant: str) -> Erasure:
    """Erase a participant's id, consent and answers from the study's database, also while it is served."""
    folder, participant = Path(study).expanduser(), participant.strip()
    with database.opened(folder, write=True) as db:
        person = db.execute("SELECT * FROM people WHERE id = ?", (participant,)).fetchone()
        if person is None:
            raise InputError(f"{folder} has no participant {participant!r}. Check the id; they may be erased already.")
        responses = database.value(db, "SELECT count(outcome) FROM questions WHERE person = ?", person["person"])
        db.execute("DELETE FROM people WHERE person = ?", (person["person"],))
        spent = person["approved"] or (person["status"] == "finished" and not person["left_out"])
        if spent:
            db.execute("INSERT INTO people (status, topped_up) VALUES ('finished', ?)", (person["topped_up"],))
        db.commit()
        # Old copies of rows linger in unused pages and in the write-ahead log.
        db.execute("VACUUM")
        if database.value(db, "PRAGMA wal_checkpoint(TRUNCATE)"):
            warn(f"Another program is reading the database. Traces stay in {database.NAME}-wal until all close it.")
    return Erasure(participant, responses, not spent)
