"""Erases one person's data."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from descant.core.errors import InputError
from descant.io.result import Result
from descant.io.writing import FileContent
from descant.study.store import admission, database, log, migration, people, work


@dataclass(frozen=True, repr=False)
class Erasure(Result):
    figures = ("participant", "responses", "place_reopened")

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
        lines.append("Backups, downloads and earlier results still hold their data: delete or remake those.")
        return "\n".join(lines)

    def facts(self) -> dict[str, Any]:
        return asdict(self)

    def files(self) -> dict[str, FileContent]:
        return {"erasure.json": self.facts()}


def foresee_erasure(db: database.Database, participant: str) -> Erasure:
    if participant not in people.annotators(db) and not admission.is_listed(db, participant):
        raise InputError(f"The study has no participant {participant!r}. Check the id; they may be erased already.")
    own = people.sittings_of(db, participant)
    return Erasure(
        participant,
        responses=sum(work.turns_done(db, sitting) for sitting in own),
        place_reopened=not any(one.paid or one.standing == "finished" for one in own),
        hash_kept=any(one.payable for one in own),
        unpaid=any(one.standing == "finished" and not one.paid for one in own),
    )


def erase(folder: Path, participant: str) -> Erasure:
    with database.writing(folder) as db:
        erasure = foresee_erasure(db, participant)
        used_up = {one.paid_submission for one in people.sittings_of(db, participant) if one.payable} - {None}
        for other in people.sittings(db):
            if other.paid_submission in used_up and not other.paid:
                people.update(db, other, duplicate=True)
        admission.remove(db, participant)
        people.erase(db, participant)
        log.add(db, "Erased a person.")
        # Before the commit, so that an interrupted erasure can be run again.
        migration.erase_from_copy(folder / migration.COPY, participant)
    database.overwrite_free_space(folder)
    return erasure
