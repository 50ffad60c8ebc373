"""Writes settings as TOML, with each field's description as its comment."""

from collections.abc import Iterator
from textwrap import wrap

import tomli_w
from pydantic import BaseModel


def commented_toml(settings: BaseModel) -> str:
    return "\n".join(table_lines(settings, ())) + "\n"


def table_lines(section: BaseModel, path: tuple[str, ...]) -> Iterator[str]:
    fields = type(section).model_fields
    tables = {name: value for name, value in section if isinstance(value, BaseModel)}
    if path:
        yield f"\n[{'.'.join(path)}]"
    yield from comment(type(section).__doc__)
    for name, value in section.model_dump(mode="json", exclude=set(tables), exclude_none=True).items():
        yield from comment(fields[name].description if name in fields else None)
        yield tomli_w.dumps({name: value}).rstrip()
    for name, table in tables.items():
        yield from table_lines(table, (*path, name))


def comment(text: str | None) -> list[str]:
    return wrap(text or "", 110, initial_indent="# ", subsequent_indent="# ")
