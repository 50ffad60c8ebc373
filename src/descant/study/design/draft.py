"""Where a design's settings come from: the owner's edits, then options, then a template, then what is usual."""

import json
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from hashlib import sha256
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl
import tomlkit

from descant.core.errors import InputError
from descant.io.authorship import is_edited
from descant.io.writing import FileContent
from descant.study.design.commented import commented_toml
from descant.study.settings import Settings, checked_settings, load_settings, read_toml

Value = TypeVar("Value")

WRITER = "design"
# The settings as the last design chose them. Where study.toml differs, its owner has edited it.
CHOSEN = ".designed.json"
TEMPLATE = "template"


@dataclass
class Draft:
    """Settings are named by their path in study.toml, as in "budget.places"."""

    folder: Path | None = None
    settings: Settings | None = None  # None unless study.toml was edited
    text: str = ""
    template: dict[str, Any] = field(default_factory=dict)
    ready_controls: Path | None = None
    last_chosen: dict[str, Any] | None = None
    chosen: dict[str, Any] = field(default_factory=dict)
    kept: dict[str, Any] = field(default_factory=dict)
    revised: list[str] = field(default_factory=list)  # the edited files whose content has been carried over

    def has(self, name: str) -> bool:
        return self.folder is not None and is_edited(self.folder, name, WRITER)

    def start_from(self, template: dict[str, Any]) -> None:
        """The owner's edited file has taken the place of the template that it was made from."""
        self.template, self.chosen[TEMPLATE] = template, sha256(repr(template).encode()).hexdigest()
        if self.text and template and (self.last_chosen or {}).get(TEMPLATE) != self.chosen[TEMPLATE]:
            raise InputError(
                f"{self.folder}/study.toml has been edited, and was made with other questions. "
                "Change them in the file, or design in another folder."
            )

    def start_from_own(self) -> bool:
        """Without a word on what to ask, the folder's own settings stand. Says whether it has any."""
        if not self.folder or not (self.folder / "study.toml").exists():
            return False
        if self.text and self.last_chosen is not None:  # edits must still count as edits next time
            self.chosen[TEMPLATE] = self.last_chosen.get(TEMPLATE)
            for name, value in self.last_chosen.items():
                if name != TEMPLATE:
                    table, key = locate(self.template, name)
                    table[key] = value
                    self.choose(name, None, value)
        else:
            self.template = read_toml(self.folder / "study.toml")
        self.forget("budget.places")
        self.ready_controls = self.folder / "controls.csv"
        return True

    def forget(self, name: str) -> None:
        """Drops the template's value, so that it is worked out anew."""
        table, key = locate(self.template, name)
        table.pop(key, None)

    def preset(self, name: str) -> Any:
        """The template's value, if it has one."""
        table, key = locate(deepcopy(self.template), name)
        return table.get(key)

    def choose(self, name: str, given: Value | None, usual: Value) -> Value:
        """Settles a setting. An edit that contradicts a changed option is refused."""
        value = next(each for each in (given, self.preset(name), usual) if each is not None)
        self.chosen[name] = value.item() if isinstance(value, np.generic) else value
        if self.settings is None or self.last_chosen is None:
            return value
        present: Value = attrgetter(name)(self.settings)
        if present in (value, last := self.last_chosen.get(name, usual if given is not None else None)):
            return value
        if given is not None and given != last:
            raise InputError(
                f"{self.folder}/study.toml has {name} = {present!r}, but this design asks for {value!r}. "
                "Change the file or the option so that they agree, or design in another folder."
            )
        self.kept[name] = present
        return present

    def choose_if_given(self, name: str, given: Value | None, usual: Value) -> None:
        """For a setting that most studies do not have."""
        if given is not None:
            self.choose(name, given, usual)

    def checked(self) -> Settings:
        document = self.document()
        given = document.unwrap() if isinstance(document, tomlkit.TOMLDocument) else document
        return checked_settings(given, "The design")

    def files(self, settings: Settings) -> dict[str, FileContent]:
        """study.toml, a copy of the owner's if that changes, and the record of what was chosen."""
        text = tomlkit.dumps(self.document()) if self.text else commented_toml(settings)
        copy = {"study.previous.toml": self.text} if self.text not in ("", text) else {}
        return {"study.toml": text, **copy, CHOSEN: self.chosen}

    def document(self) -> dict[str, Any]:
        """The owner's study.toml, comments and all, or else the template, with this design's settings."""
        document = tomlkit.parse(self.text) if self.text else deepcopy(self.template)
        for name, value in (self.chosen | self.kept).items():
            if name != TEMPLATE and (self.settings is None or attrgetter(name)(self.settings) != value):
                table, key = locate(document, name)
                table[key] = value
        return document


def locate(document: dict[str, Any], name: str) -> tuple[Any, str]:
    """A setting's table and key. A design's question is the first, and a lone one may hold the pages' settings."""
    section, _, key = name.rpartition(".")
    question: Any = document.setdefault("question", {})
    if isinstance(question, list):
        question = question[0]
    if section == "question" or (section == "pages" and (key in question or document.get("version") == 1)):
        return question, key
    return document.setdefault(section, {}) if section else document, key


def open_draft(folder: Path | None) -> Draft:
    draft = Draft(folder)
    if folder and draft.has("study.toml"):
        draft.settings, draft.text = load_settings(folder), (folder / "study.toml").read_text("utf-8-sig")
        draft.last_chosen, draft.revised = {}, ["study.toml"]
        with suppress(OSError, ValueError, pl.exceptions.PolarsError):
            has_record = (folder / CHOSEN).exists()
            draft.last_chosen = json.loads((folder / CHOSEN).read_bytes()) if has_record else unrecorded_choices(folder)
    return draft


def unrecorded_choices(folder: Path) -> dict[str, Any] | None:
    """What release 0.1 can be told to have chosen; None if study.toml is as it left it."""
    sequence = folder / "sequence.csv"
    if (folder / "study.toml").stat().st_mtime <= sequence.stat().st_mtime:
        return None
    places, length = pl.read_csv(sequence, columns=["submission", "order"]).max().row(0)
    return {"budget.places": places, "budget.questions_per_person": length, "pages.layout": "auto"}
