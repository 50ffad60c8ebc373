"""Forms of layouts and exports that are seldom met, and files that fit none."""

import json

import pytest

import descant
from descant import InputError

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")

RESULT = [{"from_name": "mood", "value": {"choices": ["joy"]}}]
SHAPES = {
    "a rating for each item": (
        "annotator,a,b\nann,10,\nbob,,70\n",
        {"scale": "0:100", "format": "column-per-item"},
        ["a ann rating 10", "b bob rating 70"],
    ),
    "groups of columns that are items": (
        "annotator,s1_joy,s1_fear,s2_joy,s2_fear\nann,1,0,0,1\nbob,1,1,0,1\n",
        {},
        ["s1 ann joy", "s1 bob fear|joy", "s2 ann fear", "s2 bob fear"],
    ),
    "columns whose titles look like patterns": (
        "item,rater1_*,rater1_^a$,rater2_*,rater2_^a$\ns,1,0,0,1\nt,1,0,1,0\n",
        {},
        ["s rater1 *", "s rater2 ^a$", "t rater1 *", "t rater2 *"],
    ),
    "a blank that says no": (
        "item,annotator,emotion,present\ns,ann,joy,x\ns,ann,fear,\nt,ann,joy,\nt,ann,fear,\n",
        {},
        ["s ann joy", "t ann"],
    ),
    "Qualtrics' legacy header": (
        "V1,V2,Q1,Q2\nResponseID,ResponseSet,Feel?,Feel?\nR,x,joy,fear\n",
        {},
        ["Q1 R joy", "Q2 R fear"],
    ),
    "Qualtrics' boxes without import ids": (
        "StartDate,ResponseId,Q1_1,Q1_2\nStart Date,Response ID,Feel? - joy,Feel? - fear\nx,R,1,1\nx,S,,1\n",
        {},
        ["Q1 R fear|joy", "Q1 S fear"],
    ),
    "MTurk's numbered boxes": (
        "HITId,WorkerId,Input.text1,Input.text2,Answer.joy1,Answer.awe1,Answer.joy2,Answer.awe2\nh,w,a,b,on,on,,on\n",
        {},
        ["a w awe|joy", "b w awe"],
    ),
    "one of MTurk's answers that are named after their inputs": (
        "HITId,WorkerId,Input.one,Input.two,Answer.one,Answer.two\nh,w,a,b,true,false\n",
        {"answer": "two"},
        ["b w false"],
    ),
    "Label Studio's cloud storage": (
        [{"id": 7, "completed_by": {"email": "a@b.c"}, "result": RESULT, "task": {"id": 1, "data": {"text": "Hi"}}}],
        {"item": "text"},
        ["Hi a@b.c joy"],
    ),
    "a Label Studio task that lists its own choices": (
        [{"id": 1, "data": {"text": "Hi", "choices": ["joy"]}, "annotations": [{"completed_by": 2, "result": RESULT}]}],
        {"item": "text"},
        ["Hi 2 joy"],
    ),
    "boxes in Ground Truth's form": (
        [
            {
                "datasetObjectId": 0,
                "a": [{"workerId": "w", "annotationData": {"content": '{"m": {"joy": true, "awe": false}}'}}],
            }
        ],
        {},
        ["0 w joy"],
    ),
    "Zooniverse's dropdowns, with another column for people": (
        [
            ["classification_id", "user_id", "user_ip", "subject_ids", "annotations"],
            [1, 5, "u", 9, json.dumps([{"task": "T0", "value": [{"select_label": "Mood", "label": "joy"}]}])],
        ],
        {"annotator": "user_ip"},
        ["9 u joy"],
    ),
    "Google Forms in another language": (
        "Zeitstempel,E-Mail-Adresse,Wie? [a],Wie? [b]\n01.02.2026 10:00:00,a@b.c,gut,mies\n",
        {"answer": "Wie*"},
        ["a a@b.c gut", "b a@b.c mies"],
    ),
}


@pytest.mark.parametrize("name", SHAPES)
def test_reading(name, save, said):
    content, options, expected = SHAPES[name]
    assert said(save(content), **options) == expected


def test_columns_of_joined_codes_are_no_ratings(save):
    study = descant.read(save('item,annotator,mood,tone\ns,ann,"1,2,3",1\ns,bob,"2,3,4",2\n'), answer=["mood", "tone"])
    assert list(study.questions) == ["mood", "tone"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("item,joy,fear,total\ns,1,2,3\n", {"answer": ["joy", "fear"]}),
        ("item,joy,fear\na,3,1\nb,0,4\nc,2,2\n", {}),
        ("item,annotator,mood,tone\ns,ann,joy,dry\n", {"answer": ["mood", "tone"]}),
        ('HITId,WorkerId,Input.texts,Answer.mood_0,Answer.mood_1\nh,w,"[""a"", ""b""]",joy,awe\n', {}),
    ],
)
def test_a_file_with_only_a_header_adds_nothing(text, options, save, said):
    whole, header = save(text), save(text.splitlines()[0], "empty.csv")
    assert said([header, whole], annotator="none", **options) == said(whole, annotator="none", **options)


@pytest.mark.parametrize(("format", "missing"), [("jspsych", "response"), ("doccano", "label")])
def test_a_file_that_is_not_the_platforms_is_refused(format, missing, save):
    with pytest.raises(InputError, match=f"has no {missing} column"):
        descant.read(save("id,rater,mood\ns,ann,joy\n"), format=format)
