"""Scales, pictures, taps and keys, in Chromium."""

from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.server.browsing import begin, given, keys, on_desktop, on_phone, press


def scale(page, label):
    return page.locator(".scale", has_text=label)


def test_a_missing_scale_is_marked_and_skip_destroys_nothing(page, study):
    running = study(1, question={"kind": "ratings", "highest": 10})
    begin(page, running)
    boxes = [label.bounding_box() for label in scale(page, "joy").locator("label").all()]
    assert list(Counter(box["y"] for box in boxes).values()) in ([11], [6, 5])
    assert len({round(box["width"]) for box in boxes}) == 1

    scale(page, "joy").get_by_label("7").check()
    scale(page, "anger").get_by_label("2").check()
    page.get_by_label("Skip").check()
    assert page.locator(".scale :checked").count() == 0
    page.reload()
    page.get_by_label("Skip").uncheck()
    press(page, "Finish")
    expect(page.locator(".scale", has_text="Not rated yet")).to_contain_text(["fear"])
    expect(scale(page, "fear")).to_be_focused()
    page.audit("missing-scale")
    page.get_by_label("Skip").check()
    scale(page, "fear").get_by_label("3").check()
    press(page, "Finish")
    assert given(running)["value"].to_list() == [7, 3, 2]


@on_phone
def test_a_tall_picture_can_be_enlarged(page, make_study, run):
    folder = make_study({"item": ["a"], "media": ["a.svg"]})
    (folder / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="3200"><circle cx="200" cy="200" r="180"/></svg>'
    )
    begin(page, run(folder))
    page.audit("tall")
    page.get_by_text("Enlarge").click()
    assert page.locator("img").bounding_box()["width"] > 240
    page.get_by_text("Make smaller").click()
    assert page.locator("img").bounding_box()["height"] < 760


@on_phone
def test_the_second_tap_of_a_double_tap_does_nothing(page, study):
    begin(page, study())
    page.get_by_label("joy").check()
    devtools = page.context.new_cdp_session(page)
    devtools.send("Animation.enable")
    devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})  # however slow the machine, the tap comes at once
    with page.expect_navigation():
        page.get_by_role("button", name="Next").tap()
    box = page.get_by_label("fear").bounding_box()
    page.touchscreen.tap(box["x"] + 5, box["y"] + 5)
    assert page.locator("input:checked").count() == 0


@on_desktop
def test_a_whole_study_by_keyboard(page, study):
    training = {
        "practice": [{"text": "We won!", "explanation": "Most people see joy."}],
        "comprehension": [{"question": "Whose?", "options": ["Theirs", "Mine"], "answer": "Mine"}],
    }
    running = study(2, training=training, question={"labels": list("ABCDEFGHIJKL"), "time_limit": 120})
    page.goto(f"{running.address}/?PROLIFIC_PID=ann")
    keys(page, "Enter", "Enter")
    page.audit("instructions")
    for pressed in (["Enter"], ["1", "Enter"], ["Enter"], ["2", "Enter"], ["Enter"]):
        keys(page, *pressed)
    assert page.locator("label", has_text="K").first.evaluate("e => getComputedStyle(e, '::after').content")[1] == "a"
    keys(page, "1", "0", "a", "Enter")
    keys(page, "2", "3", "2", "Enter")
    assert given(running)["labels"].to_list() == ["A|J|K", "C"]


@on_desktop
@pytest.mark.parametrize(
    ("lowest", "highest", "pressed", "values"),
    [(0, 10, "1015", [10, 1, 5]), (-3, 3, "-203", [-2, 0, 3])],
)
def test_a_scales_keys_are_its_points(page, study, lowest, highest, pressed, values):
    running = study(1, question={"kind": "ratings", "lowest": lowest, "highest": highest})
    begin(page, running)
    keys(page, *pressed, "Enter")
    assert given(running)["value"].to_list() == values


@on_desktop
def test_in_a_story_keys_answer_the_line_in_view(page, study):
    lines = [{"item": f"line{n}", "position": n, "speaker": "Mara", "text": "Oh. " * 90} for n in range(7)]
    running = study(lines)
    begin(page, running)
    page.locator(".question").last.evaluate("line => line.scrollIntoView()")
    page.keyboard.press("2")
    expect(page.locator("input:checked")).to_be_in_viewport()
    assert page.locator(".question").first.locator(":checked").count() == 0
    page.keyboard.press("2")
    page.evaluate("scrollTo(0, 0)")
    keys(page, *[key for digit in "123321" for key in (digit, "Enter")])
    assert page.evaluate("scrollY") == 0
    assert given(running)["labels"].to_list() == ["joy", "fear", "anger", "anger", "fear", "joy"]
