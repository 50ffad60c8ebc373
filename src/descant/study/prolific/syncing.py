"""Keeps statuses and places in step with Prolific."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from descant.core.errors import InputError
from descant.io.participants import UNKNOWN, Export, read_export
from descant.study.panel import match, with_listing
from descant.study.prolific.client import Client
from descant.study.prolific.drafting import DRAFT
from descant.study.store import database, log, people
from descant.study.store import prolific as store

# The API's fields, under the export's titles. Addresses and demographics are never taken.
TITLES = {
    "participant_id": "Participant id",
    "id": "Submission id",
    "status": "Status",
    "started_at": "Started at",
    "time_taken": "Time taken",
}


class Submissions(NamedTuple):
    export: Export
    bonus_cents: dict[str, int]  # what each submission has received


def sync_statuses(client: Client, folder: Path, study: str) -> Submissions:
    """A return frees its place. An id that Prolific does not list is left for the owner to decide on."""
    began, rows = time.time(), list(client.submissions(study))
    cells = {
        title: [None if row.get(name) is None else str(row[name]) for row in rows] for name, title in TITLES.items()
    }
    export = read_export(pl.DataFrame(cells, dict.fromkeys(cells, pl.String))) if rows else Export("Prolific", {}, None)
    with database.writing(folder) as db:
        rows_by_sitting = match(export, sittings := people.submissions(db))
        for sitting in sittings:
            if listed := rows_by_sitting.get(sitting.number):
                now = with_listing(sitting, listed, began)
                if replace(now, panel_date=sitting.panel_date) != sitting:  # a later date alone is no news
                    people.save_standing(db, sitting, now)
        store.update_counterpart(db, synced_at=began)
    return Submissions(export, {row["id"]: round(sum(row.get("bonus_payments") or ())) for row in rows})


def sync_places(client: Client, study: str, wanted: int, cap: int) -> int:
    """The places on Prolific, after raising them as far as the cap allows. They can never fall."""
    there = client.study(study)
    places = int(there["total_available_places"])
    if there["status"] != DRAFT and places < min(wanted, cap):
        client.update_study(study, {"total_available_places": (places := min(wanted, cap))})
    return places


def leave_out(db: database.Database, names: Sequence[str]) -> None:
    unknown = store.unknown_to_prolific(db)
    if others := set(names) - {sitting.id for sitting in unknown}:
        raise InputError(f"{min(others)!r} is not among the ids that Prolific does not know. Check its spelling.")
    for sitting in unknown:
        if sitting.id in names:
            people.update(db, sitting, left_out=UNKNOWN)
            log.add(db, f"Left out {log.PERSON}, whom Prolific does not know.", sitting.annotator)
