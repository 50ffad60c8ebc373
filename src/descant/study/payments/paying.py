"""`pay`: works out what is owed, writes the lists and records them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from descant.core.errors import InputError, warn
from descant.io.files.sheet import listing
from descant.io.options import Source
from descant.io.participants import WITHDRAWN, read_export
from descant.io.result import Result
from descant.io.study import collected
from descant.io.writing import write_files
from descant.study import database, records
from descant.study.folder import FILES, read_materials
from descant.study.panel import NOT_IN_EXPORT, TOO_NEW, apply_export
from descant.study.payments import decisions
from descant.study.payments.attention import failed_checks
from descant.study.payments.lists import RECORDED, RECORDED_NOTE, clear_earlier_lists, list_files
from descant.study.settings import Settings
from descant.study.standing import Participant

OTHER_DECISIONS = ("paid", "unfinished", "left out", TOO_NEW, NOT_IN_EXPORT, "never came")
PEOPLE = {
    **dict.fromkeys(("participant", "submission", "decision", "reason"), pl.String),
    **dict.fromkeys(("top_up", "topped_up"), pl.Float64),
    "failed_checks": pl.Int64,
    "seconds": pl.Float64,
    "consent_version": pl.String,
    "consented_at": pl.Float64,
    "panel_status": pl.String,
    "for_review": pl.Boolean,
}


@dataclass(eq=False, repr=False)
class Payments(Result):
    """`people` has one row for each participant: their decision, its reason, and their top-up."""

    people: pl.DataFrame
    median_minutes: float | None
    folder: Path
    settings: Settings = field(repr=False)
    inputs: tuple[str, ...] = field(repr=False)
    # Each participant as they were found, and as recording leaves them.
    changes: list[tuple[Participant, Participant]] = field(repr=False)
    recorded: bool = False
    written_to: Path | None = None
    earlier_lists: Path | None = None

    @property
    def approve(self) -> pl.DataFrame:
        return self.people.filter(decision="approve").select("participant")

    @property
    def review(self) -> pl.DataFrame:
        return self.people.filter("for_review").select("participant", "submission", "reason")

    @property
    def top_up(self) -> pl.DataFrame:
        return self.people.filter(pl.col("top_up") > 0).select("participant", "top_up")

    def facts(self) -> dict[str, Any]:
        counts = dict(self.people["decision"].value_counts().iter_rows())
        return {name: counts.get(name, 0) for name in ("approve", *OTHER_DECISIONS)} | {
            "review": len(self.review),
            "top_up": len(self.top_up),
            "top_up_total": round(self.top_up["top_up"].sum(), 2),
            "currency": self.settings.pay.currency,
            "median_minutes": self.median_minutes,
            "newly_left_out": {
                now.id: now.left_out for was, now in self.changes if now.left_out not in (None, was.left_out)
            },
            "let_back_in": [now.id for was, now in self.changes if was.left_out and not now.left_out],
            "recorded": self.recorded,
        }

    def summary(self) -> str:
        facts, unlisted = self.facts(), self.people.filter(~pl.col("for_review"))["decision"]
        lines = ["Approve {approve:,}, review {review:,}.".format(**facts)]
        if others := [f"{number:,} {name}" for name in OTHER_DECISIONS if (number := (unlisted == name).sum())]:
            lines.append(f"Neither to approve nor to review: {', '.join(others)}.")
        if self.median_minutes is not None:
            lines.append(f"The median time was {self.median_minutes:.1f} minutes.")
        if facts["top_up"]:
            lines.append("Top up {top_up:,} by {top_up_total:,.2f} {currency} in all.".format(**facts))
            if self._prolific:
                lines.append("If Prolific makes an adjustment payment for this study, a top-up as well pays twice.")
        left_out = facts["newly_left_out"]
        for reason in sorted(set(left_out.values())):
            what = "Left out for good" if reason == WITHDRAWN else "Left out" if self.recorded else "To be left out"
            lines.append(f"{what} ({reason}): {listing(name for name in left_out if left_out[name] == reason)}.")
        if facts["let_back_in"]:
            lines.append(f"{'Let' if self.recorded else 'To be let'} back in: {listing(facts['let_back_in'])}.")
        if self.earlier_lists:
            lines.append(f"The lists recorded before have moved to {self.earlier_lists}. Send them if you have not.")
        return "\n".join(lines)

    def file_names(self) -> list[str]:
        return [*list_files(self.people, self._prolific), "review.csv", "people.csv"]

    def write(self, out: str | PathLike[str]) -> Path:
        folder, lists = Path(out).expanduser(), list_files(self.people, self._prolific)
        files, earlier_lists = clear_earlier_lists(folder)
        files.update(lists | {"review.csv": self.review, "people.csv": self.people})
        if self.recorded and any(lists.values()):
            files[RECORDED] = RECORDED_NOTE
        self.written_to, self.earlier_lists = write_files(folder, files, self.inputs, writer="pay"), earlier_lists
        return self.written_to

    def record(self, out: str | PathLike[str] | None = None) -> None:
        """Note these lists as paid and store what the export says, so that later lists hold only what is new.

        With `out`, the lists are written there, and are recorded only if that succeeds.
        """
        if self.recorded:
            raise InputError("These lists are recorded already. Send them once.")
        try:
            with self._storing([(was, now) for was, now in self.changes if was != now]):
                self.recorded = True
                if out := out or self.written_to:
                    self.write(out)
        except BaseException:
            self.recorded = False
            raise

    @property
    def _prolific(self) -> bool:
        return self.settings.panel.id_parameter == "PROLIFIC_PID"

    @contextmanager
    def _storing(self, changes: Sequence[tuple[Participant, Participant]]) -> Iterator[None]:
        """Stores the changes, unless what runs inside fails."""
        if not changes:
            yield
            return
        with database.opened(self.folder, write=True) as db:
            stored = {person.id: person for person in records.participants(db)}
            for was, now in changes:
                # They may have worked on since, and their withdrawal may be stored already.
                expected = [was, replace(was, left_out=WITHDRAWN)] if now.left_out == WITHDRAWN else [was]
                found = stored.get(was.id)
                if found is None or replace(found, status=was.status, finished_at=was.finished_at) not in expected:
                    raise InputError(
                        f"{was.id!r} has been paid, left out or erased since these lists were made. Make them again."
                    )
            records.save_standing(db, [now for _, now in changes])
            yield


def pay(
    study: str | PathLike[str],
    participants: Source | None = None,
    *,
    out: str | PathLike[str] | None = None,
    record: bool = False,
    complete: bool = False,
    reinstate: Iterable[str] = (),
) -> Payments:
    """List who is owed what. Without `record`, only withdrawals of consent are stored.

    Args:
        study: The study folder.
        participants: The panel's export, as a file or a frame.
        out: A folder to write the lists to. If that fails, nothing is stored.
        record: Note the lists as paid, and leave out whom the export rules out.
        complete: No batch is missing from this export and those recorded before, so absent ids are invented.
        reinstate: Participants to let back in, whatever the panel says.

    Returns:
        The lists, as the tables `approve`, `review`, `top_up` and `people`.

    Example:
        >>> descant.pay("study", "prolific_export.csv", out="pay", record=True)  # doctest: +SKIP
    """
    names = [reinstate] if isinstance(reinstate, str) else list(reinstate)
    payments = work_out(Path(study).expanduser(), participants, complete, names)
    if record:
        payments.record(out)
        return payments
    withdrawn = [was for was, now in payments.changes if now.left_out == WITHDRAWN != was.left_out]
    with payments._storing([(person, replace(person, left_out=WITHDRAWN)) for person in withdrawn]):
        if out is not None:
            payments.write(out)
    return payments


def reinstated(people: Sequence[Participant], names: Sequence[str]) -> list[Participant]:
    by_id = {person.id: person for person in people}
    for name in map(str.strip, names):
        if name not in by_id:
            raise InputError(f"The study has no participant {name!r} to reinstate. Check the id in people.csv.")
        if by_id[name].left_out == WITHDRAWN:
            raise InputError(f"{name!r} withdrew their consent, which cannot be undone.")
        by_id[name] = replace(by_id[name], left_out=None, reinstated=True)
    return list(by_id.values())


def work_out(folder: Path, source: Source | None, complete: bool, reinstate: Sequence[str]) -> Payments:
    materials, export = read_materials(folder), None if source is None else read_export(source)
    with database.opened(folder) as db:
        materials.check_question(db)
        stored, answers = records.participants(db), collected(db, materials).answers
        erased = records.erased(db, export.listings if export else ())
    people, undecided = apply_export(stored, export, erased, complete) if export else (stored, {})
    people = reinstated(people, reinstate)
    undecided = {name: why for name, why in undecided.items() if name not in reinstate}

    rates, failures = materials.settings.pay, failed_checks(materials, answers)
    minutes = decisions.median_minutes(people)
    if minutes is not None and (unset := [name for name in ("reward", "hourly_minimum") if not getattr(rates, name)]):
        warn(f"{folder / 'study.toml'} gives no pay.{unset[0]}, so top-ups were not worked out.")
    verdicts = decisions.decide(people, undecided, failures, rates.minutes or minutes or 0)
    owed, rows, changes = decisions.shortfall(rates, minutes), [], []
    for was, person, decision in zip(stored, people, verdicts, strict=True):
        top_up = decisions.top_up(person, decision, owed)
        paid = person.paid or decision.name == "approve"
        changes.append((was, replace(person, paid=paid, topped_up=round(person.topped_up + top_up, 2))))
        rows.append(
            vars(person)
            | row(person.id, person.paid_submission, decision)
            | {"top_up": top_up, "failed_checks": failures[person.id], "seconds": person.seconds}
        )
    if export:
        for name, decision in decisions.decide_absent(export, people, erased).items():
            listed = export.listings[name]
            rows.append(row(name, listed.submission, decision) | {"top_up": 0, "panel_status": listed.status})

    inputs = [str(folder / name) for name in (*FILES, database.NAME)]
    inputs += [str(source)] if isinstance(source, str | PathLike) else []
    table = records.with_dates(pl.from_dicts(rows, PEOPLE))
    return Payments(table, minutes, folder, materials.settings, tuple(inputs), changes)


def row(participant: str, submission: str | None, decision: decisions.Decision) -> dict[str, Any]:
    return {"participant": participant, "submission": submission, "decision": decision.name} | decision._asdict()
