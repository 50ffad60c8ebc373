"""Reads Excel and OpenDocument workbooks."""

from descant.core.errors import InputError
from descant.core.scheme import fold
from descant.io.files.grid import OPENING_ROWS, header_index, without_empty_rows
from descant.io.files.sheet import Sheet, listing
from descant.io.files.unpacking import damaged


def read_workbook(data: bytes, name: str, tab: str | None, role: str) -> Sheet:
    """The sheet named after '#', the only one that holds a table, or the one named for its role."""
    import fastexcel

    try:
        book = fastexcel.read_excel(data)
        named = [title for title in book.sheet_names if fold(title) == fold(tab or role)]
        if tab and not named:
            raise InputError(f"{name}: there is no such sheet. The workbook has {listing(book.sheet_names)}.")
        grids = {
            title: book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for title in named or book.sheet_names
        }
    except fastexcel.FastExcelError as error:
        raise damaged(name, "workbook, or not a workbook at all", error) from None
    used = {title: grid for title, grid in grids.items() if not grid.is_empty()}
    tables = {title: grid for title, grid in used.items() if min(grid.shape) > 1} or used
    if not tables:
        raise InputError(f"{name} is empty. Check that it was saved.")
    if len(tables) > 1:
        raise InputError(
            f"{name} has several sheets: {listing(tables)}. Name each one to read, as in '{name}#{next(iter(tables))}'."
        )
    (grid,) = tables.values()
    header = header_index(grid.head(OPENING_ROWS).rows())
    return without_empty_rows(Sheet.from_cells(name, grid.row(header), grid.slice(header + 1), header + 2))
