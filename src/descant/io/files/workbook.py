"""Reads Excel and OpenDocument workbooks."""

import re
import zipfile
from functools import reduce

from descant.core.errors import InputError
from descant.core.phrases import quoted
from descant.core.scheme import fold
from descant.io.ambiguity import Ambiguous
from descant.io.files.grid import OPENING_ROWS, find_header, without_empty_rows
from descant.io.files.sheet import Sheet
from descant.io.files.unpacking import ZIP, SeveralParts, damaged, open_zip
from descant.io.limits import MAX_EMPTY_CELLS

EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def read_workbook(data: bytes, name: str, tab: str | None, role: str) -> Sheet:
    """The sheet named after '#', the only one that holds a table, or the one named for its role."""
    import fastexcel

    try:
        if data.startswith(ZIP):
            check_extent(open_zip(data, name), name)
        book = fastexcel.read_excel(data)
        named = [title for title in book.sheet_names if fold(title) == fold(tab or role)]
        if tab and not named:
            raise InputError(f"{name}: there is no such sheet. The workbook has {quoted(book.sheet_names)}.")
        grids = {
            title: book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for title in named or book.sheet_names
        }
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise damaged(name, "workbook, or not a workbook at all", error) from None
    used = {title: grid for title, grid in grids.items() if not grid.is_empty()}
    sheets = {}
    for title, grid in ({title: grid for title, grid in used.items() if min(grid.shape) > 1} or used).items():
        titles, first = find_header(grid.head(OPENING_ROWS).rows(), may_lack=role == "answers")
        sheets[title] = without_empty_rows(Sheet.from_cells(name, titles, grid.slice(first), first + 1))
    if not sheets:
        raise InputError(f"{name} is empty. Check that it was saved.")
    if len(sheets) == 1:
        return sheets.popitem()[1]
    cause = f"{name} has several sheets: {quoted(sheets)}."
    if role != "answers":
        raise InputError(f"{cause} Name the one to read, as in '{name}#{next(iter(sheets))}'.")
    alike: dict[frozenset[str], list[str]] = {}
    for title, sheet in sheets.items():
        alike.setdefault(frozenset(sheet.keyed), []).append(title)
    if len(alike) == 1:
        raise SeveralParts(cause, list(sheets))
    readings = {
        quoted(titles): {"instead": name, "answers": [f"{name}#{title}" for title in titles]}
        for titles in alike.values()
    }
    raise Ambiguous(f"{cause} Which hold the answers?", readings)


def check_extent(book: zipfile.ZipFile, name: str) -> None:
    """A sheet is loaded as a rectangle, so one cell far from the table could take all memory."""

    def area(letters: bytes, row: bytes) -> int:
        return reduce(lambda number, letter: 26 * number + letter - 64, letters, 0) * int(row)

    for member in book.infolist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
            with book.open(member) as file:
                stated, most = EXTENT.search(file.read(4096)), MAX_EMPTY_CELLS + member.file_size
            if stated and area(*stated.groups()) <= most:
                continue
            cells = FILLED_CELL.findall(book.read(member))
            right = max(cells, key=lambda cell: (len(cell[0]), cell[0]), default=(b"A", b"1"))
            if cells and area(right[0], cells[-1][1]) > most:
                far = " and ".join(dict.fromkeys(b"".join(cell).decode() for cell in (cells[-1], right)))
                raise InputError(
                    f"{name} has a stray cell far from its table: it reaches to {far}. "
                    "Delete the rows and columns outside the table, and save it again."
                )
