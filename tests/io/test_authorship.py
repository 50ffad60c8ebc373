"""No command replaces a file that it did not write, or that has been edited since."""

import os
from pathlib import Path

import pytest

from descant import InputError
from descant.io.authorship import RECORD
from descant.io.writing import write_files

SIMULATE = ("simulate", "--items", 12, "--answers-per-item", 3, "--kind", "single", "--scheme", "ekman")
COMMANDS = {
    SIMULATE: "truth.csv",
    ("convert", "crowd/answers.csv"): "answers.csv",
    ("aggregate", "crowd/answers.csv", "--model", "mv"): "labels.csv",
    ("screen", "crowd/answers.csv"): "kept.csv",
    ("agreement", "crowd/answers.csv"): "agreement.csv",
    ("next", "crowd/answers.csv"): "next.csv",
    ("lexicon", "crowd/answers.csv"): "lexicon.csv",
    ("design", "crowd/items.csv", "--scheme", "ekman"): "sequence.csv",
}


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(("command", "name"), COMMANDS.items())
def test_a_command_replaces_its_own_files_until_one_is_edited(cli, command, name):
    for seed in (1, 2):
        cli(*SIMULATE, "--seed", seed, "--out", "crowd")
        assert cli(*command, "--out", "out").exit_code == 0
    Path("out", name).write_text("item,note\ni1,checked\n")
    before, result = snapshot("out"), cli(*command, "--out", "out")
    assert (result.exit_code, snapshot("out")) == (2, before)
    assert f"{name} has been changed" in result.stderr


def test_real_answers_and_studies_are_safe_from_other_commands(cli):
    cli(*SIMULATE, "--out", "crowd")
    cli("convert", "crowd/answers.csv", "--out", "real")
    cli("design", "crowd/items.csv", "--scheme", "ekman", "--out", "study")
    Path("mine").mkdir()
    Path("mine/answers.csv").write_text("item,labels\ni1,joy\n")
    before = snapshot(".")
    for folder in ("real", "study", "mine"):
        assert cli(*SIMULATE, "--seed", 1, "--out", folder).exit_code == 2
    assert cli("convert", "crowd/answers.csv", "--items", "crowd/items.csv", "--out", "study").exit_code == 2
    assert snapshot(".") == before


def test_only_an_unchanged_result_is_removed_as_stale(tmp_path):
    write_files(tmp_path, {"stale": "old", "edited": "old"})
    for name in ("edited", "mine"):
        (tmp_path / name).write_text("mine")
    write_files(tmp_path, dict.fromkeys(["stale", "edited", "mine"]))
    assert sorted(path.name for path in tmp_path.iterdir()) == [RECORD, "edited", "mine"]


@pytest.mark.parametrize("revised", [[], ["a"]])
def test_a_file_that_is_matched_or_revised_stays_the_users(tmp_path, revised):
    (tmp_path / "a").write_text("mine")
    write_files(tmp_path, {"a": "mine, revised" if revised else "mine"}, revised=revised)
    with pytest.raises(InputError, match="not known to be descant's own"):
        write_files(tmp_path, {"a": "other"})


@pytest.mark.parametrize("record", ["", "[]", '{"a": 1}'])
def test_a_damaged_record_vouches_for_nothing(tmp_path, record):
    write_files(tmp_path, {"a": "old"})
    (tmp_path / RECORD).write_text(record)
    with pytest.raises(InputError, match="would be overwritten"):
        write_files(tmp_path, {"a": "new"})


@pytest.mark.parametrize(("shift", "exit_code"), [(0, 0), (30, 2), (-3600, 2)])
def test_a_folder_without_a_record_is_known_by_its_files_times(cli, shift, exit_code):
    cli(*SIMULATE, "--out", "crowd")
    cli("aggregate", "crowd/answers.csv", "--model", "mv")
    Path("out", RECORD).unlink()
    os.utime("out/labels.csv", (0, Path("out/labels.csv").stat().st_mtime + shift))
    assert cli("next", "crowd/answers.csv").exit_code == 0
    assert cli("aggregate", "crowd/answers.csv").exit_code == exit_code


def test_an_edit_that_copying_has_hidden_is_kept(cli):
    cli(*SIMULATE, "--out", "crowd")
    cli("aggregate", "crowd/answers.csv", "--model", "mv")
    Path("out", RECORD).unlink()
    Path("out/labels.csv").write_text("corrected")
    for path in Path("out").iterdir():
        os.utime(path, (1, 1))  # as after a clone, where all files are equally old
    assert cli("next", "crowd/answers.csv").exit_code == 0
    assert "Moved to out/from-0.1" in cli("aggregate", "crowd/answers.csv").stderr
    again = cli("aggregate", "crowd/answers.csv", "--model", "mv")
    assert again.exit_code == 0 and "Moved" not in again.stderr
    assert Path("out/from-0.1/labels.csv").read_text() == "corrected"
    assert Path("out/labels.csv").read_text().startswith("item,")
