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


FULL = """
budget.places = 3
training.practice = [{text = "We won!", explanation = "!", answer = {emotions = ["joy"], intensity = {joy = 80}}}]
[[question]]
name = "emotions"
scheme = "ekman"
definitions = {joy = "Pleasure at something good. It may be long.", fear = "Alarm at danger, real or not."}
examples.joy = ["We won!"]
[[question]]
name = "intensity"
kind = "ratings"
labels_from = "emotions"
highest = 100
slider = true
points = {0 = "Faint", 100 = "Overwhelming"}
[[question]]
name = "why"
kind = "text"
required = false
only_if = {question = "emotions", labels = ["anger"]}
[[questionnaire]]
name = "gender"
prompt = "What is your gender?"
labels = ["Woman", "Man", "Another"]
"""


def test_a_whole_study_is_written_and_read_back():
    settings = parse(FULL)
    emotions, intensity, why = settings.questions
    assert intensity.labels == emotions.labels == ["anger", "disgust", "fear", "joy", "sadness", "surprise"]
    met = [
        [question.conditions[0].is_met(chosen) for chosen in ([], ["joy"], ["anger"])] for question in (intensity, why)
    ]
    assert met == [[False, True, True], [False, False, True]]
    assert parse(commented_toml(settings)).model_dump() == settings.model_dump()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('question = "emotions"', 'question = "emotion"', "'why' depends on 'emotion', which is not an earlier"),
        ('labels_from = "emotions"', 'labels_from = "why"', "'intensity' depends on 'why', which is not an earlier"),
        ('question = "emotions"', 'question = "intensity"', "must be single or multi"),
        ('["anger"]', '["rage"]', "condition of 'why' names 'rage'"),
        ("examples.joy", "examples.glee", "names 'glee'"),
        ("slider = true", "", "2 to 11 points"),
        ("100 = ", "101 = ", "`points` names 101"),
        ("required = false", "slider = true", "kind text has no `slider`"),
        ('scheme = "ekman"', "", "has no `labels`"),
        ("joy = 80", "joy = 180", "outside the scale"),
        ("{joy = 80}", '["joy"]', "in the form"),
        ('{emotions = ["joy"]', '{feelings = ["joy"]', "'feelings', which is not a question"),
        ('kind = "text"', 'kind = "comparison"', "Comparisons go only with"),
        ('name = "gender"', 'name = "annotator"', "is taken"),
    ],
)
def test_a_study_that_cannot_be_asked_is_explained(old, new, message):
    with pytest.raises(InputError, match=message):
        parse(FULL.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("sun | ", "", "3 different members"), ("sun", "mud", "3 different members"), ('"gem"', '"jem"', "best member")],
)
def test_a_practice_comparison_that_nobody_could_meet_is_refused(old, new, message):
    study = """
budget.places = 3
training.practice = [{text = "sun | mud | gem", answer = ["gem", "mud"], explanation = "!"}]
[[question]]
name = "valence"
kind = "comparison"
tuple_size = 3
"""
    assert parse(study).tuple_size == 3
    with pytest.raises(InputError, match=message):
        parse(study.replace(old, new))
