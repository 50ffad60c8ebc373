"""Erases one person's data."""

from pathlib import Path

from descant.core.errors import InputError
from descant.study.standing import Sitting
from descant.study.store import admission, database, log, migration, people, work


def erase(folder: Path, participant: str) -> tuple[list[Sitting], int]:
    """Returns the sittings that were erased, and how many items they had responded to."""
    with database.writing(folder) as db:
        everyone = people.sittings(db)
        own = [sitting for sitting in everyone if sitting.id == participant]
        if not admission.remove(db, participant) and participant not in people.annotators(db):
            raise InputError(f"{folder} has no participant {participant!r}. Check the id; they may be erased already.")
        responses = sum(work.turns_done(db, sitting) for sitting in own)
        used_up = {sitting.paid_submission for sitting in own if sitting.payable} - {None}
        for other in everyone:
            if other.paid_submission in used_up and not other.paid:
                people.update(db, other, duplicate=True)
        people.erase(db, participant)
        log.add(db, "Erased a person.")
        # Before the commit, so that an interrupted erasure can be run again.
        migration.erase_from_copy(folder / migration.COPY, participant)
    database.overwrite_free_space(folder)
    return own, responses
