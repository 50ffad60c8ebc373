"""What every action takes and gives."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from descant.core.errors import InputError
from descant.server.served import ServedStudy, file_times
from descant.study.editing import SettingName, settings_with
from descant.study.store import database

FREE = "It costs nothing."


class OwnerForm(NamedTuple):
    """A form as the owner sent it."""

    texts: Mapping[str, str]
    file: Path | None  # an upload, which is deleted once it has been read

    def text(self, name: str) -> str:
        return self.texts.get(name, "").replace("\r\n", "\n").strip()

    def number(self, name: str, what: str, lowest: float, highest: float, whole: bool = True) -> float:
        try:
            number = (int if whole else float)(self.text(name))
        except ValueError:
            number = math.nan
        if not lowest <= number <= highest:
            raise InputError(f"{what} must be a {'whole ' * whole}number from {lowest:,} to {highest:,}.")
        return number


class Proposal(NamedTuple):
    title: str  # also its button
    effects: list[str]
    apply: Callable[[], Awaitable[Any]]


def money(study: ServedStudy, places: float, reward: float | None = None) -> str:
    pay = study.loaded.materials.settings.pay
    if not (reward := pay.reward if reward is None else reward):
        return "an unknown sum, since study.toml gives no pay.reward"
    return (
        f"{places * reward:,.2f} {pay.currency} ({places:,} × {reward:,.2f}), before the panel’s fees and any top-ups"
    )


def edited_files(study: ServedStudy) -> list[str]:
    return [name for name, time in file_times(study.folder).items() if time != study.loaded.file_times[name]]


def changing_files(
    study: ServedStudy, title: str, effects: list[str], edits: Callable[[], Mapping[str, str]]
) -> Proposal:
    if edited := edited_files(study):
        effects = [*effects, f"Your own edits to {' and '.join(edited)} take effect too."]
    return Proposal(title, effects, partial(study.change, f"{title}.", edits))


def changing_settings(
    study: ServedStudy, title: str, effects: list[str], values: Mapping[SettingName, Any]
) -> Proposal:
    return changing_files(study, title, effects, partial(settings_with, study.loaded.materials, values))


def changing_store(
    study: ServedStudy, title: str, effects: list[str], change: Callable[[database.Database], Any]
) -> Proposal:
    def write() -> None:
        with database.writing(study.folder) as db:
            change(db)

    return Proposal(title, effects, partial(asyncio.to_thread, write))
