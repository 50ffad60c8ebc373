"""A study with every kind of question, as its owner gets it back."""

import json
from io import BytesIO
from zipfile import ZipFile

import polars as pl

import descant
from descant.study.tables import read_questionnaire
from tests.server.forms.test_several_questions import FORM, STORED
from tests.server.whole_study import ITEMS, QUESTIONS

REMARKS = [{"name": "remarks", "kind": "text", "prompt": "Any remarks?"}]


def test_it_is_shown_downloaded_paid_and_erased(study):
    running = study(ITEMS, question=QUESTIONS, questionnaire=REMARKS, pay={"reward": 1})
    for name in ("ann", "bob"):
        (person := running.visitor(name)).start()
        page = person.send(FORM | {"q1-4.text": f"Reason of {name}"})
        field = page.html.partition("<textarea")[2].partition('name="')[2].partition('"')[0]
        assert person.send({"step": page.step, field: f"Remark of {name}"}).code
    running.refit()
    owner = running.owner()
    assert "Fitted" in owner.request().html and "Reason of ann" in owner.request(link="/texts").html
    archive = ZipFile(BytesIO(owner.request(link="/download").html.encode(errors="surrogateescape")))
    assert "MISSING.txt" not in archive.namelist() and b"ann,Remark of ann" in archive.read("questionnaire.csv")
    stored = pl.read_csv(archive.read("questions.csv")).filter(annotator="ann")["question", "marks"].rows()
    assert {name: json.loads(marks) for name, marks in stored} == STORED | {"why": [{"text": "Reason of ann"}]}
    assert len(descant.pay(running.folder).approve) == 2

    descant.forget(running.folder, "ann")
    left = b"".join(path.read_bytes() for path in running.folder.glob("study.sqlite*"))
    assert b"of ann" not in left and b"Reason of bob" in left and b"Remark of bob" in left


def test_the_questionnaire_names_each_rating_and_lacks_those_who_withdrew(study):
    mood = {"name": "mood", "kind": "ratings", "prompt": "Today?", "labels": ["calm", "tired"], "when": "before"}
    running = study(questionnaire=[mood])
    for name in ("ann", "bob"):
        person = running.visitor(name)
        step = person.send({"step": person.request().step, "agree": 1}).step
        person.send({"step": step, "about0.0": 4, "about0.1": 1})
        person.start()
    person.send({"decline": 1})
    assert read_questionnaire(running.folder).rows() == [("ann", "calm:4|tired:1")]
