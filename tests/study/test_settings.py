import tomllib

import pytest

from descant import InputError
from descant.study.design.commented import commented_toml
from descant.study.settings import checked_settings

SEVERAL = """
budget.places = 3
[[question]]
name = "emotions"
labels = ["joy", "fear"]
[[question]]
name = "valence"
kind = "ratings"
labels = ["valence"]
lowest = -3
highest = 3
"""


def parse(text):
    return checked_settings(tomllib.loads(text), "study.toml")


def test_several_questions_are_written_and_read_back():
    settings = parse(SEVERAL)
    assert [(question.name, question.scale) for question in settings.questions] == [
        ("emotions", None),
        ("valence", (-3, 3, None)),
    ]
    assert parse(commented_toml(settings)).model_dump() == settings.model_dump()


@pytest.mark.parametrize("opening", ["version = 1", "pages.time_limit = 0\npages.layout = 'auto'"])
def test_a_lone_question_may_hold_the_settings_of_the_pages(opening):
    text = f"{opening}\nbudget.places = 3\n[question]\nlabels = ['a']\nlayout = 'terms'\ntime_limit = 5"
    assert (parse(text).pages.layout, parse(text).pages.time_limit) == ("terms", 5)
    with pytest.raises(InputError, match=r"question\.time_limit: .*-5"):
        parse(text.replace("= 5", "= -5"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('name = "valence"', 'name = "Emotions"', "Two questions have the name 'emotions'"),
        ('name = "valence"', 'name = "../up"', r"question\.2\.name: It names a folder"),
        ("lowest = -3", "lowest = 3", r"question\.2: A scale has"),
    ],
)
def test_a_fault_names_its_question(old, new, message):
    with pytest.raises(InputError, match=message):
        parse(SEVERAL.replace(old, new))
