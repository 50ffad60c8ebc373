"""Reads a recruiting panel's own list of participants, such as Prolific's demographic export."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike

import polars as pl

from descant.core.errors import InputError, warn
from descant.io.files import Loader
from descant.io.files.sheet import listing
from descant.io.options import Source

ID_COLUMNS = ("Participant id", "PROLIFIC_PID", "Prolific id", "participant", "annotator", "worker id", "id")
UNKNOWN = "unknown to the panel"
WITHDRAWN = "consent withdrawn"
STATUS_REASONS = {"returned": "returned", "rejected": "rejected on the panel"}
STATUSES = (*STATUS_REASONS, "approved", "awaitingreview", "active", "timedout", "consentrevoked", "")


def letters(cells: pl.Series) -> pl.Series:
    return cells.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\P{L}", "")


def name_of(source: Source) -> str:
    return str(source) if isinstance(source, str | PathLike) else "The participants table"


def read_participants(source: Source) -> pl.DataFrame:
    """One row for each person: id, status (as in awaitingreview), seconds, and any reason to leave them out."""
    sheet = Loader().load(source, "participants")
    ids = sheet.require(*ID_COLUMNS, remedy="Give the panel's own export, or a table with that column.")
    status, time = letters(sheet.get("status")), sheet.find("time taken")
    if len(strange := sheet.get("status").filter(~status.is_in(STATUSES)).unique().sort()):
        warn(f"{sheet.name} has statuses that descant does not know, so they leave nobody out: {listing(strange)}.")
    if time:  # the panel blanks a person's cells with words
        words = letters(sheet.text(time)).is_in(["consentrevoked", "dataexpired"]).fill_null(False)
        seconds = replace(sheet, cells=sheet.text(time).set(words, None).to_frame(time.key)).numbers(time)
    withdrawn = pl.any_horizontal(letters(sheet.text(column)).eq_missing("consentrevoked") for column in sheet.columns)
    people = pl.select(
        id=sheet.text(ids).str.strip_chars(),
        status=status,
        seconds=seconds if time else pl.lit(None, pl.Float64),
        reason=pl.when(withdrawn)
        .then(pl.lit(WITHDRAWN))
        .otherwise(status.replace_strict(STATUS_REASONS, default=None, return_dtype=pl.String)),
    ).drop_nulls("id")
    # Of someone's several submissions, a withdrawal decides, and otherwise one that stands.
    people = people.sort(pl.col("reason").ne_missing(WITHDRAWN), "reason", "status", "seconds")
    return people.unique("id", keep="first", maintain_order=True)


def reasons(people: pl.DataFrame, annotators: Iterable[str], name: str) -> dict[str, str]:
    listed = dict(people.select("id", "reason").iter_rows())
    found = {annotator: listed.get(annotator, UNKNOWN) for annotator in annotators}
    if found and set(found.values()) == {UNKNOWN}:
        raise InputError(
            f"{name} lists none of the annotators, such as {min(found)!r}, so it would leave out everyone. "
            "Check that it is this study's export."
        )
    return {annotator: reason for annotator, reason in found.items() if reason}


def left_out(source: Source, annotators: Iterable[str]) -> dict[str, str]:
    """Why each annotator whom the panel does not know, or who returned the study or withdrew, is left out."""
    return reasons(read_participants(source), annotators, name_of(source))
