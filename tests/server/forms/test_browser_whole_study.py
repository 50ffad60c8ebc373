"""A study with every kind of question, completed in Chromium by pointer and by keyboard."""

import pytest
from playwright.sync_api import expect

from benchmarks.visitor import served
from tests.server.browsing import begin, keys, on_desktop, press, settle
from tests.server.whole_study import ITEMS, QUESTIONNAIRE, QUESTIONS, responses, span

PRACTICE = {"text": "Oh no!", "answer": {"emotions": ["fear"]}, "explanation": "Most people see fear."}
STORED = {
    "emotions": [{"label": "anger"}, {"label": "joy"}],
    "intensity": [{"label": "joy", "value": 3}, {"label": "anger", "value": 1}],
    "valence": [{"label": "valence", "value": 0}],
    "words": [span("👨‍👩‍👧", "joy"), span("We won, and", "anger"), span("嬉しい", "joy")],
    "why": [{"text": "\n<b>It</b> says so 😀"}],
}


def part(page, prompt):
    return page.get_by_role("group", name=prompt)


def word(page, text):
    return page.locator(".words").get_by_label(text, exact=True)


def drag(page, first, last):
    """By finger where there is one, and otherwise by mouse."""
    word(page, first).evaluate("word => word.scrollIntoView({block: 'center'})")
    boxes = [word(page, text).bounding_box() for text in (first, last)]
    start, end = ({"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2} for box in boxes)
    if page.viewport_size["width"] < 500:
        devtools = page.context.new_cdp_session(page)
        for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
            devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    else:
        page.mouse.move(**start)
        page.mouse.down()
        page.mouse.move(**end, steps=3)
        page.mouse.up()


@pytest.mark.parametrize("page", ["desktop", "phone"], indirect=True)
def test_by_pointer(page, study):
    running = study(ITEMS, question=QUESTIONS, questionnaire=QUESTIONNAIRE, training={"practice": [PRACTICE]})
    page.goto(f"{running.address}/?PROLIFIC_PID=ann")
    press(page, "I agree")
    page.get_by_label("Woman").check()
    page.audit("questionnaire")
    press(page, "Continue")
    expect(page.get_by_text("She said yes!")).to_be_visible()
    press(page, "Continue")
    page.get_by_label("None of these").check()
    page.get_by_role("spinbutton").fill("-20")
    press(page, "Check")
    expect(page.get_by_text("We expected: fear")).to_be_visible()
    page.audit("feedback")
    press(page, "Continue")

    assert page.locator(".part:visible").count() == 2
    for label in ("joy", "anger"):
        part(page, "Which emotions?").get_by_label(label).check()
    assert part(page, "How strong?").locator(".scale:visible legend").all_inner_texts() == ["joy", "anger"]
    part(page, "joy").get_by_label("Strong").check()
    part(page, "anger").get_by_label("Slight").check()
    for text in ("👨‍👩‍👧", "We", "smiling", "smiling"):
        word(page, text).click()
    drag(page, "嬉", "い")
    part(page, "Which words?").get_by_role("radio", name="anger").check()
    drag(page, "We", "and")
    overlong = "Far too long. " * 30_000
    page.get_by_role("textbox").fill(overlong)
    press(page, "Finish")
    expect(page.get_by_role("alert")).to_have_text(
        ["Please answer this question.", "This is longer than 30 characters. Please shorten it."]
    )
    assert page.get_by_role("textbox").input_value() == overlong
    page.get_by_role("textbox").fill(STORED["why"][0]["text"])
    page.audit("faults")
    page.get_by_role("slider").click()
    page.get_by_label("Skip").check()
    page.reload()
    settle(page)
    page.get_by_label("Skip").uncheck()
    page.get_by_text("What the labels mean").click()
    page.audit("five-questions")
    press(page, "Finish")
    page.get_by_label("Prefer not to say").check()
    press(page, "Continue")
    expect(page.locator("code")).to_be_visible()
    assert responses(running) == STORED
    assert running.rows("SELECT marks FROM questionnaire") == [('[{"label":"Woman"}]',), (None,)]


@on_desktop
def test_by_keyboard_alone_through_a_killed_server(page, make_study, run):
    folder = make_study(ITEMS, question=QUESTIONS, questionnaire=QUESTIONNAIRE)
    with served(folder) as (_, port, _):
        page.goto(f"http://127.0.0.1:{port}/?PROLIFIC_PID=ann")
        for pressed in (["Enter", "Enter"], ["2", "Enter"], ["Enter"]):
            keys(page, *pressed)
        for key in [
            *["1", "3", "Enter", "3", "1", "Enter", "0", "Enter"],
            *["Space", "3", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight"],
            *["1", "End", "Shift+ArrowLeft", "Shift+ArrowLeft", "Enter", "Enter"],
        ]:
            page.keyboard.press(key)
        page.keyboard.type(STORED["why"][0]["text"].strip())
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("has not been sent yet")).to_be_visible()
    running = run(folder, port=port)
    expect(page.get_by_role("heading")).to_have_text("About you", timeout=20_000)
    page.wait_for_load_state()
    keys(page, *"Fine", "Tab", "Tab", "Enter")
    assert responses(running) == STORED
    assert running.rows("SELECT marks FROM questionnaire") == [('[{"label":"Man"}]',), ('[{"text":"Fine"}]',)]


@on_desktop
def test_highlights_alone_and_an_optional_answer_taken_back(page, study):
    mood = {"name": "mood", "kind": "single", "labels": ["good", "bad"], "required": False}
    running = study(ITEMS, question=[{"name": "words", "kind": "highlight"}, mood])
    begin(page, running)
    drag(page, "cannot", "smiling")
    page.get_by_label("No words to mark").check()
    word(page, "won").click()
    page.get_by_label("good").check()
    page.get_by_role("button", name="Clear").click()
    press(page, "Finish")
    assert responses(running) == {"words": [{"start": 9, "end": 12}, {"start": 23, "end": 42}]}
