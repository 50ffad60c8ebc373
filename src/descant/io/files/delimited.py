"""Reads CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BytesIO, TextIOWrapper
from itertools import islice
from mmap import mmap
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from descant.core.dataset import SEPARATOR
from descant.core.errors import InputError
from descant.io.files.cells import unguard
from descant.io.files.grid import OPENING_ROWS, filled, find_header, known_titles, without_empty_rows
from descant.io.files.sheet import Sheet, plain
from descant.io.files.titles import KNOWN
from descant.io.limits import MAX_CELL_BYTES, MAX_COLUMNS

DELIMITERS = ",\t;|"
OPENING_BYTES = 4 * MAX_CELL_BYTES
ENDING_ROWS = 100_000
MOST_CHECKED_COLUMNS = 100

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))


def csv_reader(file: BinaryIO, delimiter: str, quoting: bool, **dialect: Any) -> Any:
    text = TextIOWrapper(file, "utf-8-sig", "replace", newline="\n")
    return csv.reader(text, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE, **dialect)


@dataclass(frozen=True)
class Opening:
    """A file's first records under one delimiter."""

    delimiter: str
    records: list[list[str]]
    lines: list[int]  # the line on which each record ends
    titles: list[str]
    first: int  # the first record under the header
    is_overlong: bool  # the next record has a cell past the limit
    quoting: bool  # or else quotation marks are text

    @classmethod
    def from_bytes(cls, data: bytes, delimiter: str, may_lack_header: bool, quoting: bool = True) -> "Opening":
        reader, found, lines, is_overlong = csv_reader(BytesIO(data), delimiter, quoting), [], [], False
        try:
            for record in islice(reader, OPENING_ROWS):
                found.append(record)
                lines.append(reader.line_num)
        except csv.Error as error:  # the full reading names any other fault
            is_overlong = "limit" in str(error)
        titles, first = find_header(found, may_lack_header)
        if data.startswith(b'"') and len(found) > first and all(len(row) == len(titles) + 1 for row in found[first:]):
            titles = ["", *titles]  # R's write.table gives the row names no title
        return cls(delimiter, found, lines, titles, first, is_overlong, quoting)

    @property
    def body(self) -> list[list[str]]:
        return [record for record in self.records[self.first :] if filled(record)]

    @property
    def header_lines(self) -> int:
        return self.lines[self.first - 1] if self.first else 0

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema({str(n): pl.String for n in range(len(self.titles))})

    def scan(self, source: bytes | Path) -> pl.LazyFrame:
        """The rows under the header."""
        return pl.scan_csv(
            source,
            glob=False,
            has_header=False,
            separator=self.delimiter,
            skip_lines=self.header_lines,
            quote_char='"' if self.quoting else None,
            schema=self.schema,
            missing_columns="insert",
            raise_if_empty=False,
        )

    def merit(self) -> tuple[bool, float, bool, bool, int]:
        used = [record for record in self.records if filled(record)]
        split = sum(len(record) > 1 for record in used) / max(len(used), 1)
        is_titled = known_titles(self.titles) > 0 or not KNOWN.isdisjoint(map(plain, self.titles))
        is_first = not any(map(filled, self.records[: max(self.first - 1, 0)]))
        # Cells hold commas far more often than tabs.
        is_tabbed = self.delimiter == "\t" and len(set(map(len, used))) == 1
        return len(self.titles) > 1 and is_titled, round(split, 1), is_first, is_tabbed, len(self.titles)

    def is_padded(self) -> bool:
        """Whether it was typed as 'i1, w1, joy', so that the spaces belong to no cell."""
        cells = [cell for record in self.body for cell in record[1:] if cell]
        return 2 * sum(cell != cell.strip(" ") for cell in cells) > len(cells)


def best_opening(data: bytes | mmap, path: Path, may_lack_header: bool) -> Opening:
    start = data[:OPENING_BYTES]
    marks = [mark for mark in DELIMITERS if mark == "," or mark.encode() in start]
    opening = max((Opening.from_bytes(start, mark, may_lack_header) for mark in marks), key=Opening.merit)
    if has_quotes_as_text(data, path, opening):
        return Opening.from_bytes(start, opening.delimiter, may_lack_header, quoting=False)
    return opening


def read_delimited(
    data: bytes | mmap, name: str, path: Path, size: int | None, may_lack_header: bool
) -> Iterator[Sheet]:
    """`data` is UTF-8. If it is mapped, it is the file at `path`."""
    if re.match(rb"[^\r\n]*+\r(?!\n)", data[:OPENING_BYTES]):  # an old Mac, or Python's csv module on Windows
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    opening = best_opening(data, path, may_lack_header)
    width = len(opening.titles)
    if width > MAX_COLUMNS:
        raise InputError(f"{name} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Save it as a long table.")
    if opening.is_overlong:
        raise too_long(name, len(opening.lines) + 1)
    if not filled(opening.titles) and not opening.body:
        raise InputError(f"{name} is empty: no header was found. Check that it was saved.")
    is_open, has_guards = data[-1:] != b"\n" and bool(opening.body), data.find(b"'") >= 0
    titles = pl.Series(opening.titles)
    titles = unguard(titles if opening.quoting else unquote(titles))
    is_from_r, has_quotes = is_written_by_r(data, opening), data.find(b'"') >= 0
    if is_from_r:
        data = without_bare_na(data, opening)
    row, ending = opening.first + 1, pl.Series(dtype=pl.String)
    batches = parse(data, path, opening, name, size)
    cells: pl.DataFrame | None = next(batches, pl.DataFrame(schema=opening.schema))
    while cells is not None:
        following, ending = next(batches, None), pl.concat([ending.tail(ENDING_ROWS), cells[:, -1]])
        if following is None and is_open and (lacks_cells(data, opening) or ends_mid_word(ending)):
            raise cut_short(name, row + len(cells) - 1)
        bare = cells if opening.quoting else pl.DataFrame(list(map(unquote, cells)))
        bare = pl.DataFrame(list(map(unguard, bare))) if has_guards else bare
        sheet = replace(Sheet.from_cells(name, titles.to_list(), bare, row), null_is_missing=is_from_r)
        # With a line for each row, no cell holds a line break. Counting lines is far quicker than searching cells.
        if has_quotes and (size or count_lines(data) > opening.header_lines + len(cells)):
            refuse_swallowed_rows(sheet, opening.delimiter)
        yield without_empty_rows(sheet)
        row, cells = row + len(cells), following


def count_lines(data: bytes | mmap) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n"))) + 1


def has_quotes_as_text(data: bytes | mmap, path: Path, opening: Opening) -> bool:
    """Whether every line is one whole row, and some cell starts with a quotation mark that does not enclose it."""
    mark, width = pl.escape_regex(opening.delimiter), len(opening.titles)
    is_cut_short = data[data.rfind(b"\n") + 1 :].count(b'"') % 2
    if width < 2 or data.find(b'"') < 0 or is_cut_short or (opening.delimiter != "\t" and len(data) > OPENING_BYTES):
        return False
    lines = pl.scan_lines(path if isinstance(data, mmap) else data, glob=False).slice(opening.header_lines)
    line = pl.col("line")
    is_whole = (line.str.count_matches(mark) == width - 1) | ~line.str.contains(r"\S")
    enclosed = rf'(?:"(?:[^"{mark}]|"")*"|[^"{mark}][^{mark}]*|)'
    is_regular = line.str.contains(rf"^{enclosed}(?:{mark}{enclosed})*\r?$")
    found: bool = lines.select(is_whole.all() & ~is_regular.all()).collect().item()
    # A row with too few cells may make up its number with a quoted delimiter.
    return found and not all(len(row) < width and opening.delimiter in "".join(row) for row in opening.body[:1])


def unquote(cells: pl.Series) -> pl.Series:
    """Where quotation marks are text, a cell that they enclose as the standard says has still been quoted."""
    inner = cells.str.extract(r'^"((?:[^"]|"")*)"$').str.replace_all('""', '"', literal=True)
    return inner.fill_null(cells)


def refuse_swallowed_rows(sheet: Sheet, delimiter: str) -> None:
    """A quotation mark that a later row closes makes one cell of all the rows between."""
    mark, width = pl.escape_regex(delimiter), len(sheet.columns)
    cell = rf"{mark}(?:[^ \n{mark}][^\n{mark}]*)?" if delimiter != "\t" else r"\t[^\n\t]*"
    start = rf"(?:[^\n{mark}]|{mark} )*" if delimiter != "\t" else r"[^\n\t]*"
    for n, column in enumerate(sheet.columns if 2 < width <= MOST_CHECKED_COLUMNS else ()):
        if (broken := sheet[column].str.contains("\n", literal=True)).any():
            first, whole, last = (rf"{start}(?:{cell}){{{count}}}" for count in (width - 1 - n, width - 1, n))
            rows = rf"^{first}(?:\n{whole})*\n{last}$"
            fault = "starts with a quotation mark that swallows the next rows. Quote the cell, and double the mark."
            sheet.refuse(broken & sheet[column].str.contains(rows), column, fault)


def is_written_by_r(data: bytes | mmap, opening: Opening) -> bool:
    """R quotes every title and every text, so a bare NA is no label."""
    mark = opening.delimiter.encode()
    header = mark.join(b'"%s"' % title.encode() for title in opening.titles if title)
    return bool(header) and header in data[: len(header) + 100] and data.find(mark + b"NA") >= 0


def without_bare_na(data: bytes | mmap, opening: Opening) -> bytes:
    mark = re.escape(opening.delimiter.encode())
    pieces = data[:].split(b'"')  # every other piece is outside the quotes
    outside = re.sub(rb"(?<=[%s\n])NA(?=[%s\r\n]|$)" % (mark, mark), b"", b'"'.join(pieces[::2]))
    pieces[::2] = outside.split(b'"')
    return b'"'.join(pieces)


def parse(data: bytes | mmap, path: Path, opening: Opening, name: str, size: int | None) -> Iterator[pl.DataFrame]:
    """polars reads for as long as the file keeps to RFC 4180, and Python's csv module reads the rest."""
    done = 0
    if not opening.is_padded():
        with suppress(pl.exceptions.PolarsError):
            scan = opening.scan(path if isinstance(data, mmap) else data)
            for cells in scan.collect_batches(chunk_size=size) if size else [scan.collect(engine="in-memory")]:
                yield cells
                done += len(cells)
            return
    if not size and len(data) > OPENING_BYTES and data[(end := data.rfind(b"\n") + 1) :].count(b'"') % 2:
        with suppress(pl.exceptions.PolarsError):  # spares a slow reading of a large truncated file
            raise cut_short(name, opening.first + 1 + len(opening.scan(data[:end]).collect()))
    with path.open("rb") if isinstance(data, mmap) else BytesIO(data) as file:
        rows = islice(parse_leniently(file, opening, name), done, None)
        while batch := list(islice(rows, size)):
            yield pl.DataFrame(batch, opening.schema, orient="row")


def parse_leniently(data: BinaryIO, opening: Opening, name: str) -> Iterator[list[str | None]]:
    """Allows what people type, such as a quote inside a cell, and names the row of what it cannot allow."""
    width, padded, row = len(opening.titles), opening.is_padded(), 0
    records = csv_reader(data, opening.delimiter, opening.quoting, strict=True, skipinitialspace=padded)
    try:
        for row, record in enumerate(records, 1):
            if row <= opening.first:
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
        if quotes % 2 == 0 or not opening.quoting or start < 0:
            break
    with suppress(csv.Error):
        *_, last = csv_reader(BytesIO(data[start + 1 :]), opening.delimiter, opening.quoting)
        earlier = opening.body[:-1] or [opening.titles[: max(len(opening.titles) - 2, 3)]]  # MTurk leaves two out
        is_last_line = last[:1] == ["END OF FILE"]  # as Gorilla writes
        return bool(filled(last)) and not is_last_line and len(last) < min(len(opening.titles), *map(len, earlier))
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
