"""Drives Chromium. With DESCANT_SCREENSHOTS set, every audited page is saved to that folder."""

import os
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

from descant.study.reading import read_study

MEDIA = Path(__file__).parents[1] / "study" / "media"
WIDTHS = {"desktop": 1100, "phone": 320}
on_desktop = pytest.mark.parametrize("page", ["desktop"], indirect=True)
on_phone = pytest.mark.parametrize("page", ["phone"], indirect=True)


@pytest.fixture(params=WIDTHS)
def page(request, browser):
    phone = request.param == "phone"
    context = browser.new_context(viewport={"width": WIDTHS[request.param], "height": 760}, has_touch=phone)
    page, troubles = context.new_page(), []
    page.set_default_timeout(15_000)
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: "Content Security" in message.text and troubles.append(message.text))
    page.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1", "data:")) or troubles.append(sent.url))

    def audit(name):
        if folder := os.environ.get("DESCANT_SCREENSHOTS"):
            page.evaluate("scrollTo(0, 0)")
            page.screenshot(path=Path(folder, f"{name}-{request.param}.png"), full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} scrolls sideways"
        findings = Axe().run(page)
        assert not findings.violations_count, findings.generate_report()

    page.audit = audit
    yield page
    context.close()
    assert not troubles, troubles


def settle(page):
    """Skip the moment in which a new page ignores taps."""
    page.evaluate("document.getAnimations().forEach(animation => animation.finish())")


def press(page, name, wait_until="load"):
    settle(page)
    with page.expect_navigation(wait_until=wait_until):
        page.get_by_role("button", name=name).click()
    settle(page)


def keys(page, *pressed):
    """Press keys, of which the last leads to another page."""
    with page.expect_navigation():
        for key in pressed:
            page.keyboard.press(key)


def begin(page, running, participant="ann", wait_until="load"):
    page.goto(f"{running.address}/?PROLIFIC_PID={participant}")
    for _ in range(2):
        settle(page)
        with page.expect_navigation(wait_until=wait_until):
            page.locator("button").first.click()
    settle(page)


def given(running):
    return read_study(running.folder).answers
