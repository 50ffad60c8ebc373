"""The study that is being served. Its files can be changed and read again without a restart."""

import asyncio
import os
import secrets
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from descant.io.writing import write_files
from descant.server.assignment import Assigner
from descant.server.content import PageContent
from descant.server.pages import Renderer
from descant.server.participant.entrance import Entrance
from descant.server.participant.flow import Flow
from descant.server.refit import Analysis, Refitter
from descant.study.checks import checked_catalogue
from descant.study.consistency import record_study
from descant.study.folder import FILES, Materials, read_materials
from descant.study.playback import check_playback
from descant.study.store import database, log, people


class Loaded(NamedTuple):
    materials: Materials
    content: PageContent
    pages: Renderer
    code: str
    file_times: dict[str, int | None]


def file_times(folder: Path) -> dict[str, int | None]:
    return {name: path.stat().st_mtime_ns if (path := folder / name).exists() else None for name in FILES}


def load_for_serving(folder: Path, accept_edits: bool = False, action: str = "") -> Loaded:
    """Reads and checks the study's files, and notes in the store that they are served."""
    times, materials = file_times(folder), read_materials(folder)
    content, catalogue = PageContent(materials), checked_catalogue(materials)
    media = catalogue["media"].drop_nulls().unique(maintain_order=True)
    pages = Renderer(content, check_playback({name: folder / name for name in media}))
    with database.writing(folder, create=True) as db:
        record_study(db, materials, catalogue, accept_edits)
        people.add_consent(db, content.consent_version, content.consent)
        if action:
            log.add(db, action)
        code = database.completion_code(db, materials.settings.panel.completion_code)
        return Loaded(materials, content, pages, code, times)


class ServedStudy:
    def __init__(
        self,
        folder: Path,
        analysis: Analysis,
        accept_edits: bool = False,
        new_secret: bool = False,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.folder, self.loaded = folder, load_for_serving(folder, accept_edits)
        self.db = database.connect(folder / database.NAME)
        if new_secret or not database.fact(self.db, "secret"):
            database.set_fact(self.db, "secret", secrets.token_urlsafe(24))
        self.secret: str = database.fact(self.db, "secret")
        self.assigner = Assigner(self.db, self.loaded.content, clock)
        self.entrance = Entrance(Flow(self.assigner, self.loaded.code), self.loaded.pages)
        self.refitter = Refitter(analysis, self.assigner, self.entrance.commits)
        self.changing = asyncio.Lock()

    def edited_files(self) -> list[str]:
        return [name for name, time in file_times(self.folder).items() if time != self.loaded.file_times[name]]

    async def change_files(self, action: str, edits: Callable[[], Mapping[str, str]] = dict) -> None:
        """Replace files with what `edits` gives, and serve the result. If it cannot be served, nothing changes."""
        async with self.changing:
            self.loaded = await asyncio.to_thread(self._load_edited, action, edits)
            self.assigner.serve(self.loaded.content)
            self.entrance.serve(Flow(self.assigner, self.loaded.code), self.loaded.pages)
            await self.entrance.commits.run(lambda: self.refitter.apply(self.refitter.latest))

    def _load_edited(self, action: str, edits: Callable[[], Mapping[str, str]]) -> Loaded:
        new = edits()
        old = {name: ((path := self.folder / name).read_bytes(), path.stat()) for name in new}
        if new:
            write_files(self.folder, new, revised=list(new))
        try:
            return load_for_serving(self.folder, action=action)
        except BaseException:
            if new:
                write_files(self.folder, {name: content for name, (content, _) in old.items()}, revised=list(old))
            for name, (_, was) in old.items():
                os.utime(self.folder / name, ns=(was.st_atime_ns, was.st_mtime_ns))
            raise
