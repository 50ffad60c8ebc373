"""Opens whatever holds a table. A file is known by its content, never by its extension."""

import hashlib
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from mmap import ACCESS_READ, mmap
from os import PathLike
from pathlib import Path

import polars as pl

from descant.core.errors import InputError, option
from descant.core.paths import user_path
from descant.io.authorship import digest
from descant.io.files.delimited import read_delimited, too_long
from descant.io.files.frames import read_frame
from descant.io.files.grid import may_end_in_total, without_total
from descant.io.files.records import read_json
from descant.io.files.sheet import Sheet
from descant.io.files.unpacking import GZIP, ZIP, as_utf8, damaged, unpack
from descant.io.files.workbook import read_workbook
from descant.io.limits import MAX_CELL_BYTES
from descant.io.options import Source

OLD_EXCEL = b"\xd0\xcf\x11\xe0"
NOT_TABLES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*|....ftyp(?:hei|avif)|BM....\0\0": "a picture",
    rb"%PDF-": "a PDF document",
    rb"SQLite format 3": "a database",
    rb"\$FL[23]@": "an SPSS file",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!": "packed with something other than gzip or zip",
    rb"(?i)\s*<(?:!doctype|html|\?xml|svg)": "a web page or XML",
    rb'(?:```|//|#)[^\n]*\n\s*(?:\[\s*)?\{\s*"': "JSON under a comment or a code fence",
}
JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*[\[\]{])')
# A larger file is mapped, since copying it into memory would take as long as parsing it.
MAPPED_BYTES = 2**22


@dataclass
class Loader:
    """Opens a study's files, and remembers the SHA-256 of each by its path."""

    encoding: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    folder: Path = field(default_factory=Path.cwd)  # a cluster's workers have another

    def locate(self, path: str | PathLike[str]) -> Path:
        return self.folder / user_path(path)

    def load(self, source: Source, role: str = "table") -> Sheet:
        if not isinstance(source, str | PathLike):
            return read_frame(source, role)
        (sheet,) = self.batches(source, role)
        return sheet

    def batches(self, source: str | PathLike[str], role: str, size: int | None = None) -> Iterator[Sheet]:
        """Parquet and CSV come in batches of about `size` rows. Anything else comes whole."""
        name = str(source)
        try:
            path, part = split_part(name, self.folder)
            with (found := self.locate(path)).open("rb") as file:
                is_large = found.stat().st_size > MAPPED_BYTES
                data = mmap(file.fileno(), 0, access=ACCESS_READ) if is_large else file.read()
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror}. Check the path of the {role}.") from None
        with ThreadPoolExecutor(1) as pool:
            hashing = None if size else pool.submit(hashlib.sha256, data)
            sheets = self.parse(data, name, found, part, role, size)
            sheet, is_whole = next(sheets), True
            for following in sheets:
                yield within_cell_limit(sheet)
                sheet, is_whole = following, False
        if not is_whole and may_end_in_total(sheet):
            raise InputError(f"{name} may end with a row of totals. Remove it, or give {option('stream', False)}.")
        yield without_total(within_cell_limit(sheet))
        self.files[str(path)] = hashing.result().hexdigest() if hashing else digest(found)

    def parse(
        self, data: bytes | mmap, name: str, path: Path, part: str | None, role: str, size: int | None
    ) -> Iterator[Sheet]:
        if data[:4].startswith((GZIP, ZIP)):
            data, part = unpack(bytes(data), name, part)
        start = data[:4096]
        if start.startswith((ZIP, OLD_EXCEL)):
            return iter([read_workbook(bytes(data), name, part, role)])
        if start.startswith(b"PAR1") and b"\0" in start:
            return read_parquet(path if isinstance(data, mmap) else data, name, size)
        for signature, kind in NOT_TABLES.items():
            if re.match(signature, start, re.DOTALL):
                raise InputError(f"{name} is {kind}, not a table. Give CSV, TSV, Excel, JSON or Parquet.")
        data = as_utf8(data, name, self.encoding)
        if JSON.match(data):
            return iter([read_json(bytes(data), name)])
        return read_delimited(data, name, path, size, role == "answers")


def split_part(name: str, folder: Path) -> tuple[Path, str | None]:
    """'book.xlsx#Rater #1' is a file and a part of it. Either may have a # in its own name."""
    for end in reversed([mark.start() for mark in re.finditer("#|$", name)]):
        if (folder / user_path(name[:end])).is_file():
            return user_path(name[:end]), name[end + 1 :] or None
    return user_path(name), None


def within_cell_limit(sheet: Sheet) -> Sheet:
    """Refuses a cell past the limit. A list of records, such as a task's annotations, is not one cell."""
    text = pl.col(pl.String)
    if sheet.cells.select(pl.any_horizontal(False, text.str.len_bytes().max() > MAX_CELL_BYTES)).item():
        overlong = pl.any_horizontal((text.str.len_bytes() > MAX_CELL_BYTES) & ~text.str.starts_with("[{"))
        for row in sheet.rows.filter(sheet.cells.select(overlong).to_series()).head(1):
            raise too_long(sheet.name, row)
    return sheet


def read_parquet(source: bytes | Path, name: str, size: int | None) -> Iterator[Sheet]:
    try:
        scan, row = pl.scan_parquet(source, glob=False, hive_partitioning=False), 1
        in_batches = size and scan.select(pl.len()).collect().item()
        for frame in scan.collect_batches(chunk_size=size) if in_batches else [scan.collect()]:
            yield Sheet.from_cells(name, frame.columns, frame, row)
            row += len(frame)
    except pl.exceptions.PolarsError as error:
        raise damaged(name, "Parquet file", error) from None
