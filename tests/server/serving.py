"""Writes study folders, and serves them from this process."""

import asyncio
import sqlite3
import time
import warnings
from contextlib import closing
from functools import partial
from threading import Thread

import polars as pl
import pytest
import tomli_w
from jinja2 import Environment, FileSystemBytecodeCache

from benchmarks.visitor import Visitor
from descant import DescantWarning
from descant.api.refitting import refit, report_page, result_tables
from descant.server.app import listen, web_server
from descant.server.refit import Analysis
from descant.server.served import ServedStudy

LABELS = ["joy", "fear", "anger"]


def open_app(folder, **options):
    """The served study, which fits in this process to spare each test the start of another."""
    return ServedStudy(folder, Analysis(refit, result_tables, report_page, lambda job: job()), **options)


class BriskLoop(asyncio.SelectorEventLoop):
    """uvicorn sleeps for 0.1 s before it notices a stop, and again after. Over all tests, that is a minute."""

    def call_later(self, delay, *arguments, **options):
        return super().call_later(0.01 if delay == 0.1 else delay, *arguments, **options)


class Running:
    """A study served from a thread of this process, on a clock that only tests move."""

    def __init__(self, folder, port=0, **options):
        self.folder, self.ahead, began = folder, 0, time.time()
        self.now = lambda: began + self.ahead
        self.app = open_app(folder, clock=self.now, **options)
        listener = listen("127.0.0.1", port)
        self.port, self.server = listener.getsockname()[1], web_server(self.app)
        self.address = f"http://127.0.0.1:{self.port}"
        self.loop = BriskLoop()
        self.thread = Thread(target=self.loop.run_until_complete, args=[self.server.serve([listener])], daemon=True)
        self.thread.start()

    def visitor(self, participant, submission=None):
        return Visitor(self.port, participant, submission)

    def owner(self):
        owner = Visitor(self.port, "", path="/owner")
        owner.request(link=f"/owner?key={self.app.secret}")
        return owner

    def refit(self):
        asyncio.run_coroutine_threadsafe(self.app.refitter.update(), self.loop).result(60)

    def rows(self, query):
        with closing(sqlite3.connect(self.folder / "study.sqlite")) as db:
            return db.execute(query).fetchall()

    def stop(self):
        self.server.should_exit = True
        self.thread.join()
        self.loop.close()


@pytest.fixture
def make_study(tmp_path):
    """Writes a study folder: `items` is a number of terms or a table, and each other argument a section."""

    def make(items=4, keys=None, **sections):
        folder = tmp_path / "study"
        folder.mkdir(exist_ok=True)
        if isinstance(items, int):
            items = {"item": [f"i{n + 1}" for n in range(items)], "text": [f"term {n + 1}" for n in range(items)]}
        pl.DataFrame(items).write_csv(folder / "items.csv")
        if keys:
            pl.DataFrame(keys).write_csv(folder / "controls.csv")
        settings = {
            "question": {"labels": LABELS},
            "controls": {"ratio": 0.5 if keys else 0},
            "budget": {"places": 20, "answers_per_item": 20, "refit_seconds": 3600},
        }
        for name, section in sections.items():
            settings[name] = settings.get(name, {}) | section if isinstance(section, dict) else section
        (folder / "study.toml").write_text(tomli_w.dumps(settings), "utf-8")
        return folder

    return make


@pytest.fixture
def run(monkeypatch, tmp_path_factory):
    # Compiling the templates for each test anew would take longer than most tests do.
    (compiled := tmp_path_factory.getbasetemp() / "templates").mkdir(exist_ok=True)
    cached = partial(Environment, bytecode_cache=FileSystemBytecodeCache(str(compiled)))
    monkeypatch.setattr("descant.server.pages.Environment", cached)
    warnings.simplefilter("ignore", DescantWarning)  # as `serve` does
    started = []

    def start(folder, **options):
        started.append(Running(folder, **options))
        return started[-1]

    yield start
    for running in started:
        running.stop()


@pytest.fixture
def study(make_study, run):
    return lambda *args, **sections: run(make_study(*args, **sections))
