import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import descant
from descant.core.errors import InputError
from descant.study.reading import read_study
from descant.study.settings import load_settings

FROZEN = Path(__file__).parent / "format1" / "multi"


@pytest.fixture
def folder(tmp_path):
    folder = shutil.copytree(FROZEN, tmp_path / "study")
    with closing(sqlite3.connect(folder / "study.sqlite")) as db:
        db.executescript((FROZEN / "study.sql").read_text())
    return folder


def test_a_study_of_format_1_is_read_paid_and_resumed(folder, run):
    study = read_study(folder)
    assert sorted(study.answers.select("item", "annotator", "labels").rows()) == [
        ("k1", "ann", "fear"),
        ("l1", "ann", "fear"),
        ("l2", "ann", ""),
        ("l3", "ann", "fear|joy"),
    ]
    assert study.set_aside == {"skipped": 2}
    assert descant.pay(folder).approve.rows() == [("ann",)]
    bob = run(folder).visitor("bob")
    bob.cookies["descant"] = "bobs-cookie"
    assert bob.request().step == "page-3"
    assert bob.finish(lambda text: ["joy"]).code == "DONE"


@pytest.mark.parametrize(
    ("pragma", "message"), [("user_version = 3", "Upgrade descant"), ("application_id = 1", "another program's")]
)
def test_a_later_or_foreign_database_is_refused(folder, pragma, message):
    with closing(sqlite3.connect(folder / "study.sqlite")) as db:
        db.execute(f"PRAGMA {pragma}")
    with pytest.raises(InputError, match=message):
        read_study(folder)


def test_a_damaged_or_missing_database_is_explained(folder):
    (folder / "study.sqlite").write_text("not a database" * 100)
    with pytest.raises(InputError, match="restore a backup"):
        read_study(folder)
    (folder / "study.sqlite").unlink()
    with pytest.raises(InputError, match="no answers yet"):
        read_study(folder)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("places = 3", "plces = 3", "budget: There is no setting 'plces'. Did you mean 'places'"),
        ("places = 3", "", "budget.places: This setting is missing"),
        ("places = 3", 'places = "many"', "budget.places: .*integer.*'many'"),
        ('"multi"', "“multi”", "line 5.*straight quotes"),
        ('"multi"', '"checkbox"', "question.kind: .*multi, single, ratings"),
        ('"fear"', '"Joy"', "question.labels: The label 'joy' is listed twice"),
        ("consent =", "concent =", "wording: .*Did you mean 'consent'"),
        ("version = 1", "version = 3", "Upgrade descant"),
        ("[panel]", '[panel]\nredirect = "javascript:alert(1)"', "panel.redirect: .*https://"),
    ],
)
def test_a_mistyped_setting_is_named(folder, old, new, message):
    (folder / "study.toml").write_text((FROZEN / "study.toml").read_text().replace(old, new), "utf-8")
    with pytest.raises(InputError, match=f"study.toml.*{message}"):
        load_settings(folder)
