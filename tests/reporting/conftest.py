from contextlib import nullcontext

import pytest


def without_drawing():
    with pytest.MonkeyPatch.context() as patch:
        empty = '<svg width="1" height="1"><path/></svg>'
        patch.setattr("descant.reporting.drawing.draw", lambda charts, renderer=None: [empty] * len(charts))
        patch.setattr("descant.reporting.drawing.start_renderer", nullcontext)
        yield


# Drawing takes a second for each page, so tests that read only its text and tables get empty charts.
undrawn = pytest.fixture(without_drawing, name="undrawn")
undrawn_module = pytest.fixture(without_drawing, name="undrawn_module", scope="module")


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens a report's HTML from a file. The test fails on any console message, dialog or request."""
    pages, faults = [], []

    def open_(html, width=1100):
        path = tmp_path / f"page-{len(pages)}.html"
        path.write_text(html, "utf-8")
        pages.append(page := browser.new_page(viewport={"width": width, "height": 900}))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_
    for page in pages:
        page.close()
    assert not faults
