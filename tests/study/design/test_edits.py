"""Designing again keeps what the owner has edited, or refuses."""

import shutil
from pathlib import Path

import polars as pl
import pytest

import descant
from descant import InputError
from descant.study.settings import load_settings

STUDY = Path("study")


@pytest.fixture
def design(cli):
    def run(*options, words=80):
        Path("words.txt").write_text("\n".join(f"word{chr(0x100 + 2 * n)}" for n in range(words)), "utf-8")
        return cli("design", "words.txt", "--scheme", "ekman", *options)

    run()
    return run


def edit(name, old, new):
    text = (STUDY / name).read_text("utf-8")
    assert old in text
    (STUDY / name).write_text(text.replace(old, new, 1), "utf-8")


def contents():
    return {path: path.read_bytes() for path in STUDY.iterdir()}


def test_edits_and_comments_outlast_any_number_of_designs(design):
    edit("study.toml", 'consent = ""', "# Approved in May\nconsent = '''\nOur form.'''")
    edit("study.toml", "reward = 0", "reward = 2.5 #")
    edit("study.toml", 'title = "Study"', 'title = "Words"')
    edit("study.toml", "answers_per_item = 5", "answers_per_item = 7")
    edit("controls.csv", "kind\n", "kind,Note\nmine,joy,bliss,term,from the pilot\n")
    for words, places in [(160, 28), (120, 21)]:
        assert "Kept your edits to study.toml and controls.csv" in design("--seed", 3, words=words).stdout
        settings = load_settings(STUDY)
        assert (settings.wording.consent, settings.pay.reward, settings.title) == ("Our form.", 2.5, "Words")
        assert (settings.seed, settings.budget.answers_per_item, settings.budget.places) == (3, 7, places)
        assert "# Approved in May" in (STUDY / "study.toml").read_text()
        assert pl.read_csv(STUDY / "controls.csv").filter(text="bliss")["Note"].item() == "from the pilot"
        assert "bliss" in pl.read_csv(STUDY / "sequence.csv")["text"]


@pytest.mark.parametrize(
    ("name", "old", "new", "options"),
    [
        ("study.toml", "answers_per_item = 5", "answers_per_item = 7", ["--answers-per-item", 9]),
        ("study.toml", 'consent = ""', 'consent = "unclosed', []),
        ("controls.csv", "angry", "furious", ["--controls", "copy.csv"]),
        ("items.csv", "true", "false", []),
    ],
)
def test_an_edit_that_cannot_be_kept_is_refused(design, name, old, new, options):
    shutil.copy(STUDY / "controls.csv", "copy.csv")
    edit(name, old, new)
    before, result = contents(), design(*options)
    assert (result.exit_code, name in result.stderr, contents()) == (2, True, before)


def test_a_copy_of_the_edited_controls_can_be_given(design):
    edit("controls.csv", "angry,anger,angry", "furious,anger,furious")
    shutil.copy(STUDY / "controls.csv", "copy.csv")
    assert design("--controls", "copy.csv").exit_code == 0
    assert "furious" in pl.read_csv(STUDY / "sequence.csv")["text"]


def test_a_folder_without_a_record_keeps_its_edits_too(design):
    for path in STUDY.glob(".*"):
        path.unlink()
    edit("study.toml", 'consent = ""', 'consent = "Our form."')
    assert design("--answers-per-item", 9).exit_code == 0
    settings = load_settings(STUDY)
    assert (settings.wording.consent, settings.budget.answers_per_item) == ("Our form.", 9)


def test_the_library_refuses_unless_told_where_the_edits_are(design):
    edit("study.toml", 'consent = ""', 'consent = "Our form."')
    with pytest.raises(InputError, match=r"study\.toml has been changed"):
        descant.design(["gift"], "ekman", 0).write(STUDY)
    descant.design(["gift"], "ekman", 0, keep_edits_in=STUDY).write(STUDY)
    assert load_settings(STUDY).wording.consent == "Our form."


@pytest.mark.parametrize(("currency", "minimum"), [("GBP", 6), ("usd", 8), ("JPY", 0)])
def test_the_hourly_minimum_follows_an_edited_currency(design, currency, minimum):
    edit("study.toml", '"GBP"', f'"{currency}"')
    assert load_settings(STUDY).pay.hourly_minimum == minimum


def test_a_file_of_format_1_is_revised_where_it_stands_and_a_copy_is_kept(design):
    before = "version = 1\n[question]\n# mine\ntime_limit = 9\nlayout = 'auto'\n[budget]\nplaces = 10\n"
    before = before.replace("# mine", f"# mine\nlabels = {load_settings(STUDY).question.labels}")
    (STUDY / "study.toml").write_text(before)
    assert design(words=160).exit_code == 0
    settings = load_settings(STUDY)
    assert (settings.pages.time_limit, settings.budget.places) == (9, 20)
    assert "# mine" in (STUDY / "study.toml").read_text()
    assert (STUDY / "study.previous.toml").read_text() == before
