"""study.sqlite: who took part, and what they were shown and answered. schema.sql describes it."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import polars as pl

from descant.core.errors import InputError

NAME = "study.sqlite"
FORMAT = 1
APPLICATION = int.from_bytes(b"dsct")

Schema = Mapping[str, type[pl.DataType]]


def connect(path: Path | None) -> sqlite3.Connection:
    """Open or create a database, in memory without a path. Transactions are the caller's to begin."""
    if path and not path.exists():
        path.touch(0o600)
    db = sqlite3.connect(path or ":memory:", timeout=10, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    try:
        # FULL: a commit has reached the disk, so an acknowledged answer outlives even a power cut.
        db.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        if not value(db, "SELECT count(*) FROM sqlite_master"):
            schema = files("descant.study").joinpath("schema.sql").read_text("utf-8")
            db.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN; {schema}"
                f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT}; COMMIT"
            )
        if value(db, "PRAGMA application_id") != APPLICATION:
            raise InputError(f"{path} is another program's database. Move it out of the study folder.")
        if (version := value(db, "PRAGMA user_version")) > FORMAT:
            raise InputError(f"{path} has format version {version}, from a later descant. Upgrade descant.")
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a damaged, locked or unwritable database into a message."""
    try:
        yield
    except (sqlite3.DatabaseError, PermissionError) as error:
        remedy = "Check that the folder is writable and the disk has room; if the file is damaged, restore a backup."
        raise InputError(f"{path}: {error}. {remedy}") from error


@contextmanager
def opened(folder: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction, which sees one moment of a study even while the server runs."""
    path = folder / NAME
    if not path.is_file():
        raise InputError(f"{folder} has no answers yet: there is no {NAME}. Collect some with `descant serve`.")
    with explained(path), closing(connect(path)) as db, db:
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield db


def value(db: sqlite3.Connection, query: str, *parameters: Any) -> Any:
    row = db.execute(query, parameters).fetchone()
    return row and row[0]


def fact(db: sqlite3.Connection, name: str) -> Any:
    return json.loads(value(db, "SELECT value FROM facts WHERE name = ?", name) or "null")


def set_fact(db: sqlite3.Connection, name: str, content: Any) -> None:
    db.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(content, ensure_ascii=False)))


def frame(db: sqlite3.Connection, query: str, schema: Schema) -> pl.DataFrame:
    """The columns of a query that `schema` names. Floats keep 15 digits.

    Each column travels as one JSON text. Fetching rows would hold the interpreter, which a running server needs.
    """
    texts = db.execute(f"SELECT {', '.join(f'json_group_array({name})' for name in schema)} FROM ({query})").fetchone()
    return pl.DataFrame(
        {
            name: pl.Series([text]).str.json_decode(pl.List(pl.Int8 if kind is pl.Boolean else kind)).item().cast(kind)
            for (name, kind), text in zip(schema.items(), texts, strict=True)
        }
    )
