"""Who to approve, review and top up. Whether someone's answers are used has no bearing on their pay."""

import math
import sqlite3
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from descant.core.display import Displayed
from descant.core.errors import warn
from descant.io.options import Source
from descant.io.participants import UNKNOWN, name_of, read_participants, reasons
from descant.io.study import collected, read_materials
from descant.io.writing import write_files
from descant.study import database
from descant.study.materials import FILES
from descant.study.payments.attention import failed_checks
from descant.study.records import people_table
from descant.study.settings import Pay

# Prolific allows a rejection after one failed check in a study shorter than this, and otherwise after two.
SHORT_STUDY_MINUTES = 5
UNLISTED = ("paid", "unfinished", "left out", "too new")
NOT_FINISHED = {
    "active": "still working",
    "abandoned": "did not finish",
    "failed": "failed a comprehension question twice: ask them to return the study, do not reject",
}


@dataclass(frozen=True, eq=False)
class Payments(Displayed):
    """`people` has one row for each participant: their decision, its reason, and their top-up."""

    people: pl.DataFrame
    median_minutes: float | None
    rates: Pay
    folder: Path
    inputs: tuple[str, ...]

    @property
    def approve(self) -> pl.DataFrame:
        return self.people.filter(decision="approve").select("participant")

    @property
    def review(self) -> pl.DataFrame:
        return self.people.filter(decision="review").select("participant", "submission", "reason")

    @property
    def top_up(self) -> pl.DataFrame:
        return self.people.filter(pl.col("top_up") > 0).select("participant", "top_up")

    def facts(self) -> dict[str, Any]:
        counts = dict(self.people["decision"].value_counts().iter_rows())
        return {name: counts.get(name, 0) for name in ("approve", "review", *UNLISTED)} | {
            "top_up": len(self.top_up),
            "top_up_total": round(self.top_up["top_up"].sum(), 2),
            "currency": self.rates.currency,
            "median_minutes": self.median_minutes,
        }

    def summary(self) -> str:
        facts = self.facts()
        others = [f"{facts[name]:,} {name}" for name in UNLISTED if facts[name]]
        lines = ["Approve {approve:,}, review {review:,}.".format(**facts)]
        lines += [f"On no list: {', '.join(others)}."] if others else []
        if self.median_minutes is not None:
            top_up = "Top up {top_up:,} by {top_up_total:,.2f} {currency} in all.".format(**facts)
            lines.append(f"The median time was {self.median_minutes:.1f} minutes. {top_up if facts['top_up'] else ''}")
        return "\n".join(lines).strip()

    def write(self, out: str | PathLike[str]) -> Path:
        # The panel takes approvals and bonuses as bare lines, without a header.
        files: dict[str, Any] = {
            "approve.csv": self.approve.write_csv(include_header=False),
            "review.csv": self.review,
            "top-up.csv": self.top_up.write_csv(include_header=False, float_precision=2),
            "people.csv": self.people,
        }
        return write_files(out, files, self.inputs, writer="pay")

    def record(self) -> None:
        """Note these approvals and top-ups as paid, so that later lists hold only what is new."""
        with database.opened(self.folder, write=True) as db:
            db.executemany("UPDATE people SET approved = 1 WHERE id = ?", self.approve.iter_rows())
            db.executemany("UPDATE people SET topped_up = topped_up + ?2 WHERE id = ?1", self.top_up.iter_rows())


def pay(study: str | PathLike[str], participants: Source | None = None) -> Payments:
    """List who is owed what. With the panel's export, also leave out its absentees and reopen their places."""
    materials = read_materials(folder := Path(study).expanduser())
    rates = materials.settings.pay
    panel = pl.DataFrame(schema={"id": pl.String, "status": pl.String, "seconds": pl.Float64})
    with database.opened(folder, write=participants is not None) as db:
        materials.check_question(db)
        if participants is not None:
            panel = read_participants(participants)
            mark_left_out(db, panel, participants)
        people, answers = people_table(db).drop_nulls("annotator"), collected(db, materials).answers
    failures = failed_checks(materials, answers)

    panel = panel.select(annotator="id", on_panel=pl.col("status").fill_null(""), panel_seconds="seconds")
    people = people.join(panel, "annotator", "left", maintain_order="left").with_columns(
        finished=(pl.col("status") == "finished") & pl.col("left_out").is_null(),
        seconds=pl.coalesce("panel_seconds", (pl.col("finished_at") - pl.col("consented_at")).dt.total_seconds()),
        failed_checks=pl.col("annotator").replace_strict(failures, default=0, return_dtype=pl.Int64),
    )
    minutes = people.filter("finished").select(pl.col("seconds").median() / 60).item()
    failures_allowed = int((rates.minutes or minutes or 0) >= SHORT_STUDY_MINUTES)
    people = decide(people, failures_allowed, has_export=participants is not None)

    if minutes is not None and not rates.reward:
        warn(f"{folder / 'study.toml'} gives no pay.reward, so top-ups were not worked out.")
    # Rounded up to a whole penny or cent, so that the rate is reached.
    shortfall = math.ceil(round(100 * (rates.hourly_minimum * (minutes or 0) / 60 - rates.reward), 6)) / 100
    owed = pl.col("decision").is_in(["approve", "paid"]) & pl.lit(rates.reward > 0)
    top_up = pl.when(owed).then((shortfall - pl.col("topped_up")).clip(0).round(2)).otherwise(0)
    table = people.with_columns(participant="annotator", top_up=top_up).select(
        "participant", "submission", "decision", "reason", "top_up", "topped_up", "failed_checks", "seconds",
        "consent_version", "consented_at",
    )  # fmt: skip
    inputs = [str(folder / name) for name in (*FILES, database.NAME)]
    inputs += [str(participants)] if isinstance(participants, str | PathLike) else []
    return Payments(table, minutes, rates, folder, tuple(inputs))


def mark_left_out(db: sqlite3.Connection, panel: pl.DataFrame, source: Source) -> None:
    """Each export replaces the marks of the last. It cannot know those who arrived after it was saved."""
    saved = Path(source).expanduser().stat().st_mtime if isinstance(source, str | PathLike) else math.inf
    arrived = dict(db.execute("SELECT id, consented_at FROM people WHERE id IS NOT NULL").fetchall())
    found = reasons(panel, arrived, name_of(source))
    saved = max([saved, *(time for who, time in arrived.items() if found.get(who) != UNKNOWN)])
    marks = [(found.get(who), who) for who, time in arrived.items() if found.get(who) != UNKNOWN or time <= saved]
    db.executemany("UPDATE people SET left_out = ? WHERE id = ?", marks)


def decide(people: pl.DataFrame, failures_allowed: int, has_export: bool) -> pl.DataFrame:
    finished, submission = pl.col("finished"), pl.col("submission")
    # One submission is paid once: to the first who finished under it.
    payee = pl.col("annotator").filter(finished).sort_by(pl.col("finished_at").filter(finished)).first()
    payee = pl.when(submission.is_not_null()).then(payee.over("submission"))
    panel_status = pl.col("on_panel")
    rules: list[tuple[pl.Expr, str, pl.Expr]] = [
        (pl.col("left_out").is_not_null(), "left out", pl.col("left_out")),
        (pl.col("approved"), "paid", pl.lit("recorded as paid")),
        (
            panel_status.is_null() & has_export,
            "too new",
            pl.lit("arrived after the export was saved: use a newer one"),
        ),
        (finished & (panel_status == "approved"), "approve", pl.lit("approved on the panel already")),
        (payee != pl.col("annotator"), "review", pl.format("shares a submission id with {}, who finished", payee)),
        (~finished, "unfinished", pl.col("status").replace(NOT_FINISHED)),
        (
            pl.col("failed_checks") > failures_allowed,
            "review",
            pl.format("failed attention checks: {}", "failed_checks"),
        ),
    ]
    return people.with_columns(
        decision=pl.coalesce(
            *(pl.when(holds).then(pl.lit(decision)) for holds, decision, _ in rules), pl.lit("approve")
        ),
        reason=pl.coalesce(*(pl.when(holds).then(reason) for holds, _, reason in rules), pl.lit("finished")),
    )
