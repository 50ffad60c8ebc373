"""Connections and transactions, and the study's named facts."""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from descant.core.errors import InputError, warn
from descant.study.store import migration

NAME = "study.sqlite"
# Another command soon closes the database. A server does not.
UPGRADE_WAIT_MS = 2000

Database = sqlite3.Connection
Error = sqlite3.Error
Schema = Mapping[str, type[pl.DataType]]


def file_uri(path: Path, access: str = "mode=rw") -> str:
    return f"{path.resolve().as_uri()}?{access}"


def connect(path: Path | None, access: str = "mode=rw") -> Database:
    """A database as it is, or an empty one in memory. Transactions are the caller's to begin."""
    uri = file_uri(path, access) if path else ":memory:"
    db = sqlite3.connect(uri, timeout=10, isolation_level=None, check_same_thread=False, uri=True)
    try:
        # FULL: a commit has reached the disk, so an acknowledged answer outlives even a power cut.
        db.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
    except BaseException:
        db.close()
        raise
    return db


def in_memory() -> Database:
    """An empty study."""
    migration.run_script(db := connect(None), "schema.sql")
    return db


def exists(folder: Path) -> bool:
    return (folder / NAME).is_file()


@contextmanager
def reading(folder: Path) -> Iterator[Database]:
    """One moment of a study, even while the server runs. The file stays as it is, whatever its format."""
    path = folder / NAME
    access = "mode=rw"
    if not os.access(folder, os.W_OK) or not os.access(path, os.W_OK):
        # Without a log, SQLite would have to create one before reading, unless it is told that nobody writes.
        access = "mode=ro" if path.with_name(f"{NAME}-wal").exists() else "immutable=1"
    with opened(path, access) as db:
        if (version := checked_format(db, path)) == migration.FORMAT:
            db.execute("BEGIN")
            yield db
        else:
            with closing(in_memory()) as overlay:
                if version == 1:
                    migration.overlay_format1(overlay, file_uri(path, access))
                yield overlay


@contextmanager
def writing(folder: Path, *, create: bool = False) -> Iterator[Database]:
    """One transaction, which includes any migration: if what runs inside fails, nothing has changed."""
    path = folder / NAME
    with ExitStack() as on_failure:
        if create and not path.exists():
            with explained(path):
                path.touch(0o600)
            on_failure.callback(path.unlink)
        with opened(path) as db:
            if (version := checked_format(db, path)) == 1:
                lock_out_others(db, path)
                version = checked_format(db, path)  # another command may have migrated it meanwhile
            if version == 1:
                on_failure.callback(migration.remove_copy, folder / migration.COPY)
                migration.keep_copy(db, folder / migration.COPY)
            db.execute("PRAGMA journal_mode = WAL")
            with transaction(db):
                if version < migration.FORMAT:
                    migration.migrate(db, version)
                yield db
            on_failure.pop_all()


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    with db:
        db.execute("BEGIN IMMEDIATE")
        yield


def checked_format(db: Database, path: Path) -> int:
    if value(db, "SELECT 1 FROM sqlite_master") and value(db, "PRAGMA application_id") != migration.APPLICATION:
        raise InputError(f"{path} is another program's database. Move it out of the study folder.")
    version: int = value(db, "PRAGMA user_version")
    if version > migration.FORMAT:
        raise InputError(f"{path} has format version {version}, from a later descant. Upgrade descant.")
    return version


def lock_out_others(db: Database, path: Path) -> None:
    """A server of the earlier release could not store another answer once its tables had gone."""
    try:
        db.execute(f"PRAGMA busy_timeout = {UPGRADE_WAIT_MS}")
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise
        raise InputError(
            f"{path} must be upgraded to this descant's format, but another program has it open. "
            "Stop the study's server, and try again."
        ) from error


@contextmanager
def opened(path: Path, access: str = "mode=rw") -> Iterator[Database]:
    if not path.is_file():
        raise InputError(f"{path.parent} has no answers yet: there is no {NAME}. Collect some with `descant serve`.")
    with explained(path), closing(connect(path, access)) as db:
        yield db


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a damaged, locked or unwritable database into a message."""
    try:
        yield
    except (sqlite3.DatabaseError, PermissionError) as error:
        remedy = "Check that the folder is writable and the disk has room; if the file is damaged, restore a backup."
        raise InputError(f"{path}: {error}. {remedy}") from error


def overwrite_free_space(folder: Path) -> None:
    """Old copies of rows linger in unused pages and in the write-ahead log."""
    with opened(folder / NAME) as db:
        db.execute("VACUUM")
        if value(db, "PRAGMA wal_checkpoint(TRUNCATE)"):
            warn(f"Another program is reading the database. Traces stay in {NAME}-wal until all close it.")


def value(db: Database, query: str, *parameters: Any) -> Any:
    row = db.execute(query, parameters).fetchone()
    return row and row[0]


def fact(db: Database, name: str) -> Any:
    return json.loads(value(db, "SELECT value FROM facts WHERE name = ?", name) or "null")


def set_fact(db: Database, name: str, content: Any) -> None:
    db.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(content, ensure_ascii=False)))


def lasting_fact(db: Database, name: str, new: str) -> str:
    """The stored text. If there is none yet, `new` becomes it."""
    if not (text := fact(db, name)):
        set_fact(db, name, text := new)
    return str(text)


def completion_code(db: Database, named: str) -> str:
    return named.strip() or lasting_fact(db, "code", "C" + secrets.token_hex(4).upper())


def frame(db: Database, query: str, schema: Schema, *parameters: Any) -> pl.DataFrame:
    """The columns of a query that `schema` names. Each travels as one JSON text: rows take twice as long.

    Arrow drivers are faster still, but bring a second SQLite. Closing a file there would drop this one's locks on it.
    """
    arrays = ", ".join(f"json_group_array({name})" for name in schema)
    texts = db.execute(f"SELECT {arrays} FROM ({query})", parameters).fetchone()
    return pl.DataFrame(
        {
            name: pl.Series([text]).str.json_decode(pl.List(pl.Int8 if kind is pl.Boolean else kind)).item().cast(kind)
            for (name, kind), text in zip(schema.items(), texts, strict=True)
        }
    )
