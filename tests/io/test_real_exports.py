"""Fifteen real exports against their right readings."""

import csv
import re
import shlex
from collections import Counter

import pytest

import descant

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")

ONE_QUESTION = (
    "appen-1", "goemotions-1", "labelstudio-1", "labelstudio-2", "labelstudio-3",
    "mturk-1", "mturk-2", "mturk-3", "prodigy-1", "toloka-1",
)  # fmt: skip
SEVERAL_QUESTIONS = {
    "googleforms-1": ["--answer", "Is this a real*"],
    "googleforms-2": ["--answer", "*(Select all that apply)"],
    "mturk-4": ["--answer", "Answer.whichKeywords.*"],
    "qualtrics-1": ["--answer", "What emotion*"],
    "qualtrics-2": shlex.split("--item eval-site --item eval-platform --annotator eval-name --answer button-discover"),
}


def export(shared, name):
    (path,) = [path for path in (shared / "exports" / name).iterdir() if not re.match("SOURCE|expected", path.name)]
    return path


def triples(path):
    with path.open(encoding="utf-8", newline="") as file:
        return Counter((row["item"], row.get("annotator", ""), row["labels"]) for row in csv.DictReader(file))


@pytest.mark.parametrize("name", [*ONE_QUESTION, *SEVERAL_QUESTIONS])
def test_an_export_gives_its_right_reading(name, shared, cli, tmp_path):
    result = cli("convert", export(shared, name), *SEVERAL_QUESTIONS.get(name, []))
    assert result.exit_code == 0, result.output
    found = triples(tmp_path / "out/answers.csv")
    if name == "googleforms-2":  # items are named by their questions
        found = Counter({("col5" if "dairy" in item else "col8", *rest): n for (item, *rest), n in found.items()})
    assert found == triples(shared / "exports" / name / "expected.csv")


def test_radio_buttons_in_a_crowd_form(shared, cli, tmp_path):
    cli("convert", export(shared, "mturk-4"), "--answer", "reflectsMood")
    assert triples(tmp_path / "out/answers.csv") == triples(shared / "exports/mturk-4/expected.reflectsMood.csv")


@pytest.mark.parametrize(
    ("name", "answers"), [("googleforms-1", [650, 1950]), ("mturk-4", [240] * 4), ("qualtrics-1", [489] * 5)]
)
def test_several_questions_are_read_whole(name, answers, shared):
    questions = descant.read(export(shared, name)).questions.values()
    assert [question.shard.n_answers for question in questions] == answers


@pytest.mark.parametrize("name", ["googleforms-2", "qualtrics-2"])
def test_questions_without_clear_items_are_listed_with_commands_that_run(name, shared, cli):
    refusal = cli("convert", export(shared, name)).stderr
    assert re.search(r"holds \d+ questions", refusal)
    first, *_ = re.findall("descant (convert .*)", refusal)
    assert cli(*shlex.split(first)).exit_code == 0


def test_gold_and_expired_tasks_are_picked_up(shared):
    study = descant.read(export(shared, "toloka-1"))
    assert (study.account.read, study.account.set_aside) == (295, {"expired": 20})
    assert (frozenset("0"),) in study.checks.keys
    assert study.shard.n_answers + len(study.checks.control) == 275
    assert study.items["text"].null_count() == 0
