"""Reads a recruiting panel's own list of participants, such as Prolific's demographic export."""

import re
from collections.abc import Iterable
from os import PathLike

import polars as pl

from descant import reading
from descant.errors import InputError
from descant.reading.options import Source

ID_COLUMNS = ("participantid", "prolificpid", "prolificid", "participant", "annotator", "workerid", "id")
UNKNOWN = "unknown to the panel"
WITHDRAWN = "consent withdrawn"
STATUS_REASONS = {"RETURNED": "returned", "REJECTED": "rejected on the panel"}


def name_of(source: Source) -> str:
    return str(source) if isinstance(source, str | PathLike) else "The participants table"


def read_participants(source: Source) -> pl.DataFrame:
    """One row for each person: id, status, seconds, and the reason, if any, to leave them out."""
    table = reading.read_table(source)
    columns = {
        re.sub(r"[\W_]", "", name.lower()): pl.col(name).cast(pl.String).str.strip_chars() for name in table.columns
    }
    key = next((columns[name] for name in ID_COLUMNS if name in columns), None)
    if key is None:
        raise InputError(
            f"{name_of(source)} has no 'Participant id' column, only {', '.join(table.columns[:12])}. "
            "Give the panel's own export, or a table with that column."
        )
    absent = pl.lit(None, pl.String)
    status = columns.get("status", absent).str.to_uppercase()
    withdrawn = pl.any_horizontal(
        cell.str.contains("(?i)^consent[_ ]revoked$").fill_null(False) for cell in columns.values()
    )
    people = table.select(
        id=key,
        status=status,
        seconds=columns.get("timetaken", absent).cast(pl.Float64, strict=False),
        reason=pl.when(withdrawn)
        .then(pl.lit(WITHDRAWN))
        .otherwise(status.replace_strict(STATUS_REASONS, default=None)),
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
