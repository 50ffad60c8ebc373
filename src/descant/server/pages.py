"""Turns views into HTML."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

from descant.server.assets import STATIC
from descant.server.content import PageContent
from descant.server.forms import Fields
from descant.server.markdown import markdown
from descant.server.participant.questions import NOTE_LENGTH
from descant.server.security import PRIVATE
from descant.server.views import View


def fill(text: str, **numbers: float) -> str:
    """Unlike `str.format`, leaves alone any other braces in the owner's wording."""
    for name, number in numbers.items():
        text = text.replace(f"{{{name}}}", f"{number:g}")
    return text


class Renderer:
    def __init__(self, content: PageContent, media_elements: Mapping[str, str]) -> None:
        self.templates = Environment(
            loader=PackageLoader("descant.server"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.templates.filters.update(markdown=markdown, fill=fill, media_element=media_elements.__getitem__)
        settings, several = content.settings, len(content.settings.questions) > 1
        self.templates.globals.update(
            words=content.words,
            settings=settings,
            total=content.length,
            story=content.is_story,
            static=STATIC,
            prompt=content.prompt,
            heading=content.words["prompt_several"] if several else content.prompt(settings.question),
            several=several,
            note_length=NOTE_LENGTH,
            has_texts=any("max_length" in question.applicable for question in settings.questions),
        )
        # The boxes are most of a page, and mostly the same for everyone.
        self.templates.globals["blank_inputs"] = lru_cache(4096)(self._blank_inputs)

    def _blank_inputs(self, fields: Fields) -> Any:
        parts: Any = self.templates.get_template("question.html").module
        return parts.inputs(fields, {}, ())

    def render(self, view: View, **more: Any) -> HTMLResponse:
        html = self.templates.get_template(f"{view.template}.html").render(view.context, **more)
        return HTMLResponse(html, view.status, PRIVATE)
