"""What each participant is owed, and what recording that would change."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from descant.core.errors import warn
from descant.io.participants import Export
from descant.study.consistency import check_questions
from descant.study.folder import Materials
from descant.study.panel import apply_export
from descant.study.payments import decisions
from descant.study.payments.attention import failed_checks
from descant.study.payments.changes import Change, changes_between, reinstated
from descant.study.payments.decisions import PayDecision
from descant.study.standing import Sitting
from descant.study.store import people, work
from descant.study.store.database import Database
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


class Claim(NamedTuple):
    """What one sitting is owed."""

    sitting: Sitting
    decision: PayDecision
    top_up: float
    failed_checks: int

    def once_paid(self) -> Sitting:
        paid = self.sitting.paid or self.decision.name == "approve"
        return replace(self.sitting, paid=paid, topped_up=round(self.sitting.topped_up + self.top_up, 2))


class Statement(NamedTuple):
    people: pl.DataFrame
    median_minutes: float | None  # of the latest batch
    changes: list[Change]


def claims(
    db: Database, materials: Materials, sittings: Sequence[Sitting], undecided: Mapping[int, str]
) -> list[Claim]:
    """Each batch has its own reward and its own median time."""
    check_questions(db, materials)
    failures, rates = failed_checks(db, materials), work.batch_rates(db, materials.settings)
    minutes, owed = {}, {}
    for batch in {sitting.batch for sitting in sittings}:
        pay, median = rates[batch], decisions.median_minutes(sittings, batch)
        minutes[batch], owed[batch] = pay.minutes or median or 0, decisions.shortfall(pay, median)
        if median is not None and (unset := [name for name in ("reward", "hourly_minimum") if not getattr(pay, name)]):
            which = f" for the batch {batch!r}" if len(rates) > 1 else ""
            warn(f"{materials.folder / 'study.toml'} gives no pay.{unset[0]}{which}, so top-ups were not worked out.")
    decided = decisions.decide_pay(sittings, undecided, failures, minutes)
    return [
        Claim(sitting, decision, decisions.top_up(sitting, decision, owed[sitting.batch]), failures[sitting.number])
        for sitting, decision in zip(sittings, decided, strict=True)
    ]


def work_out(
    db: Database, materials: Materials, export: Export | None, complete: bool, reinstate: Sequence[str]
) -> Statement:
    stored, erased = people.submissions(db), people.erased(db, export.listings if export else ())
    sittings, undecided = apply_export(stored, export, erased, complete) if export else (stored, {})
    owed, rows = claims(db, materials, reinstated(sittings, reinstate), undecided), []
    for sitting, decision, top_up, failures in owed:
        figures = {"top_up": top_up, "failed_checks": failures, "seconds": sitting.seconds}
        rows.append(vars(sitting) | row(sitting.id, sitting.paid_submission, decision) | figures)
    if export:
        for name, listed, decision in decisions.decide_absent(export, sittings, erased):
            rows.append(row(name, listed.submission, decision) | {"top_up": 0, "panel_status": listed.status})
    median = decisions.median_minutes([claim.sitting for claim in owed], stored[-1].batch) if stored else None
    changes = changes_between(stored, [claim.once_paid() for claim in owed])
    return Statement(with_dates(pl.from_dicts(rows, COLUMNS)), median, changes)


def row(participant: str, submission: str | None, decision: PayDecision) -> dict[str, Any]:
    return {"participant": participant, "submission": submission, "decision": decision.name} | decision._asdict()
