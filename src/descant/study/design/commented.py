"""Writes settings as TOML, with each field's description as its comment."""

from collections.abc import Iterator
from textwrap import wrap

import tomlkit
from pydantic import BaseModel, Field


def commented_toml(settings: BaseModel) -> str:
    return "\n".join(table_lines(settings, ())) + "\n"


def table_lines(section: BaseModel, path: tuple[str, ...]) -> Iterator[str]:
    fields = type(section).model_fields
    tables = {name: value for name, value in section if isinstance(value, BaseModel)}
    if path:
        yield f"\n[{'.'.join(path)}]"
    yield from comment(type(section).__doc__)
    for name, value in section.model_dump(mode="json", exclude=set(tables)).items():
        field = fields.get(name) or Field()
        yield from comment(field.description)
        # A setting whose default follows from others is only shown, so that it goes on following them.
        if field.examples and name not in section.model_fields_set:
            yield "# " + tomlkit.dumps({name: field.examples[0]}).rstrip()
        else:
            yield tomlkit.dumps({name: value}).rstrip()
    for name, table in tables.items():
        yield from table_lines(table, (*path, name))


def comment(text: str | None) -> list[str]:
    return wrap(text or "", 110, initial_indent="# ", subsequent_indent="# ")
