"""The owner's longer texts as HTML. Raw HTML stays text, and nothing is loaded from another site."""

from functools import lru_cache

from markdown_it import MarkdownIt
from markupsafe import Markup

# An indented line of a consent form is no code block, and a line above dashes no heading.
PARSER = MarkdownIt("commonmark", {"html": False, "breaks": True}).disable(["code", "lheading", "image", "entity"])


@lru_cache(1024)
def markdown(text: str) -> Markup:
    tokens = PARSER.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):  # the page has its own h1
            token.tag = "h2" if token.tag in ("h1", "h2") else "h3"
        if token.type in ("heading_open", "paragraph_open", "list_item_open"):
            token.attrSet("dir", "auto")
        for child in token.children or ():
            if child.type == "link_open":  # the study stays open
                child.attrSet("target", "_blank")
    return Markup(PARSER.renderer.render(tokens, PARSER.options, {}))
