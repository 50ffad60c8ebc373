"""Writes settings as TOML, with each field's description as its comment."""

from collections.abc import Iterator
from textwrap import wrap

import tomlkit
from pydantic import BaseModel

from descant.study.settings import Settings


def commented_toml(settings: Settings) -> str:
    heading = "[question]" if len(settings.questions) == 1 else "[[question]]"
    tables: list[tuple[str, BaseModel]] = [(heading, question) for question in settings.questions]
    tables += [(f"[{name}]", value) for name, value in settings if isinstance(value, BaseModel)]
    lines = list(setting_lines(settings, {"questions", *(heading.strip("[]") for heading, _ in tables)}))
    for heading, section in tables:
        lines += ["", heading, *comment(type(section).__doc__), *setting_lines(section, set())]
    return "\n".join(lines) + "\n"


def setting_lines(section: BaseModel, tables: set[str]) -> Iterator[str]:
    for name, value in section.model_dump(mode="json", exclude=tables).items():
        field = type(section).model_fields.get(name)
        yield from comment(field.description if field else None)
        # A setting whose default follows from others is only shown, so that it goes on following them.
        if field and field.examples and name not in section.model_fields_set:
            yield "# " + tomlkit.dumps({name: field.examples[0]}).rstrip()
        else:
            yield tomlkit.dumps({name: value}).rstrip()


def comment(text: str | None) -> list[str]:
    return wrap(text or "", 110, initial_indent="# ", subsequent_indent="# ")
