"""What each participant is owed, and what recording that would change."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from descant.core.errors import InputError, warn
from descant.io.participants import WITHDRAWN, Export
from descant.study.consistency import check_questions
from descant.study.folder import Materials
from descant.study.panel import apply_export
from descant.study.payments import decisions
from descant.study.payments.attention import failed_checks
from descant.study.standing import Sitting
from descant.study.store import database, log, people, work
from descant.study.tables import with_dates

COLUMNS = {
    **dict.fromkeys(("participant", "submission", "decision", "reason"), pl.String),
    **dict.fromkeys(("top_up", "topped_up"), pl.Float64),
    "failed_checks": pl.Int64,
    "seconds": pl.Float64,
    "consent_version": pl.String,
    "consented_at": pl.Float64,
    "panel_status": pl.String,
    "batch": pl.String,
    "for_review": pl.Boolean,
}


class Change(NamedTuple):
    was: Sitting
    now: Sitting

    @property
    def leaves_out(self) -> bool:
        return self.now.left_out not in (None, self.was.left_out)

    @property
    def lets_back_in(self) -> bool:
        return bool(self.was.left_out) and not self.now.left_out


class Statement(NamedTuple):
    people: pl.DataFrame
    median_minutes: float | None  # of the latest batch
    changes: list[Change]

    @property
    def withdrawals(self) -> list[Change]:
        withdrawn = [was for was, now in self.changes if now.left_out == WITHDRAWN != was.left_out]
        return [Change(sitting, replace(sitting, left_out=WITHDRAWN)) for sitting in withdrawn]


def work_out(materials: Materials, export: Export | None, complete: bool, reinstate: Sequence[str]) -> Statement:
    with database.reading(materials.folder) as db:
        check_questions(db, materials)
        stored, failures = people.submissions(db), failed_checks(db, materials)
        rates = work.batch_rates(db, materials.settings)
        erased = people.erased(db, export.listings if export else ())
    sittings, undecided = apply_export(stored, export, erased, complete) if export else (stored, {})
    sittings = reinstated(sittings, reinstate)

    minutes, owed = {}, {}
    for batch in {sitting.batch for sitting in sittings}:
        pay, median = rates[batch], decisions.median_minutes([one for one in sittings if one.batch == batch])
        minutes[batch], owed[batch] = pay.minutes or median or 0, decisions.shortfall(pay, median)
        if median is not None and (unset := [name for name in ("reward", "hourly_minimum") if not getattr(pay, name)]):
            which = f" for the batch {batch!r}" if len(rates) > 1 else ""
            warn(f"{materials.folder / 'study.toml'} gives no pay.{unset[0]}{which}, so top-ups were not worked out.")
    verdicts, rows, changes = decisions.decide(sittings, undecided, failures, minutes), [], []
    for was, now, decision in zip(stored, sittings, verdicts, strict=True):
        top_up = decisions.top_up(now, decision, owed[now.batch])
        figures = {"top_up": top_up, "failed_checks": failures[now.number], "seconds": now.seconds}
        rows.append(vars(now) | row(now.id, now.paid_submission, decision) | figures)
        now = replace(now, paid=now.paid or decision.name == "approve", topped_up=round(now.topped_up + top_up, 2))
        changes += [Change(was, now)] * (was != now)
    if export:
        for name, decision in decisions.decide_absent(export, sittings, erased).items():
            listed = export.listings[name]
            rows.append(row(name, listed.submission, decision) | {"top_up": 0, "panel_status": listed.status})
    latest = [one for one in sittings if one.batch == sittings[-1].batch]
    return Statement(with_dates(pl.from_dicts(rows, COLUMNS)), decisions.median_minutes(latest), changes)


def row(participant: str, submission: str | None, decision: decisions.PayDecision) -> dict[str, Any]:
    return {"participant": participant, "submission": submission, "decision": decision.name} | decision._asdict()


def reinstated(sittings: Sequence[Sitting], names: Sequence[str]) -> list[Sitting]:
    for name in names:
        if not (own := [sitting for sitting in sittings if sitting.id == name]):
            raise InputError(f"The study has no participant {name!r} to reinstate. Check the id in people.csv.")
        if any(sitting.left_out == WITHDRAWN for sitting in own):
            raise InputError(f"{name!r} withdrew their consent, which cannot be undone.")
    return [replace(one, left_out=None, reinstated=True) if one.id in names else one for one in sittings]


@contextmanager
def storing(folder: Path, changes: Sequence[Change], action: str) -> Iterator[None]:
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
        log.add(db, action)
        yield


def store(folder: Path, changes: Sequence[Change], action: str) -> None:
    with storing(folder, changes, action):
        pass


def account(sitting: Sitting) -> list[Any]:
    return [getattr(sitting, name) for name in ("paid", "topped_up", *people.STANDING)]
