import pytest

from descant.server.markdown import markdown


def test_paragraphs_line_breaks_lists_and_links():
    html = markdown("# Rights\nOne\n    two:\n- **stop**\n- [ask](https://example.org)\n\n    Indented &amp; plain")
    for part in (">Rights</h2>", "One<br />\ntwo:", "<strong>stop</strong>", "Indented &amp;amp; plain"):
        assert part in html
    assert '<a href="https://example.org" target="_blank">ask</a>' in html


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("<b>x</b>", "<b>"),
        ("<div>\nx", "<div"),
        ("![x](https://example.org/x.png)", "<img"),
        ("[x](javascript:f)", "<a"),
    ],
)
def test_nothing_but_text_and_links_comes_through(text, tag):
    assert tag not in markdown(text)
