"""What the owner has changed in a study's folder, so that designing again keeps it."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

import polars as pl
import tomlkit

from descant.core.errors import InputError
from descant.io.authorship import is_edited
from descant.io.writing import Content
from descant.study.design.commented import commented_toml
from descant.study.settings import Settings, load_settings

Value = TypeVar("Value")

WRITER = "design"
# The settings as the last design chose them. Where study.toml differs, its owner has edited it.
CHOSEN = ".designed.json"


@dataclass
class Edits:
    """Settings are named by their path in study.toml, as in "budget.places"."""

    folder: Path | None = None
    settings: Settings | None = None  # None unless study.toml was edited
    text: str = ""
    last_chosen: dict[str, Any] | None = None
    chosen: dict[str, Any] = field(default_factory=dict)
    kept: dict[str, Any] = field(default_factory=dict)
    revised: list[str] = field(default_factory=list)  # the edited files whose content has been carried over

    def has(self, name: str) -> bool:
        return self.folder is not None and is_edited(self.folder, name, WRITER)

    def choose(self, name: str, value: Value, default: object = None, *, derived: bool = False) -> Value:
        """The owner's edit of a setting, or else `value`. An edit that contradicts a changed option is refused.

        `default` is the value when no option is given. A `derived` value is worked out, so it always gives way.
        """
        self.chosen[name] = value
        if self.settings is None or self.last_chosen is None:
            return value
        present: Value = attrgetter(name)(self.settings)
        if present in (value, last := self.last_chosen.get(name, default)):
            return value
        if not derived and value not in (last, default):
            raise InputError(
                f"{self.folder}/study.toml has {name} = {present!r}, but this design asks for {value!r}. "
                "Change the file or the option so that they agree, or design in another folder."
            )
        self.kept[name] = present
        return present

    def files(self, settings: Settings) -> dict[str, Content]:
        """study.toml, a copy of the owner's if that changes, and the record of what was chosen."""
        text = tomlkit.dumps(self.document()) if self.text else commented_toml(settings)
        copy = {"study.previous.toml": self.text} if self.text not in ("", text) else {}
        return {"study.toml": text, **copy, CHOSEN: self.chosen}

    def document(self) -> tomlkit.TOMLDocument:
        """The owner's study.toml, comments and all, with the settings that this design changes."""
        document = tomlkit.parse(self.text)
        for name, value in (self.chosen | self.kept).items():
            if self.settings is None or attrgetter(name)(self.settings) != value:
                section, _, key = name.rpartition(".")
                table_of(document, section, key)[key] = value
        return document


def table_of(document: tomlkit.TOMLDocument, section: str, key: str) -> Any:
    """Where a setting stands. A design's question is the first, and a lone one may hold the pages' settings."""
    question: Any = document.setdefault("question", {})
    if isinstance(question, list):
        question = question[0]
    if section == "question" or (section == "pages" and (key in question or document.get("version") == 1)):
        return question
    return document.setdefault(section, {}) if section else document


def read_edits(folder: Path | None) -> Edits:
    edits = Edits(folder)
    if folder and edits.has("study.toml"):
        edits.settings, edits.text = load_settings(folder), (folder / "study.toml").read_text("utf-8-sig")
        edits.last_chosen, edits.revised = {}, ["study.toml"]
        with suppress(OSError, ValueError, pl.exceptions.PolarsError):
            has_record = (folder / CHOSEN).exists()
            edits.last_chosen = json.loads((folder / CHOSEN).read_bytes()) if has_record else unrecorded_choices(folder)
    return edits


def unrecorded_choices(folder: Path) -> dict[str, Any] | None:
    """What release 0.1 can be told to have chosen; None if study.toml is as it left it."""
    sequence = folder / "sequence.csv"
    if (folder / "study.toml").stat().st_mtime <= sequence.stat().st_mtime:
        return None
    places, length = pl.read_csv(sequence, columns=["submission", "order"]).max().row(0)
    return {"budget.places": places, "budget.questions_per_person": length, "pages.layout": "auto"}
