"""What each participant is owed, and what recording that would change."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from descant.core.errors import InputError, warn
from descant.io.participants import WITHDRAWN, Export
from descant.study.edits import check_questions
from descant.study.folder import Materials
from descant.study.panel import apply_export
from descant.study.payments import decisions
from descant.study.payments.attention import failed_checks
from descant.study.standing import Sitting
from descant.study.store import database, people
from descant.study.tables import with_dates

COLUMNS = {
    **dict.fromkeys(("participant", "submission", "decision", "reason"), pl.String),
    **dict.fromkeys(("top_up", "topped_up"), pl.Float64),
    "failed_checks": pl.Int64,
    "seconds": pl.Float64,
    "consent_version": pl.String,
    "consented_at": pl.Float64,
    "panel_status": pl.String,
    "for_review": pl.Boolean,
}


class Change(NamedTuple):
    was: Sitting
    now: Sitting


class Statement(NamedTuple):
    people: pl.DataFrame
    median_minutes: float | None
    changes: list[Change]

    @property
    def withdrawals(self) -> list[Change]:
        withdrawn = [was for was, now in self.changes if now.left_out == WITHDRAWN != was.left_out]
        return [Change(sitting, replace(sitting, left_out=WITHDRAWN)) for sitting in withdrawn]


def work_out(materials: Materials, export: Export | None, complete: bool, reinstate: Sequence[str]) -> Statement:
    with database.reading(materials.folder) as db:
        check_questions(db, materials)
        stored, failures = people.sittings(db), failed_checks(db, materials)
        erased = people.erased(db, export.listings if export else ())
    sittings, undecided = apply_export(stored, export, erased, complete) if export else (stored, {})
    sittings = reinstated(sittings, reinstate)

    rates, minutes = materials.settings.pay, decisions.median_minutes(sittings)
    if minutes is not None and (unset := [name for name in ("reward", "hourly_minimum") if not getattr(rates, name)]):
        warn(f"{materials.folder / 'study.toml'} gives no pay.{unset[0]}, so top-ups were not worked out.")
    verdicts = decisions.decide(sittings, undecided, failures, rates.minutes or minutes or 0)
    owed, rows, changes = decisions.shortfall(rates, minutes), [], []
    for was, now, decision in zip(stored, sittings, verdicts, strict=True):
        top_up = decisions.top_up(now, decision, owed)
        figures = {"top_up": top_up, "failed_checks": failures[now.number], "seconds": now.seconds}
        rows.append(vars(now) | row(now.id, now.paid_submission, decision) | figures)
        now = replace(now, paid=now.paid or decision.name == "approve", topped_up=round(now.topped_up + top_up, 2))
        changes += [Change(was, now)] * (was != now)
    if export:
        for name, decision in decisions.decide_absent(export, sittings, erased).items():
            listed = export.listings[name]
            rows.append(row(name, listed.submission, decision) | {"top_up": 0, "panel_status": listed.status})
    return Statement(with_dates(pl.from_dicts(rows, COLUMNS)), minutes, changes)


def row(participant: str, submission: str | None, decision: decisions.Decision) -> dict[str, Any]:
    return {"participant": participant, "submission": submission, "decision": decision.name} | decision._asdict()


def reinstated(sittings: Sequence[Sitting], names: Sequence[str]) -> list[Sitting]:
    for name in names:
        if not (own := [sitting for sitting in sittings if sitting.id == name]):
            raise InputError(f"The study has no participant {name!r} to reinstate. Check the id in people.csv.")
        if any(sitting.left_out == WITHDRAWN for sitting in own):
            raise InputError(f"{name!r} withdrew their consent, which cannot be undone.")
    return [replace(one, left_out=None, reinstated=True) if one.id in names else one for one in sittings]


@contextmanager
def storing(folder: Path, changes: Sequence[Change]) -> Iterator[None]:
    """Stores the changes, unless what runs inside fails, or someone's standing has changed since they were made."""
    if not changes:
        yield
        return
    with database.writing(folder) as db:
        stored = {sitting.number: account(sitting) for sitting in people.sittings(db)}
        for was, now in changes:
            # Their withdrawal may be stored already.
            expected = [was, replace(was, left_out=WITHDRAWN)] if now.left_out == WITHDRAWN else [was]
            if stored.get(was.number) not in [account(one) for one in expected]:
                raise InputError(
                    f"{was.id!r} has been paid, left out or erased since these lists were made. Make them again."
                )
            people.save_standing(db, was, now)
        yield


def account(sitting: Sitting) -> list[Any]:
    return [getattr(sitting, name) for name in ("paid", "topped_up", *people.STANDING)]
