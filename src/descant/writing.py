"""Writes results whole or not at all, and never over an input."""

import json
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from descant.errors import InputError

# A table, text, bytes, JSON, a table too large for memory in pieces, or None to remove an earlier run's file.
Content = pl.DataFrame | str | bytes | dict[str, Any] | Iterable[pl.DataFrame] | None


def write_files(out: str | PathLike[str], files: Mapping[str, Content], inputs: Iterable[str] = ()) -> Path:
    folder = Path(out)
    for name in files:
        if any((folder / name).resolve() == Path(path).resolve() for path in inputs):
            raise InputError(f"{folder / name} is an input, and would be overwritten. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        for name, content in files.items():
            path = Path(scratch, name)
            if content is None:
                continue
            if isinstance(content, bytes):
                path.write_bytes(content)
                continue
            if isinstance(content, str | dict):
                path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), "utf-8")
                continue
            with path.open("wb") as file:
                for n, piece in enumerate([content] if isinstance(content, pl.DataFrame) else content):
                    piece.write_csv(file, include_header=n == 0)
        for name, content in files.items():
            if content is None:
                (folder / name).unlink(missing_ok=True)
            else:
                Path(scratch, name).replace(folder / name)
    return folder
