"""What every action on the owner's page takes and gives. It only proposes: nothing changes until that is confirmed."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from descant.core.errors import InputError
from descant.server.served import ServedStudy
from descant.study.editing import SettingName, settings_with
from descant.study.folder import Materials
from descant.study.store import database, log
from descant.study.store.database import Database

FREE = "It costs nothing."


class Proposal(NamedTuple):
    title: str  # also its button
    effects: list[str]
    apply: Callable[[], Awaitable[Any]]


@dataclass(frozen=True)
class OwnerForm:
    """A form as the owner sent it, with the study as it then stood."""

    study: ServedStudy
    db: Database  # for reading, until the proposal is made
    texts: Mapping[str, str]
    file: Path | None  # an upload, which is deleted once it has been read

    @property
    def materials(self) -> Materials:
        return self.study.loaded.materials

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

    def cost(self, places: float, reward: float | None = None) -> str:
        pay = self.materials.settings.pay
        if not (reward := pay.reward if reward is None else reward):
            return "an unknown sum, since study.toml gives no pay.reward"
        total = f"{places * reward:,.2f} {pay.currency} ({places:,} × {reward:,.2f})"
        return f"{total}, before the panel’s fees and any top-ups"

    def changing_files(self, title: str, effects: list[str], edits: Callable[[], Mapping[str, str]]) -> Proposal:
        if edited := self.study.edited_files():
            effects = [*effects, f"Your own edits to {' and '.join(edited)} take effect too."]
        return Proposal(title, effects, partial(self.study.change_files, f"{title}.", edits))

    def changing_settings(self, title: str, effects: list[str], values: Mapping[SettingName, Any]) -> Proposal:
        return self.changing_files(title, effects, partial(settings_with, self.materials, values))

    def changing_store(
        self, title: str, effects: list[str], change: Callable[[Database], None], logged: str = ""
    ) -> Proposal:
        """Without `logged`, the change makes its own entries in the log."""

        def write() -> None:
            with database.writing(self.study.folder) as db:
                change(db)
                if logged:
                    log.add(db, logged)

        return Proposal(title, effects, partial(asyncio.to_thread, write))
