"""Erases one person's data."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from descant.core.errors import InputError, warn
from descant.study import database, records


@dataclass(frozen=True)
class Erasure:
    participant: str
    responses: int
    place_reopened: bool
    hash_kept: bool
    unpaid: bool

    def summary(self) -> str:
        place = "Their place is free." if self.place_reopened else "Their place stays spent."
        lines = [f"Erased {self.participant} and their {self.responses:,} responses. {place}"]
        if self.unpaid:
            lines.append("They had finished, and are not recorded as paid. If they are owed, pay them on the panel.")
        if self.hash_kept:
            lines.append("A keyed hash of their id and the sums paid are kept, so that they cannot be paid twice.")
        return "\n".join(
            [*lines, "Backups, downloads and earlier results still hold their data: delete or remake those."]
        )


def forget(study: str | PathLike[str], participant: str) -> Erasure:
    """Erase a participant's id, consent and answers from the study's database, also while it is served."""
    folder, participant = Path(study).expanduser(), participant.strip()
    with database.opened(folder, write=True) as db:
        people = {person.id: person for person in records.participants(db)}
        if (person := people.pop(participant, None)) is None:
            raise InputError(f"{folder} has no participant {participant!r}. Check the id; they may be erased already.")
        query = "SELECT count(outcome) FROM questions JOIN people USING (person) WHERE id = ?"
        responses = database.value(db, query, participant)
        records.erase(db, person)
        payable = person.paid or person.status == "finished"
        if payable and person.paid_submission:
            sharing = [other for other in people.values() if other.paid_submission == person.paid_submission]
            records.save_standing(db, [replace(other, duplicate=True) for other in sharing if not other.paid])
        db.commit()
        # Old copies of rows linger in unused pages and in the write-ahead log.
        db.execute("VACUUM")
        if database.value(db, "PRAGMA wal_checkpoint(TRUNCATE)"):
            warn(f"Another program is reading the database. Traces stay in {database.NAME}-wal until all close it.")
    reopened = person.standing in (None, "working") and not person.paid
    return Erasure(participant, responses, reopened, payable, person.standing == "finished" and not person.paid)
