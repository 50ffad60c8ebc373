"""Ready studies, and studies worked out from a budget."""

import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import descant
from descant import InputError
from descant.study.design.templates import NAMES
from descant.study.folder import read_materials
from descant.study.settings import load_settings

TEXTS = [f"This is sentence {n}, as it was written." for n in range(120)]


@pytest.mark.parametrize("name", NAMES)
def test_a_ready_study_is_written_whole_and_can_be_designed_again(name, tmp_path):
    study = descant.design(TEXTS, template=name)
    written = read_materials(study.write(tmp_path))
    assert written.settings.model_dump() == study.settings.model_dump()
    again = descant.design(TEXTS, keep_edits_in=tmp_path)
    assert again.settings.model_dump() == study.settings.model_dump()
    assert again.sequence.equals(study.sequence)
    again.write(tmp_path)


def test_options_override_a_template():
    settings = descant.design(TEXTS, "plutchik", template="emotions-explained", answers_per_item=3).settings
    assert settings.question.labels == settings.questions[1].labels
    assert (len(settings.question.labels), settings.budget.answers_per_item) == (8, 3)
    assert descant.design(TEXTS, template="haralabopoulos").settings.budget.answers_per_item == 10
    with pytest.raises(InputError, match="not in the language ja"):
        descant.design(TEXTS, template="vad", language="ja")


def test_edits_to_a_ready_study_stay_edits(cli):
    Path("texts.txt").write_text("\n".join(TEXTS))
    cli("design", "texts.txt", "--template", "vad")
    path = Path("study/study.toml")
    path.write_text(path.read_text().replace('title = "Study"', 'title = "Mine"').replace("Powerless", "Weak"))
    for options in ([], ["--template", "vad", "--seed", 2], ["--answers-per-item", 10]):
        assert cli("design", "texts.txt", *options).exit_code == 0
        settings = load_settings(path.parent)
        assert (settings.title, settings.questions[2].points[1]) == ("Mine", "Weak")
    assert (settings.seed, settings.budget.places) == (2, 38)
    assert "was made with other questions" in cli("design", "texts.txt", "--template", "duan").stderr
    assert cli("design", "texts.txt", "--template", "study", "--control-ratio", 0, "--out", "next").exit_code == 0
    assert load_settings(Path("next")).title == "Mine"


@given(st.integers(30, 3000), st.integers(3, 20), st.sampled_from([0, 0.2]))
def test_a_budget_buys_as_many_answers_as_it_can(budget, minutes, tax):
    study = descant.design(TEXTS, "ekman", budget=budget, minutes=minutes, currency="usd", fee="40%", tax=tax)
    each, planned = 12 * minutes / 60 * (1 + 0.4 + 0.4 * tax), study.settings.budget
    assert study.settings.pay.reward == pytest.approx(12 * minutes / 60)
    assert study.facts()["cost"] == pytest.approx(planned.places * each, abs=0.006)
    assert planned.places * each <= budget + 1e-6 < math.ceil(120 * (planned.answers_per_item + 1) / 40) * each
    assert planned.places * 40 >= 120 * planned.answers_per_item


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 1}, "costs 5 GBP"),
        ({"budget": 20, "answers_per_item": 5}, "5 answers costs"),
        ({"budget": 99, "hourly_rate": 3}, "below the minimum"),
        ({"budget": 99, "currency": "JPY"}, "no usual pay"),
        ({"budget": 99, "fee": 33}, "is a share"),
        ({"budget": math.nan}, "above 0"),
        ({"fee": 0.3}, "Give that too"),
        ({"template": "vat"}, "no template 'vat'"),
    ],
)
def test_what_cannot_be_done_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        descant.design(TEXTS, "ekman", **options)


@pytest.mark.parametrize(
    "text", ["question = []", "question = [1]", "budget = 5", "[question]\nkind = ['single']", "question.labels = 5"]
)
def test_a_template_with_a_value_of_the_wrong_type_is_refused_by_name(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=r"mine\.toml, (question|budget)"):
        descant.design(TEXTS, "ekman", template=tmp_path / "mine.toml")


def test_a_template_may_leave_the_labels_to_an_option(tmp_path):
    (tmp_path / "mine.toml").write_text("title = 'Mine'\nquestion.kind = 'multi'")
    assert descant.design(TEXTS, "ekman", template=tmp_path / "mine.toml").settings.title == "Mine"
