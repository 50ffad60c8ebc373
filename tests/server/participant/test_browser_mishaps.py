"""Slow and cut connections, restarts, Back, and media that fails, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

from descant.study.reading import read_study
from tests.server.browsing import MEDIA, begin, given, on_desktop, on_phone, press, settle

PRACTICE = {"practice": [{"text": "We won!", "explanation": "Most people see joy."}]}


@pytest.fixture
def media_study(make_study, run):
    def start(*names, **sections):
        folder = make_study({"item": names, "media": names}, **sections)
        shutil.copytree(MEDIA, folder, dirs_exist_ok=True)
        return run(folder)

    return start


def hold(page, matches):
    """Keeps matching requests waiting, as a slow line would. Gives the function that lets the first one through."""
    held = []
    page.route("**/*", lambda route: held.append(route) if matches(route.request) else route.fallback())

    def release():
        while not held:
            page.wait_for_timeout(10)
        held.pop(0).continue_()

    return release


def let_pass(seconds, page, running):
    running.ahead += seconds
    page.clock.fast_forward(1000 * seconds)


@on_desktop
def test_on_a_slow_line_the_clock_waits_for_the_item_and_a_tick_in_time_is_kept(page, media_study):
    running = media_study("red.png", question={"time_limit": 100})
    page.clock.install()
    release = hold(page, lambda request: "media=" in request.url or "elapsed" in (request.post_data or ""))
    begin(page, running, wait_until="domcontentloaded")
    let_pass(200, page, running)
    expect(page.get_by_role("timer")).to_have_text("100 s left")
    expect(page.get_by_label("joy")).to_be_disabled()
    release()
    page.get_by_label("joy").check()
    let_pass(101, page, running)
    expect(page.get_by_label("fear")).to_be_disabled()
    running.ahead += 200
    release()
    expect(page.locator("code")).to_be_visible()
    assert given(running).select("labels", "seconds").rows() == [("joy", 100)]


@on_desktop
def test_neither_a_reload_nor_a_second_tab_gives_more_time(page, study):
    running = study(question={"time_limit": 100})
    page.clock.install()
    begin(page, running)
    let_pass(50, page, running)
    for tab in (page, page.context.new_page()):
        tab.goto(page.url)
        assert 30 < int(tab.get_by_role("timer").inner_text().split()[0]) <= 50


@on_desktop
def test_a_tick_made_in_time_outlives_a_restart(page, study, run):
    running = study(2, question={"time_limit": 100})
    page.clock.install()
    begin(page, running)
    page.get_by_label("joy").check()
    running.stop()
    let_pass(101, page, running)
    expect(page.get_by_text("has not been sent yet")).to_be_visible()
    let_pass(300, page, run(running.folder, port=running.port))
    expect(page.get_by_role("heading")).to_have_text("Time is up")
    assert given(running)["labels"].to_list() == ["joy"]


@on_phone
def test_a_page_sent_while_offline_goes_when_the_connection_is_back(page, study):
    running = study(2)
    begin(page, running)
    page.get_by_label("joy").check()
    page.context.set_offline(True)
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("has not been sent yet")).to_be_visible()
    page.audit("offline")
    page.context.set_offline(False)
    expect(page.get_by_text("Question 2 of 2")).to_be_visible()
    assert given(running)["labels"].to_list() == ["joy"]
    assert page.locator("input:checked").count() == 0


@on_desktop
def test_ticks_are_kept_until_acknowledged(page, study):
    running = study(1)
    begin(page, running)
    page.get_by_label("joy").check()
    page.route("**/*", lambda route: route.abort() if route.request.method == "POST" else route.fallback())
    page.get_by_role("button", name="Finish").click()
    expect(page.get_by_text("has not been sent yet")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("joy")).to_be_checked()
    page.unroute("**/*")
    press(page, "Finish")
    assert given(running)["labels"].to_list() == ["joy"]
    assert page.evaluate("localStorage.length") == 0


@on_desktop
def test_a_page_answered_in_another_tab_is_not_answered_again(page, study):
    running = study(2)
    begin(page, running)
    other = page.context.new_page()
    other.goto(page.url)
    for tab, label in ((other, "joy"), (page, "fear")):
        tab.get_by_label(label).check()
        press(tab, "Next")
    expect(page.get_by_role("heading")).to_have_text("That page is out of date")
    page.reload()
    expect(page.get_by_text("Question 2 of 2")).to_be_visible()
    assert given(running)["labels"].to_list() == ["joy"]


@pytest.mark.parametrize("scripts", [True, False])
def test_back_shows_the_current_page(browser, study, scripts):
    running = study(2, training=PRACTICE)
    with browser.new_context(java_script_enabled=scripts) as context:
        page = context.new_page()

        def press_enter_on(name):
            with page.expect_navigation():
                page.get_by_role("button", name=name).press("Enter")

        page.goto(f"{running.address}/?PROLIFIC_PID=ann")
        for button, label, back_shows in [
            ("I agree", None, None),
            ("Continue", None, None),
            ("Check", "joy", None),
            ("Continue", None, "Question 1 of 2"),
            ("Next", None, None),
            ("Next", "joy", "Question 2 of 2"),
        ]:
            if label:
                page.get_by_label(label).press("Space")
            press_enter_on(button)
            if back_shows:
                page.go_back()
                expect(page.get_by_text(back_shows)).to_be_visible()
    assert given(running)["labels"].to_list() == ["joy"]


@on_phone
def test_media_that_fails_is_explained_and_its_answer_set_aside(page, media_study):
    question = {"kind": "single", "allow_skip": False, "allow_cant_tell": False}
    running = media_study("mpeg4.mp4", "alac.m4a", "red.png", question=question)
    (running.folder / "red.png").unlink()
    begin(page, running)
    for button in ("Next", "Next", "Finish"):
        expect(page.get_by_text("could not show this")).to_be_visible()
        expect(page.get_by_label("joy")).to_be_disabled()
        if button == "Finish":
            page.audit("media-failed")
        press(page, button)
    assert read_study(running.folder).set_aside == {"media failed": 3}


@on_desktop
def test_media_that_loads_at_the_second_try_can_be_answered(page, media_study):
    running = media_study("voice.webm")
    page.route("**/*media=*", lambda route: route.abort())
    begin(page, running)
    expect(page.get_by_text("could not show this")).to_be_visible()
    page.unroute("**/*media=*")
    page.reload()
    settle(page)
    page.get_by_label("joy").check()
    press(page, "Finish")
    assert given(running)["labels"].to_list() == ["joy"]
