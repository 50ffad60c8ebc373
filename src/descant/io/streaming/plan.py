"""Decides whether input can be streamed, and reads it in batches."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import polars as pl

from descant.core.errors import InputError
from descant.io.files.cells import unguard
from descant.io.files.delimited import Opening, best_opening, lacks_cells
from descant.io.files.grid import TOTAL, without_empty_rows
from descant.io.files.sheet import Sheet, plain
from descant.io.layouts.rows import Rows
from descant.io.layouts.table import Table
from descant.io.layouts.tables import LAYOUTS
from descant.io.options import ReadOptions, Request, Source
from descant.io.recognition import format_named, layout_of, platform_of

BATCH_ROWS = 500_000
PARTITION_ROWS = 3_000_000
# Input of more rows is streamed unless the user says otherwise.
HUGE_ROWS = 12_000_000
# A CSV file's rows are reckoned from its size, which no reordering of them changes.
CSV_ROW_BYTES = 32
GLIMPSE_BYTES = 2**20


class NotStreamable(Exception):
    """Its message is the cause."""


@dataclass(frozen=True)
class File:
    name: str
    path: Path
    rows: int  # roughly, for CSV
    opening: Opening | None  # None for Parquet

    @classmethod
    def of(cls, source: object) -> "File":
        if not isinstance(source, str | PathLike) or not (path := Path(source).expanduser().absolute()).is_file():
            raise NotStreamable("only Parquet and CSV files can be streamed")
        name, size = str(source), path.stat().st_size
        with path.open("rb") as file:
            head = file.read(GLIMPSE_BYTES)
            file.seek(max(size - GLIMPSE_BYTES, 0))
            tail = file.read()
        try:
            if head.startswith(b"PAR1"):
                return cls(name, path, pl.scan_parquet(path, glob=False).select(pl.len()).collect().item(), None)
            lines = head[: head.rindex(b"\n") + 1]
            if "\0" in lines.decode():
                raise UnicodeError
        except (ValueError, pl.exceptions.PolarsError):
            raise NotStreamable(f"{name} is neither whole Parquet nor CSV in UTF-8") from None
        opening = best_opening(lines)
        is_cut_short = not tail.endswith(b"\n") and lacks_cells(tail, opening)
        if is_cut_short or opening.is_padded() or not opening.body or b"\r\r\n" in lines:
            raise NotStreamable(f"{name} is not a complete, regular CSV file")
        last = tail.decode(errors="replace").rstrip(f"\r\n {opening.delimiter}").rpartition("\n")[2]
        if TOTAL.fullmatch(plain(last.partition(opening.delimiter)[0].strip('"'))):
            raise NotStreamable(f"{name} may end with a row of totals")
        return cls(name, path, size // CSV_ROW_BYTES, opening)

    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def sheets(self, limit: int | None = None) -> Iterator[Sheet]:
        opening = self.opening
        if opening is None:
            scan, row = pl.scan_parquet(self.path, glob=False), 1
        else:
            scan, row = pl.scan_csv(self.path, **opening.dialect()), opening.header + 2
        try:
            for cells in [scan.head(limit).collect()] if limit else scan.collect_batches(chunk_size=BATCH_ROWS):
                if opening is None:
                    yield Sheet.from_cells(self.name, cells.columns, cells, row)
                else:
                    cells = pl.DataFrame(map(unguard, cells))
                    yield without_empty_rows(Sheet.from_cells(self.name, opening.titles, cells, row))
                row += len(cells)
        except (OSError, pl.exceptions.PolarsError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{self.name} cannot be streamed from row {row} on ({cause}). Try --no-stream.") from None


@dataclass(frozen=True, eq=False)
class Plan:
    """All that a worker needs to read its own partitions."""

    files: tuple[File, ...]
    layout: str
    request: Request
    items: Source | None
    controls: Source | None

    @classmethod
    def of(cls, files: list[File], items: Source | None, controls: Source | None, options: ReadOptions) -> "Plan":
        request, format = Request.of(options), options.get("format")
        if options.get("known") is not None or request.panel or request.annotator == "file" or len(request.item) > 1:
            raise NotStreamable("--known, --participants, --annotator file and several --item need all rows at once")
        first, *others = (next(file.sheets(limit=10_000)) for file in files)
        if any(sheet.columns != first.columns for sheet in others):
            raise NotStreamable("the files have different columns")
        layout = format_named(format) if format else platform_of(first, request) or layout_of(Table(first, request))
        if layout not in ("long", "ratings"):
            raise NotStreamable(f"{first.name} is not a long table")
        return cls(tuple(files), layout, request, items, controls)

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    def batches(self) -> Iterator[Rows]:
        names = tuple(file.name for file in self.files)
        for n, file in enumerate(self.files):
            for sheet in filter(len, file.sheets()):
                rows = LAYOUTS[self.layout](Table(sheet, self.request))
                table = rows.table.drop("^(text|media)$").with_columns(file=pl.lit(n, pl.UInt32))
                yield replace(rows, table=table, names=names, pattern=self.request.pattern or rows.pattern)
