import pytest

import descant
from descant.server.forms import Line
from descant.server.forms.item import item_form
from descant.study.settings import load_settings
from tests.server.whole_study import ITEMS, QUESTIONNAIRE, QUESTIONS, TEXT, responses, span

FORM = {
    "step": "page-1",
    "q1": ["0", "2"],
    "q1-1.0": ["3"],
    "q1-1.2": ["1"],
    "q1-2.0": ["-7"],
    "q1-3.words": ["1:0", "2:0", "4:2"],
    "q1-4.text": [" It says\r\nso. "],
}
STORED = {
    "emotions": [{"label": "anger"}, {"label": "joy"}],
    "intensity": [{"label": "joy", "value": 3}, {"label": "anger", "value": 1}],
    "valence": [{"label": "valence", "value": -7}],
    "words": [span("We won", "joy"), span("Zoe\u0308", "anger")],
    "why": [{"text": " It says\nso. "}],
}


@pytest.fixture
def begun(study):
    running = study(ITEMS, question=QUESTIONS)
    ann = running.visitor("ann")
    ann.start()
    return running, ann


def test_every_answer_is_stored_once_as_given(begun):
    running, ann = begun
    assert ann.send(FORM).code and ann.send(FORM).code
    assert responses(running) == STORED


def test_what_was_not_asked_is_not_stored(begun):
    running, ann = begun
    ann.send(FORM | {"q1": "2"})
    assert responses(running) == {
        "emotions": [{"label": "anger"}],
        "intensity": [{"label": "anger", "value": 1}],
        "valence": STORED["valence"],
        "words": [span("Zoe\u0308", "anger")],
    }


def test_without_a_script_words_take_the_chosen_label(begun):
    running, ann = begun
    ann.send(FORM | {"q1-3.words": ["0", "11", "12"], "q1-3.label": "2"})
    assert responses(running)["words"] == [span("👨‍👩‍👧", "anger"), span("に嬉", "anger")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"q1-3.words": ["1:0", "99:0"]}, "do not fit this text"),
        ({"q1-3.words": ["-1:0"]}, "do not fit this text"),
        ({"q1-3.words": ["1:9"]}, "do not fit this text"),
        ({"q1-4.text": "x" * 31}, "longer than 30 characters"),
        ({"q1-2.0": "51"}, "from -50 to 50"),
        ({"q1-2.0": "1.5"}, "from -50 to 50"),
        ({"q1-2.0": ""}, "Please answer this question"),
        ({"q1-1.2": ""}, "Not rated yet"),
    ],
)
def test_a_fault_is_explained_and_nothing_is_lost(begun, change, message):
    running, ann = begun
    page = ann.send(FORM | change)
    assert page.status == 422 and message in page.html and not responses(running)
    assert change.get("q1-4.text", "It says\nso.") in page.html and 'value="2" checked' in page.html


def test_when_time_runs_out_the_questions_answered_are_kept(study):
    running = study(ITEMS, question=QUESTIONS, pages={"time_limit": 10})
    ann = running.visitor("ann")
    ann.start()
    ann.send({"step": "page-1", "q1": "0", "elapsed": 10})
    assert responses(running) == {"emotions": [{"label": "joy"}]}


def test_a_stored_reply_gives_back_its_form(make_study):
    item = item_form(load_settings(make_study(ITEMS, question=QUESTIONS)), Line(text=TEXT, turn=1), {})
    for form in (FORM, {"q1": ["skip"]}, {"q1": ["none"], "q1-2.0": ["0"]}):
        reply, faults = item.parse(form)
        assert not faults and item.parse(item.posted(reply)) == (reply, {})


def test_the_questionnaire_comes_once_and_the_code_after_it(study):
    running = study(1, questionnaire=QUESTIONNAIRE)
    ann = running.visitor("ann")
    page = ann.send({"step": ann.request().step, "agree": 1})
    assert "Your gender?" in page.html and "Any remarks?" not in page.html
    assert ann.send({"step": page.step}).status == 422
    ann.send({"step": page.step, "about0": "declined"})
    page = ann.send({"step": page.step, "about0": "1"})  # sent twice, or from an old tab
    page = ann.send(ann.send({"step": page.step}).form(lambda text: ["joy"]))
    assert "Any remarks?" in page.html and not page.code
    running.ahead = 60
    assert ann.send({"step": page.step, "about1.text": "None."}).code
    rows = running.rows("SELECT question, marks FROM questionnaire")
    assert rows == [("gender", None), ("remarks", '[{"text":"None."}]')]
    assert running.rows("SELECT finished_at - consented_at FROM sittings") == [(60,)]


def test_the_whole_study_is_analysed_and_its_texts_cannot_move(make_study, run, tmp_path):
    keys = {"item": ["k"], "labels": ["anger|joy"], "text": [TEXT]}
    folder = make_study(ITEMS, keys, question=QUESTIONS, budget={"allocation": "adaptive"})
    running = run(folder)
    for name in ("ann", "bob"):
        person = running.visitor(name)
        page = person.start()
        while page.step:
            turn = page.step.removeprefix("page-")
            page = person.send({key.replace("q1", f"q{turn}"): FORM[key] for key in FORM} | {"step": page.step})
    running.refit()
    result = descant.aggregate(folder)
    assert result.labels.select("emotions.labels", "words.spans").row(0) == (
        "joy|anger",
        "We won (joy)|Zoe\u0308 (anger)",
    )
    assert result["why"].texts["text"].to_list() == [" It says\nso. "] * 2
    follow_up = result["intensity"].labels.row(0, named=True)
    assert (follow_up["labels"], follow_up["confidence"], follow_up["value_joy"] > 2) == ("", None, True)
    assert "dropped" not in result.annotators["verdict"]
    assert {"words/words.csv", "why/texts.csv"} <= set(result.files())
    assert descant.agreement(folder).names == ["emotions", "intensity", "valence", "words"]
    plain = descant.convert(folder).write(tmp_path / "plain")
    again = descant.aggregate(plain / "answers.csv", plain / "items.csv", plain / "controls.csv")
    assert again["words"].spans.equals(result["words"].spans) and again["why"].texts.equals(result["why"].texts)
    with pytest.raises(descant.InputError, match="would move the words"):
        run(make_study({"item": ["a"], "text": [f"Oh {TEXT}"]}, keys, question=QUESTIONS), accept_edits=True)
