"""Drives Chromium. With DESCANT_SCREENSHOTS set, every audited page is saved to that folder."""

import os
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

from descant.study.reading import read_study

MEDIA = Path(__file__).parents[1] / "study" / "media"
AXE = Axe().axe_script
VIOLATIONS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .map(({help, nodes}) => [help, nodes.map((node) => node.html)])"""
WIDTHS = {"desktop": 1100, "phone": 320}
on_desktop = pytest.mark.parametrize("page", ["desktop"], indirect=True)
on_phone = pytest.mark.parametrize("page", ["phone"], indirect=True)


def viewport(device):
    return {"width": WIDTHS[device], "height": 760}


@pytest.fixture
def page(request, browser):
    """Unless a test names its device, it runs on the phone, and its pages are audited at both widths."""
    devices = [request.param] if hasattr(request, "param") else ["desktop", "phone"]
    context = browser.new_context(viewport=viewport(devices[-1]), has_touch=devices[-1] == "phone")
    page, troubles = context.new_page(), []
    page.set_default_timeout(15_000)
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: "Content Security" in message.text and troubles.append(message.text))
    page.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1", "data:")) or troubles.append(sent.url))

    def audit(name):
        page.evaluate(AXE)
        for device in devices:
            page.set_viewport_size(viewport(device))
            if folder := os.environ.get("DESCANT_SCREENSHOTS"):
                page.evaluate("scrollTo(0, 0)")
                page.screenshot(path=Path(folder, f"{name}-{device}.png"), full_page=True)
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} scrolls sideways"
            assert page.evaluate(VIOLATIONS) == [], f"{name} on the {device}"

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
