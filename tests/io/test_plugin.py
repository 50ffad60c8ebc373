"""A reader from another package."""

import pytest

import descant
from descant.io.platforms import platforms

READER = """
from descant.io.layouts.rows import Rows


def recognise(sheet):
    return sheet.has("ballot", "cast by")


def read(sheet, request):
    columns = {"item": "ballot", "annotator": "cast by", "labels": "mark"}
    return Rows.from_parts(sheet, {role: sheet.get(title) for role, title in columns.items()})
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    (info := tmp_path / "site/ballots-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: ballots\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[descant.readers]\nballots = ballot_reader\n")
    (tmp_path / "site/ballot_reader.py").write_text(READER)
    monkeypatch.syspath_prepend(tmp_path / "site")
    platforms.cache_clear()
    yield
    platforms.cache_clear()


def test_another_package_adds_a_reader(installed, save, said):
    path = save("Ballot,Cast by,Mark,Booth\nb1,ann,joy,4\nb1,bob,fear,5\n")
    assert said(path) == said(path, format="ballots") == ["b1 ann joy", "b1 bob fear"]
    assert descant.read(path).account.columns[str(path)] == {
        "layout": ["ballots"], "item": ["Ballot"], "annotator": ["Cast by"], "answer": ["Mark"], "left": ["Booth"],
    }  # fmt: skip
