"""Reads a recruiting panel's own list of participants, such as Prolific's demographic export."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from os import PathLike
from typing import NamedTuple

import polars as pl

from descant.core.errors import InputError, warn
from descant.core.phrases import quoted
from descant.io.files import Loader
from descant.io.files.sheet import Sheet
from descant.io.options import Source

ID_COLUMNS = ("Participant id", "PROLIFIC_PID", "Prolific id", "participant", "annotator", "worker id", "id")
START_COLUMNS = ("Started at", "started_datetime")
LATER_COLUMNS = ("Completed at", "completed_date_time", "Reviewed at", "reviewed_at_datetime", "Archived at")
# The panel counts whole seconds, so in 1.200 the mark is a spreadsheet's, for thousands.
WHOLE_SECONDS = r"^(\d*|\d\d?[,.'\s]\d{3})$"
UNKNOWN = "unknown to the panel"
WITHDRAWN = "consent withdrawn"
STATUS_REASONS = {"returned": "returned", "rejected": "rejected on the panel"}
# Prolific's statuses. Of one person's several submissions, the one whose status comes first here stands.
STATUSES = (
    *("approved", "awaiting review", "partially approved", "screened out", "active", "reserved", "", "timed out"),
    *("unknown", "consent revoked", "rejected", "returned"),
)


class Listing(NamedTuple):
    """What the panel says of one person."""

    submission: str | None
    status: str  # one of STATUSES; empty if the export gives none
    seconds: float | None
    started_at: float | None
    withdrawn: bool

    @property
    def reason(self) -> str | None:
        """Why their answers are to be left out, if they are."""
        return WITHDRAWN if self.withdrawn else STATUS_REASONS.get(self.status)


@dataclass(frozen=True)
class Export:
    name: str
    listings: dict[str, Listing]
    latest_time: float | None  # it was saved no earlier than this
    by_submission: dict[tuple[str, str | None], Listing] = field(default_factory=dict)  # every row

    def check_lists_any(self, annotators: Collection[str]) -> None:
        if annotators and self.listings.keys().isdisjoint(annotators):
            raise InputError(
                f"{self.name} lists none of the annotators, such as {min(annotators)!r}, so it would leave out "
                "everyone. Check that it is this study's export."
            )


def read_export(source: Source, loader: Loader | None = None) -> Export:
    sheet = (loader or Loader()).load(source, "participants")
    ids = sheet.require(*ID_COLUMNS, remedy="Give the panel's own export, or a table with that column.")
    started = timestamps(sheet.get(*START_COLUMNS))
    rows = zip(
        sheet.text(ids).str.strip_chars(),
        sheet.get("Submission id", "session id", "submission").str.strip_chars().replace("", None),
        statuses(sheet),
        seconds_taken(sheet),
        started,
        withdrawals(sheet),
        strict=True,
    )
    listings: dict[str, Listing] = {}
    by_submission: dict[tuple[str, str | None], Listing] = {}
    for participant, *cells in sorted((row for row in rows if row[0]), key=lambda row: STATUSES.index(row[2])):
        other = Listing(*cells)
        by_submission[participant, other.submission] = other
        standing = listings.setdefault(participant, other)
        listings[participant] = standing._replace(withdrawn=standing.withdrawn or other.withdrawn)
    times = [*started, *(time for name in LATER_COLUMNS for time in timestamps(sheet.get(name)))]
    return Export(sheet.name, listings, max(filter(None, times), default=None), by_submission)


def left_out(source: Source, annotators: Iterable[str], loader: Loader | None = None) -> dict[str, str]:
    """Why each annotator whom the panel does not know, or who returned the study or withdrew, is left out."""
    export, annotators = read_export(source, loader), set(annotators)
    export.check_lists_any(annotators)
    reasons = {name: export.listings[name].reason if name in export.listings else UNKNOWN for name in annotators}
    return {name: reason for name, reason in reasons.items() if reason}


def read_ids(source: Source) -> dict[str, str | None]:
    """The people in a table or a bare list, each with their verdict if it has that column."""
    sheet = Loader().load(source, "people")
    if sheet.find(*ID_COLUMNS) or len(sheet.columns) != 1:
        ids = sheet.text(
            sheet.require(*ID_COLUMNS, remedy="Give a table with that column, or one id a line.")
        ).to_list()
        verdicts = letters(sheet.get("verdict")).to_list() if sheet.find("verdict") else [None] * len(ids)
    else:  # what was taken for a header is the first id
        ids = [*[sheet.columns[0].title] * isinstance(source, str | PathLike), *sheet.text(sheet.columns[0])]
        verdicts = [None] * len(ids)
    return {name.strip(): verdict for name, verdict in zip(ids, verdicts, strict=True) if name and name.strip()}


def letters(cells: pl.Series) -> pl.Series:
    return cells.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\P{L}", "").fill_null("")


def statuses(sheet: Sheet) -> pl.Series:
    typed, spellings = sheet.get("status"), {status.replace(" ", ""): status for status in STATUSES}
    if len(strange := typed.filter(~letters(typed).is_in(list(spellings))).unique().sort()):
        warn(f"{sheet.name} has statuses that descant does not know, so they leave nobody out: {quoted(strange)}.")
    return letters(typed).replace_strict(spellings, default="unknown", return_dtype=pl.String)


def seconds_taken(sheet: Sheet) -> list[float | None]:
    if not (column := sheet.find("time taken")):
        return [None] * len(sheet)
    blanked = letters(sheet.text(column)).is_in(["consentrevoked", "dataexpired"])
    cells = sheet.text(column).set(blanked, None).str.strip_chars()
    if cells.str.contains(WHOLE_SECONDS).all():
        cells = cells.str.replace(r"\D", "")
    return replace(sheet, cells=cells.to_frame(column.key)).numbers(column).to_list()


def withdrawals(sheet: Sheet) -> pl.Series:
    cells = (letters(sheet.text(column)) == "consentrevoked" for column in sheet.columns)
    return pl.select(pl.any_horizontal(cells)).to_series()


def timestamps(cells: pl.Series) -> list[float | None]:
    """Only ISO 8601 counts, in UTC unless it says otherwise: a spreadsheet's 03/04/2026 could be either day."""

    def parse(cell: str | None) -> float | None:
        try:
            time = datetime.fromisoformat((cell or "").strip())
        except ValueError:
            return None
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()

    return [parse(cell) for cell in cells]
