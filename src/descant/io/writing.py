"""Writes results whole or not at all, never over an input, and so that no spreadsheet runs a cell."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl

from descant.core.errors import InputError
from descant.io.cells import guard

# A table, text, bytes, JSON, a table too large for memory in pieces, or None to remove an earlier run's file.
Content = pl.DataFrame | str | bytes | dict[str, Any] | Iterable[pl.DataFrame] | None

# As many as float32 holds. They are significant digits, so a small probability stays what it is.
DIGITS = 7
ROWS_AT_ONCE = 1_000_000


def write_files(out: str | PathLike[str], files: Mapping[str, Content], inputs: Iterable[str] = ()) -> Path:
    """Writes each file under the folder `out`. If one fails or is interrupted, the folder stays as it was."""
    folder = Path(out).expanduser()
    sources = [Path(path) for path in inputs if Path(path).exists()]
    is_input = {name: any((folder / name).exists() and (folder / name).samefile(s) for s in sources) for name in files}
    # An input that bears the name of a stale result is simply left alone.
    files = {name: content for name, content in files.items() if content is not None or not is_input[name]}
    for name in files:
        if is_input[name]:
            raise InputError(f"{folder / name} is an input, and would be overwritten. Choose another --out.")
        if (folder / name).is_dir():
            raise InputError(f"{folder / name} is a folder, and a file is to go there. Choose another --out.")
    if folder.exists() and not folder.is_dir():
        what = "an input" if any(map(folder.samefile, sources)) else "a file"
        raise InputError(f"{folder} is {what}, but --out names the folder to write into. Choose another --out.")
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".descant-", dir=folder) as scratch:
            swap_in(files, folder, Path(scratch))
    except BaseException as error:
        for path in made:
            with suppress(OSError):
                path.rmdir()
        if isinstance(error, OSError):
            raise InputError(
                f"Nothing was written to {folder}: {error.strerror or error}. Choose another --out."
            ) from None
        raise
    return folder


def swap_in(files: Mapping[str, Content], folder: Path, scratch: Path) -> None:
    """Every file is complete before any is moved, and those that it replaces are kept until all have been."""
    moves: list[tuple[Path, Path]] = []
    for n, (name, content) in enumerate(files.items()):
        target = folder / name
        if target.exists():
            moves.append((target, scratch / f"{n}.old"))
        if content is not None:
            with (scratch / str(n)).open("wb") as file:
                write(content, file)
            moves.append((scratch / str(n), target))
    begun = 0
    try:
        for source, target in moves:
            begun += 1
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
    except BaseException:
        for source, target in reversed(moves[:begun]):
            if not source.exists():
                target.replace(source)
        raise


def write(content: pl.DataFrame | str | bytes | dict[str, Any] | Iterable[pl.DataFrame], file: BinaryIO) -> None:
    if isinstance(content, dict):
        content = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    if isinstance(content, str | bytes):
        file.write(content.encode() if isinstance(content, str) else content)
        return
    if isinstance(content, pl.DataFrame):
        content = content.iter_slices(ROWS_AT_ONCE) if len(content) else [content]
    for n, piece in enumerate(content):
        presentable(piece).write_csv(file, include_header=n == 0)


def as_csv(table: pl.DataFrame, header: bool = True) -> str:
    """For a list that a platform wants without a header."""
    return presentable(table).write_csv(include_header=header)


def presentable(table: pl.DataFrame) -> pl.DataFrame:
    titles = guard(pl.Series(table.columns, dtype=pl.String))
    return pl.DataFrame([tidy(column).alias(title) for column, title in zip(table, titles, strict=True)])


def tidy(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.String | pl.Categorical | pl.Enum):
        return guard(column.cast(pl.String)).replace("", None)
    if column.dtype == pl.Float64 and column.name != "position":  # positions are the user's, and must stay apart
        column = column.round_sig_figs(DIGITS).zip_with(column.abs() < 10**DIGITS, column.round())
    return column.fill_nan(None) if column.dtype.is_float() else column
