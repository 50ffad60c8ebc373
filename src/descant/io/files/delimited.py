"""Reads CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from itertools import islice
from mmap import mmap
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from descant.core.dataset import SEPARATOR
from descant.core.errors import InputError
from descant.io.files.cells import unguard
from descant.io.files.grid import OPENING_ROWS, filled, header_index, known_titles, without_empty_rows
from descant.io.files.sheet import Sheet
from descant.io.limits import MAX_CELL_BYTES, MAX_COLUMNS

DELIMITERS = ",\t;|"
OPENING_BYTES = 4 * MAX_CELL_BYTES
ENDING_ROWS = 100_000

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))


def records(data: bytes | BinaryIO, delimiter: str, **dialect: Any) -> Any:
    return csv.reader(
        TextIOWrapper(BytesIO(data) if isinstance(data, bytes) else data, "utf-8-sig", "replace", newline="\n"),
        delimiter=delimiter,
        **dialect,
    )


@dataclass(frozen=True)
class Opening:
    """A file's first records under one delimiter."""

    delimiter: str
    records: list[list[str]]
    lines: list[int]  # the line on which each record ends
    header: int
    is_overlong: bool  # the next record has a cell past the limit

    @classmethod
    def from_bytes(cls, data: bytes, delimiter: str) -> "Opening":
        reader, found, lines, is_overlong = records(data, delimiter), [], [], False
        try:
            for record in islice(reader, OPENING_ROWS):
                found.append(record)
                lines.append(reader.line_num)
        except csv.Error as error:  # the full reading names any other fault
            is_overlong = "limit" in str(error)
        return cls(delimiter, found or [[]], lines, header_index(found), is_overlong)

    @property
    def titles(self) -> list[str]:
        return self.records[self.header]

    @property
    def body(self) -> list[list[str]]:
        return [record for record in self.records[self.header + 1 :] if filled(record)]

    def dialect(self) -> dict[str, Any]:
        """How polars is to read the rows under the header."""
        return {
            "glob": False,
            "has_header": False,
            "separator": self.delimiter,
            "skip_lines": self.lines[self.header],
            "schema": {str(n): pl.String for n in range(len(self.titles))},
            "missing_columns": "insert",
        }

    def merit(self) -> tuple[bool, float, int]:
        used = [record for record in self.records if filled(record)]
        split = sum(len(record) > 1 for record in used) / max(len(used), 1)
        return len(self.titles) > 1 and known_titles(self.titles) > 0, round(split, 1), len(self.titles)

    def is_padded(self) -> bool:
        """Whether it was typed as 'i1, w1, joy', so that the spaces belong to no cell."""
        cells = [cell for record in self.body for cell in record[1:] if cell]
        return 2 * sum(cell != cell.strip(" ") for cell in cells) > len(cells)


def best_opening(start: bytes) -> Opening:
    return max((Opening.from_bytes(start, delimiter) for delimiter in DELIMITERS), key=Opening.merit)


def read_delimited(data: bytes | mmap, name: str, path: Path, size: int | None = None) -> Iterator[Sheet]:
    """`data` is UTF-8. If it is mapped, it is the file at `path`."""
    if re.match(rb"[^\r\n]*+\r(?!\n)", data[:OPENING_BYTES]):  # an old Mac, or Python's csv module on Windows
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    start = data[:OPENING_BYTES]
    opening = best_opening(start)
    width = len(opening.titles)
    if width > MAX_COLUMNS:
        raise InputError(f"{name} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Save it as a long table.")
    if opening.is_overlong:
        raise too_long(name, len(opening.lines) + 1)
    if not filled(opening.titles):
        raise InputError(f"{name} is empty: no header was found. Check that it was saved.")
    is_open, has_guards = data[-1:] != b"\n" and bool(opening.body), data.find(b"'") >= 0
    titles = unguard(pl.Series(opening.titles)).to_list()
    row, ending = opening.header + 2, pl.Series(dtype=pl.String)
    batches = parse(data, path, opening, name, size)
    cells: pl.DataFrame | None = next(batches, pl.DataFrame(schema=opening.dialect()["schema"]))
    while cells is not None:
        following, ending = next(batches, None), pl.concat([ending.tail(ENDING_ROWS), cells[:, -1]])
        if following is None and is_open and (lacks_cells(data, opening) or ends_mid_word(ending)):
            raise cut_short(name, row + len(cells) - 1)
        bare = pl.DataFrame(list(map(unguard, cells))) if has_guards else cells
        yield without_empty_rows(Sheet.from_cells(name, titles, bare, row))
        row, cells = row + len(cells), following


def parse(data: bytes | mmap, path: Path, opening: Opening, name: str, size: int | None) -> Iterator[pl.DataFrame]:
    """polars reads for as long as the file keeps to RFC 4180, and Python's csv module reads the rest."""

    def quickly(source: bytes | Path) -> pl.LazyFrame:
        return pl.scan_csv(source, raise_if_empty=False, **opening.dialect())

    done = 0
    if not opening.is_padded():
        with suppress(pl.exceptions.PolarsError):
            scan = quickly(path if isinstance(data, mmap) else data)
            for cells in scan.collect_batches(chunk_size=size) if size else [scan.collect(engine="in-memory")]:
                yield cells
                done += len(cells)
            return
    if not size and len(data) > OPENING_BYTES and data[(end := data.rfind(b"\n") + 1) :].count(b'"') % 2:
        with suppress(pl.exceptions.PolarsError):  # spares a slow reading of a large truncated file
            raise cut_short(name, opening.header + 2 + len(quickly(data[:end]).collect()))
    with path.open("rb") if isinstance(data, mmap) else BytesIO(data) as file:
        rows = islice(parse_leniently(file, opening, name), done, None)
        while batch := list(islice(rows, size)):
            yield pl.DataFrame(batch, opening.dialect()["schema"], orient="row")


def parse_leniently(data: BinaryIO, opening: Opening, name: str) -> Iterator[list[str | None]]:
    """Allows what people type, such as a quote inside a cell, and names the row of what it cannot allow."""
    width, padded, row = len(opening.titles), opening.is_padded(), 0
    try:
        for row, record in enumerate(records(data, opening.delimiter, strict=True, skipinitialspace=padded), 1):
            if row <= opening.header + 1:
                continue
            if len(record) > width and filled(record[width:]):
                raise InputError(
                    f"{name}, row {row}: it has {len(record)} cells, but the header has {width}. "
                    f"Put quotes around a cell that contains {opening.delimiter!r}."
                )
            cells = [(cell.strip() if padded else cell) or None for cell in record[:width]]
            yield cells + [None] * (width - len(cells))
    except csv.Error as error:
        if "limit" in str(error):
            raise too_long(name, row + 1) from None
        if "end of data" in str(error):
            raise cut_short(name, row + 1) from None
        raise InputError(
            f"{name}, row {row + 1}: a quote or a line break is out of place. "
            "Put quotes around the whole cell, and double each quote inside it."
        ) from None


def ends_mid_word(column: pl.Series) -> bool:
    """Whether the last label is the start of one that others gave, and is given nowhere else."""
    last = (column[-1] or "").rpartition(SEPARATOR)[2]
    earlier = column.head(-1).tail(ENDING_ROWS).str.split(SEPARATOR).explode()
    longer = earlier.filter(earlier.str.contains(rf"^{pl.escape_regex(last)}\pL"))
    return last[-1:].isalpha() and longer.is_duplicated().any() and last not in earlier


def lacks_cells(data: bytes | mmap, opening: Opening) -> bool:
    """Whether the last record has fewer cells than any of the first."""
    start, quotes = len(data), 0
    for _ in range(1_000):  # back to the line on which the last record starts
        end, start = start, data.rfind(b"\n", 0, start)
        quotes += data[max(start, 0) : end].count(b'"')
        if quotes % 2 == 0 or start < 0:
            break
    with suppress(csv.Error):
        *_, last = records(data[start + 1 :], opening.delimiter)
        earlier = opening.body[:-1] or [opening.titles[: max(len(opening.titles) - 2, 3)]]  # MTurk leaves two out
        return bool(filled(last)) and len(last) < min(len(opening.titles), *map(len, earlier))
    return False


def cut_short(name: str, row: int) -> InputError:
    return InputError(
        f"{name}, row {row}: the file ends in the middle of this row, so it was probably truncated. "
        "Download it again. If it is whole, complete the row, close its quotes and end it with a line break."
    )


def too_long(name: str, row: int) -> InputError:
    return InputError(
        f"{name}, row {row}: a cell is longer than the limit of {MAX_CELL_BYTES:,} bytes. "
        "Shorten it, or look for a quote that is never closed."
    )
