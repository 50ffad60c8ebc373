"""Studies that the first release left half collected: format1/ holds their databases, and its reading of them."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import descant
from descant.core.errors import InputError
from descant.study.store.migration import COPY

FROZEN = Path(__file__).parent / "format1"


@pytest.fixture(params=["single", "ratings"])
def folder(request, tmp_path):
    folder = shutil.copytree(FROZEN / request.param, tmp_path / request.param)
    with closing(sqlite3.connect(folder / "study.sqlite")) as db:
        db.executescript((folder / "study.sql").read_text("utf-8"))
    (folder / "study.sql").unlink()
    return folder


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())


def answers(folder):
    table = pl.read_csv(descant.convert(folder).write(folder.parent / "converted") / "answers.csv")
    return sorted(table.select(pl.read_csv(folder / "answers.csv").columns).rows(), key=str)


def released_answers(folder):
    """That release wrote a control's top rating as its height above the lowest point."""
    rows = pl.read_csv(folder / "answers.csv").rows()
    return sorted(((*row[:3], 5.0, *row[4:]) if row[2:4] == ("blue", 4) else row for row in rows), key=str)


def finish(person):
    page = person.request()
    page = page if page.questions else person.send({"step": page.step})
    while page.questions:
        ((field, text, options),) = page.questions
        rated = {"step": page.step} | {f"{field}.{place}": 2 for place in range(3)}
        choice = "blue" if text == "Choose blue." else "joy"
        page = person.send(page.form(lambda _, choice=choice: [choice]) if choice in options else rated)
        assert page.status == 200
    return page


def test_it_is_resumed_and_finished(folder, run):
    before = dump(folder / "study.sqlite")
    running = run(folder)
    assert dump(folder / COPY) == before and dump(folder / "study.sqlite")[0] == 2
    assert answers(folder) == released_answers(folder)
    assert running.app.secret == "a-secret" and running.rows("PRAGMA foreign_key_check") == []
    assert running.visitor("returned", "s-returned").request().status == 403
    assert running.visitor("bob", "s-bob").request().step == "page-3"
    for name in ("bob", "cy"):
        assert finish(running.visitor(name, f"s-{name}")).code == "DONE"
    # The erased person's place is still spent.
    assert [running.visitor(name).start().status for name in ("di", "ed")] == [200, 409]
    assert set(answers(folder)) > set(released_answers(folder))
    paid = descant.pay(folder).people.select("participant", "decision", "topped_up").rows()
    assert paid[:4] == [("ann", "paid", 0.5), ("returned", "left out", 0), ("bob", "approve", 0), ("cy", "approve", 0)]


def test_reading_changes_nothing_and_needs_no_right_to_write(folder, monkeypatch):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert answers(folder) == released_answers(folder)
    folder.chmod(0o500)
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write anyway
    os.utime(folder, (0, 0))
    assert answers(folder) == released_answers(folder) and len(descant.pay(folder).people) == 4
    assert folder.stat().st_mtime == 0  # not even a log was made and removed
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_command_that_fails_does_not_migrate(folder):
    before = dump(folder / "study.sqlite")
    with pytest.raises(InputError, match="no participant"):
        descant.forget(folder, "nobody")
    assert dump(folder / "study.sqlite") == before and not (folder / COPY).exists()


@pytest.mark.parametrize("folder", ["single"], indirect=True)
def test_it_is_not_migrated_under_a_running_server(folder, monkeypatch):
    monkeypatch.setattr("descant.study.store.database.UPGRADE_WAIT_MS", 50)
    with closing(sqlite3.connect(folder / "study.sqlite")) as server:
        server.execute("SELECT * FROM people").fetchall()
        with pytest.raises(InputError, match="Stop the study's server"):
            descant.forget(folder, "ann")


def test_forget_also_cleans_the_copy(folder):
    descant.forget(folder, "returned")
    descant.forget(folder, "ann")
    stored = b"".join(path.read_bytes() for path in folder.glob("study.sqlite*"))
    assert b"s-ann" not in stored and b"s-returned" not in stored and b"s-bob" in (folder / COPY).read_bytes()


KILLED = """
import os, signal, sys
from pathlib import Path
from descant.study.store import database

def connect(*arguments, connect=database.connect):
    db = connect(*arguments)
    db.execute("PRAGMA cache_size = 1")  # so that unfinished work reaches the disk
    db.set_trace_callback(lambda statement: sys.argv[2] in statement and os.kill(os.getpid(), signal.SIGKILL))
    return db

database.connect = connect
with database.writing(Path(sys.argv[1])):
    pass
"""


@pytest.mark.parametrize("folder", ["ratings"], indirect=True)
@pytest.mark.parametrize("statement", ["INSERT INTO main.responses", "PRAGMA user_version = 2"])
def test_a_migration_killed_halfway_loses_nothing(folder, run, statement):
    before = dump(folder / "study.sqlite")
    assert subprocess.run([sys.executable, "-c", KILLED, folder, statement]).returncode == -signal.SIGKILL
    assert dump(folder / "study.sqlite") == before
    (folder / COPY).write_bytes(b"torn")
    run(folder)
    assert answers(folder) == released_answers(folder) and dump(folder / COPY) == before
