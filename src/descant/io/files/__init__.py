"""Opens whatever holds a table. A file is known by its content, never by its extension."""

import hashlib
import re
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from mmap import ACCESS_READ, mmap
from os import PathLike
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl

from descant.core.errors import InputError, warn
from descant.core.scheme import fold
from descant.io.files.delimited import read_delimited, too_long
from descant.io.files.grid import OPENING_ROWS, header_index, without_empty_rows, without_total
from descant.io.files.records import from_pandas, read_json
from descant.io.files.sheet import FRAME, Sheet, listing
from descant.io.limits import MAX_CELL_BYTES, MAX_GROWTH, MAX_UNPACKED_BYTES, UNPACKED_ALLOWANCE_BYTES
from descant.io.options import Source

Data = TypeVar("Data", bound=bytes | mmap)

GZIP, ZIP, OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
NOT_TABLES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*|....ftyp(?:hei|avif)|BM....\0\0": "a picture",
    rb"%PDF-": "a PDF document",
    rb"SQLite format 3": "a database",
    rb"\$FL[23]@": "an SPSS file",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!": "packed with something other than gzip or zip",
    rb"(?i)\s*<(?:!doctype|html|\?xml|svg)": "a web page or XML",
}
JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*[\[\]{])')
# A larger file is mapped, since copying it into memory would take as long as parsing it.
MAPPED_BYTES = 2**22
# Far fewer files are valid Shift-JIS than are valid Windows-1252, so it comes first.
ENCODINGS = ["cp932", "cp1252", "utf_16", "utf_16_le", "utf_16_be"]
# What a Western accent, apostrophe or sign becomes when it is taken for Shift-JIS: one character, alone or in a word.
STRAY = re.compile(r"(?<![^\0-\x7f])(?:(?<=[A-Za-z])[^\0-\x7f]|[^\0-\x7f](?=[A-Za-z])|[\uff61-\uff9f])(?![^\0-\x7f])")


@dataclass
class Loader:
    """Opens a study's files, and remembers the SHA-256 of each by its path."""

    encoding: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    totals: int = 0  # rows of totals that were left out of the answers

    def load(self, source: Source, role: str = "table") -> Sheet:
        if isinstance(source, str | PathLike):
            return self.open(str(source), role)
        name = FRAME.format(role)
        if isinstance(source, pl.DataFrame | pl.LazyFrame):
            frame = source if isinstance(source, pl.DataFrame) else source.collect()
            return Sheet.from_cells(name, frame.columns, frame, 0)
        if hasattr(source, "iloc") and hasattr(source, "columns"):
            return from_pandas(source, name)
        raise InputError(f"The {role} must be a path, or a pandas or polars frame, not {type(source).__name__}.")

    def open(self, name: str, role: str) -> Sheet:
        path, tab = Path(name).expanduser(), None
        try:
            if "#" in name and not path.exists() and (book := Path(name.rpartition("#")[0])).is_file():
                path, tab = book, name.rpartition("#")[2]
            with path.open("rb") as file:
                is_large = path.stat().st_size > MAPPED_BYTES
                data = mmap(file.fileno(), 0, access=ACCESS_READ) if is_large else file.read()
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror}. Check the path of the {role}.") from None
        with ThreadPoolExecutor(1) as pool:
            digest = pool.submit(hashlib.sha256, data)
            sheet = self.parse(data, name, path, tab, role)
        self.files[str(path)] = digest.result().hexdigest()
        # A list of records, such as a task's annotations, is not one cell.
        text = pl.col(pl.String)
        if sheet.cells.select(pl.any_horizontal(False, text.str.len_bytes().max() > MAX_CELL_BYTES)).item():
            overlong = pl.any_horizontal((text.str.len_bytes() > MAX_CELL_BYTES) & ~text.str.starts_with("[{"))
            for row in sheet.rows.filter(sheet.cells.select(overlong).to_series()).head(1):
                raise too_long(name, row)
        table = without_total(sheet)
        self.totals += (len(sheet) - len(table)) * (role == "answers")
        return table

    def parse(self, data: bytes | mmap, name: str, path: Path, tab: str | None, role: str) -> Sheet:
        if data[:4].startswith((GZIP, ZIP)):
            data = unpack(bytes(data), name)
        start = data[:4096]
        if start.startswith((ZIP, OLD_EXCEL)):
            return read_workbook(bytes(data), name, tab, role)
        if start.startswith(b"PAR1") and b"\0" in start:
            return read_parquet(path if isinstance(data, mmap) else data, name)
        for signature, kind in NOT_TABLES.items():
            if re.match(signature, start, re.DOTALL):
                raise InputError(f"{name} is {kind}, not a table. Give CSV, TSV, Excel, JSON or Parquet.")
        data = as_utf8(data, name, self.encoding)
        return read_json(bytes(data), name) if JSON.match(data) else read_delimited(data, name, path)


def damaged(name: str, kind: str, error: Exception) -> InputError:
    reason = str(error).partition("\n")[0]
    return InputError(f"{name} is a damaged or truncated {kind} ({reason}). Download or save it again.")


def unpack(data: bytes, name: str) -> bytes:
    """The content of a gzip file, or of a zip file that holds one file. A workbook stays as it is."""
    import gzip
    import zipfile

    def check(packed: int, unpacked: int) -> None:
        if unpacked > (limit := min(MAX_UNPACKED_BYTES, max(UNPACKED_ALLOWANCE_BYTES, MAX_GROWTH * packed))):
            raise InputError(f"{name} unpacks to more than the limit of {limit >> 20:,} MiB. Give it as a plain file.")

    try:
        if data.startswith(GZIP):
            packed, content = BytesIO(data), BytesIO()
            for piece in iter(partial(gzip.GzipFile(fileobj=packed).read, 2**20), b""):
                content.write(piece)
                check(packed.tell(), content.tell())
            return content.getvalue()
        archive = zipfile.ZipFile(BytesIO(data))
        check(len(data), sum(member.file_size for member in archive.infolist()))
        members = [member for member in archive.namelist() if not re.search(r"/$|^__MACOSX/|\.DS_Store$", member)]
        if {"[Content_Types].xml", "mimetype"} & set(members):
            return data
        if len(members) != 1:
            raise InputError(f"{name} holds several files ({listing(members)}). Unpack it, and name those to read.")
        return archive.read(members[0])
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise damaged(name, "archive", error) from None


def as_utf8(data: Data, name: str, encoding: str | None) -> Data | bytes:
    if 10 * data[:4096].count(0) <= len(data[:4096]):  # UTF-16 is full of zeros
        try:
            if np.frombuffer(data, np.uint8).max(initial=0) < 128 or str(data, "utf-8"):
                return data
        except UnicodeDecodeError as error:
            if error.reason == "unexpected end of data" and not data[: error.start].isascii():
                raise damaged(name, "text file", error) from None
    if encoding:
        try:
            return str(data, encoding).encode()
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{name} cannot be read as {encoding} ({error}). Check --encoding.") from None
    from charset_normalizer import from_bytes

    matches = from_bytes(bytes(data), threshold=0.5, cp_isolation=ENCODINGS, preemptive_behaviour=False)
    best = min(matches, key=lambda match: doubt(match.encoding, str(match)), default=None)
    if best is None or "\0" in str(best):
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16, Windows-1252 or Shift-JIS. "
            "If it is a table, save it as CSV UTF-8 or name its encoding with --encoding."
        )
    if not best.encoding.startswith("utf"):
        warn(f"{name} is not UTF-8, and was read as {best.encoding}. If its letters look wrong, give --encoding.")
    return str(best).encode()


def doubt(encoding: str, text: str) -> tuple[bool, bool, int]:
    """Short labels often fit several encodings, and the library then ranks them by chance."""
    return "\0" in text, encoding == "cp932" and bool(STRAY.search(text[:100_000])), ENCODINGS.index(encoding)


def read_parquet(source: bytes | Path, name: str) -> Sheet:
    try:
        frame = pl.read_parquet(source, glob=False, hive_partitioning=False)
    except pl.exceptions.PolarsError as error:
        raise damaged(name, "Parquet file", error) from None
    return Sheet.from_cells(name, frame.columns, frame, 1)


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
