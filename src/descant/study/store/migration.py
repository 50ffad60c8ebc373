"""Creates a database, or brings one of format 1 up to date."""

import json
import sqlite3
from contextlib import closing
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

FORMAT = 2
APPLICATION = int.from_bytes(b"dsct")
# The database as it was before its migration.
COPY = "study.sqlite.format1"


def overlay_format1(db: sqlite3.Connection, address: str) -> None:
    """Makes an empty study read as one moment of the format-1 database at `address`, which is not changed."""
    db.execute("ATTACH ? AS format1", [address])
    db.execute("BEGIN")
    for table in ("facts", "consents"):
        db.execute(f"INSERT INTO main.{table} SELECT * FROM format1.{table}")
    db.execute("DROP TABLE main.items")  # which leaves the name to format 1's
    convert_format1(db)


def is_overlay(db: sqlite3.Connection) -> bool:
    return any(name == "format1" for _, name, _ in db.execute("PRAGMA database_list"))


def convert_format1(db: sqlite3.Connection) -> None:
    db.create_function("marks", 2, lru_cache(100_000)(format1_marks), deterministic=True)
    run_script(db, "from_format1.sql")


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Runs inside the caller's transaction, so it happens whole or not at all. Version 0 is an empty database."""
    run_script(db, "schema.sql")
    if version == 1:
        convert_format1(db)
        for table in ("assignments", "responses"):
            db.execute(f"INSERT INTO main.{table} SELECT * FROM temp.{table}")
            db.execute(f"DROP VIEW temp.{table}")
        db.execute("DROP TABLE questions")
        db.execute("DROP TABLE people")
    db.execute(f"PRAGMA application_id = {APPLICATION}")
    db.execute(f"PRAGMA user_version = {FORMAT}")


def run_script(db: sqlite3.Connection, name: str) -> None:
    """Statement by statement, because `executescript` would commit first."""
    statement = ""
    for line in files("descant.study.store").joinpath(name).read_text("utf-8").splitlines(keepends=True):
        if sqlite3.complete_statement(statement := statement + line):
            db.execute(statement)
            statement = ""


def format1_marks(labels: str | None, ratings: str | None) -> str:
    """Format 1 joined an answer's labels by |, and its ratings likewise."""
    marks: list[dict[str, str | int]] = [{"label": label} for label in labels.split("|")] if labels else []
    if ratings:
        marks = [mark | {"value": int(rating)} for mark, rating in zip(marks, ratings.split("|"), strict=True)]
    return json.dumps(marks, ensure_ascii=False, separators=(",", ":"))


def keep_copy(db: sqlite3.Connection, path: Path) -> None:
    """A copy that is there already was left by a migration that never finished, and may be torn or old."""
    remove_copy(path)
    path.touch(0o600)
    with closing(sqlite3.connect(path)) as copy:
        db.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")


def remove_copy(path: Path) -> None:
    for suffix in ("", "-journal", "-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def erase_from_copy(path: Path, participant: str) -> None:
    """As format 1 did it: a row without an id keeps a spent place and its top-up."""
    if path.exists():
        with closing(sqlite3.connect(path)) as copy:
            copy.execute("PRAGMA foreign_keys = ON")
            with copy:
                copy.execute(
                    "INSERT INTO people (status, topped_up) SELECT 'finished', topped_up FROM people"
                    " WHERE id = ? AND (approved OR status = 'finished' AND left_out IS NULL)",
                    (participant,),
                )
                copy.execute("DELETE FROM people WHERE id = ?", (participant,))
            copy.execute("VACUUM")
