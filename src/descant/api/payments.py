"""`pay` and `forget`: what a study owes its participants."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from descant.core.errors import InputError
from descant.core.paths import user_path
from descant.core.phrases import quoted
from descant.io.options import Source, several
from descant.io.participants import WITHDRAWN, read_export
from descant.io.result import Result
from descant.io.writing import FileContent, write_files
from descant.study.folder import FILES, read_materials
from descant.study.panel import NOT_IN_EXPORT, TOO_NEW
from descant.study.payments.changes import Change, let_back_in, newly_left_out, only_withdrawals, save_changes
from descant.study.payments.erasure import Erasure, erase
from descant.study.payments.lists import RECORDED, clear_earlier_lists, list_files, recorded_note
from descant.study.payments.statement import work_out
from descant.study.settings import Settings
from descant.study.store import database, log

OTHER_DECISIONS = ("paid", "unfinished", "left out", TOO_NEW, NOT_IN_EXPORT, "never came")


@dataclass(eq=False, repr=False)
class Payments(Result):
    """`people` has one row for each participant: their decision, its reason, and their top-up."""

    figures = ("median_minutes", "recorded")
    shown = ("approve", "review", "top_up", "people")
    writer = "pay"

    people: pl.DataFrame
    median_minutes: float | None
    changes: list[Change]  # what recording changes
    folder: Path
    settings: Settings
    inputs: tuple[str, ...]
    recorded: bool = False
    note: str = field(default_factory=recorded_note)  # beside the lists once they are recorded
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
            "newly_left_out": newly_left_out(self.changes),
            "let_back_in": let_back_in(self.changes),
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
            lines.append(f"{what} ({reason}): {quoted(name for name in left_out if left_out[name] == reason)}.")
        if facts["let_back_in"]:
            lines.append(f"{'Let' if self.recorded else 'To be let'} back in: {quoted(facts['let_back_in'])}.")
        if self.earlier_lists:
            lines.append(f"The lists recorded before have moved to {self.earlier_lists}. Send them if you have not.")
        return "\n".join(lines)

    def files(self) -> dict[str, FileContent]:
        lists = list_files(self.people, self._prolific)
        note = {RECORDED: self.note} if self.recorded and any(lists.values()) else {}
        return {**lists, "review.csv": self.review, "people.csv": self.people, **note}

    def write(self, out: str | PathLike[str]) -> Path:
        cleared, kept = clear_earlier_lists(user_path(out), self.note)
        self.written_to = write_files(out, cleared | self.files(), self.inputs, writer=self.writer)
        self.earlier_lists = kept
        return self.written_to

    def record(self, out: str | PathLike[str] | None = None) -> None:
        """Note these lists as paid and store what the export says, so that later lists hold only what is new.

        With `out`, the lists are written there, and are recorded only if that succeeds.
        """
        if self.recorded:
            raise InputError("These lists are recorded already. Send them once.")
        action = f"Recorded {len(self.approve):,} approvals and {len(self.top_up):,} top-ups."
        self.recorded = True
        try:
            self._store_and_write(self.changes, action, out or self.written_to)
        except BaseException:
            self.recorded = False
            raise

    def _store_and_write(self, changes: list[Change], action: str, out: str | PathLike[str] | None) -> None:
        """Both or neither. Without changes, the study's folder need not be writable."""
        with ExitStack() as transaction:
            if changes:
                db = transaction.enter_context(database.writing(self.folder))
                save_changes(db, changes)
                log.add(db, action)
            if out is not None:
                self.write(out)

    @property
    def _prolific(self) -> bool:
        return self.settings.panel.id_parameter == "PROLIFIC_PID"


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
    materials = read_materials(folder := user_path(study))
    names = [name.strip() for name in several(reinstate)]
    export = None if participants is None else read_export(participants)
    with database.reading(folder) as db:
        statement = work_out(db, materials, export, complete, names)
    inputs = [str(folder / name) for name in (*FILES, database.NAME)]
    inputs += [str(participants)] if isinstance(participants, str | PathLike) else []
    payments = Payments(*statement, folder, materials.settings, tuple(inputs))
    if record:
        payments.record(out)
    else:
        action = "Stored withdrawals of consent from an export."
        payments._store_and_write(only_withdrawals(payments.changes), action, out)
    return payments


def forget(study: str | PathLike[str], participant: str) -> Erasure:
    """Erase a participant's id, consent and answers from the study's database, also while it is served.

    Args:
        study: The study folder.
        participant: Their id.

    Returns:
        What was erased, and whether their place is free again.

    Example:
        >>> descant.forget("study", "5f3c9a1e2b7d4c6e8a0b1d2f")  # doctest: +SKIP
    """
    return erase(user_path(study), participant.strip())
