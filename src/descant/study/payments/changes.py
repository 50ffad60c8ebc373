"""Changes to people's standing and pay. They are worked out and shown first, and stored only later."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from descant.core.errors import InputError
from descant.io.participants import WITHDRAWN
from descant.study.standing import Sitting
from descant.study.store import people
from descant.study.store.database import Database


class Change(NamedTuple):
    was: Sitting
    now: Sitting


def changes_between(stored: Sequence[Sitting], updated: Sequence[Sitting]) -> list[Change]:
    return [Change(was, now) for was, now in zip(stored, updated, strict=True) if was != now]


def newly_left_out(changes: Sequence[Change]) -> dict[str, str]:
    """Each id, with the reason."""
    return {now.id: now.left_out for was, now in changes if now.left_out and now.left_out != was.left_out}


def let_back_in(changes: Sequence[Change]) -> list[str]:
    return [now.id for was, now in changes if was.left_out and not now.left_out]


def only_withdrawals(changes: Sequence[Change]) -> list[Change]:
    withdrawn = [was for was, now in changes if now.left_out == WITHDRAWN != was.left_out]
    return [Change(sitting, replace(sitting, left_out=WITHDRAWN)) for sitting in withdrawn]


def reinstated(sittings: Sequence[Sitting], names: Sequence[str]) -> list[Sitting]:
    for name in names:
        if not (own := [sitting for sitting in sittings if sitting.id == name]):
            raise InputError(f"The study has no participant {name!r} to reinstate. Check the id in people.csv.")
        if any(sitting.left_out == WITHDRAWN for sitting in own):
            raise InputError(f"{name!r} withdrew their consent, which cannot be undone.")
    return [replace(one, left_out=None, reinstated=True) if one.id in names else one for one in sittings]


def save_changes(db: Database, changes: Sequence[Change]) -> None:
    """Refuses if someone's standing has changed since they were worked out."""
    for was, now in changes:
        # Their withdrawal may be stored already.
        expected = [was, replace(was, left_out=WITHDRAWN)] if now.left_out == WITHDRAWN else [was]
        stored = people.sitting_numbered(db, was.number)
        if not stored or standing_and_pay(stored) not in map(standing_and_pay, expected):
            raise InputError(
                f"{was.id!r} has been paid, left out or erased since these lists were made. Make them again."
            )
        people.save_standing(db, was, now)


def standing_and_pay(sitting: Sitting) -> list[Any]:
    return [getattr(sitting, name) for name in ("paid", "topped_up", *people.STANDING)]
