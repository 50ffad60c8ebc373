"""Writes settings as TOML, with each field's description as its comment."""

from textwrap import wrap

import tomlkit
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from descant.study.settings import Settings
from descant.study.settings.questions import TOLERATED_SETTINGS, AboutAnnotator, QuestionSettings

WIDTH = 110


def commented_toml(settings: Settings) -> str:
    heading = "[question]" if len(settings.questions) == 1 else "[[question]]"
    tables: list[tuple[str, BaseModel]] = [(heading, question) for question in settings.questions]
    tables += [("[[questionnaire]]", question) for question in settings.questionnaire]
    tables += [(f"[{name}]", value) for name, value in settings if isinstance(value, BaseModel)]
    lines = [line for name in ("version", "title", "language", "seed") for line in setting_lines(settings, name, True)]
    explained: set[tuple[str, str]] = set()
    for heading, section in tables:
        lines += ["", heading, *(comment(type(section).__doc__) if heading not in lines else ())]
        for name in shown_settings(section, settings):
            lines += setting_lines(section, name, (heading, name) not in explained)
            explained.add((heading, name))
    return "\n".join(lines) + "\n"


def shown_settings(section: BaseModel, settings: Settings) -> list[str]:
    if not isinstance(section, QuestionSettings):
        return [name for name, _ in section]
    shown = {*section.applicable, *section.model_fields_set}
    if len(settings.questions) == 1 and section is settings.question:  # so that its kind is easily changed
        shown |= {*TOLERATED_SETTINGS}
    if section is settings.question or isinstance(section, AboutAnnotator):
        shown -= {"only_if", "labels_from"} | ({"required"} if section.required else set())
    if any(section.labels_from == other.name and section.labels == other.labels for other in settings.questions):
        shown -= {"labels", "scheme"}  # so that they go on following that question's
    return [name for name, _ in section if name in shown]


def setting_lines(section: BaseModel, name: str, explain: bool) -> list[str]:
    field = type(section).model_fields.get(name) or FieldInfo()
    lines = comment(field.description) if explain else []
    # A setting that is absent until it is given, or that follows from others, is only shown by an example.
    if field.examples and name not in section.model_fields_set:
        return [*lines, f"# {name} = {as_toml(field.examples[0])}"] if explain else []
    value = section.model_dump(mode="json", include={name})[name]
    if isinstance(value, dict) and len(f"{name} = {as_toml(value)}") > WIDTH:
        return [*lines, *(f"{name}.{tomlkit.key(key).as_string()} = {as_toml(each)}" for key, each in value.items())]
    return [*lines, f"{name} = {as_toml(value)}"]


def as_toml(value: object) -> str:
    """Tables are written inline, since a heading would take over the settings that follow it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{tomlkit.key(key).as_string()} = {as_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    return str(tomlkit.item(value).as_string())


def comment(text: str | None) -> list[str]:
    return wrap(text or "", WIDTH, initial_indent="# ", subsequent_indent="# ")
