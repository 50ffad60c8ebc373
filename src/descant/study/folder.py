"""A study's folder: its settings, items and controls."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import polars as pl

from descant import io
from descant.study.plan import SubmissionPlan
from descant.study.settings import Settings, load_settings
from descant.study.stimuli import Stimuli, stimuli_type
from descant.study.store import database, work
from descant.study.store.work import SHOWN

FILES = ("study.toml", "items.csv", "controls.csv", "sequence.csv", "tuples.csv")


@dataclass(frozen=True, eq=False)
class Materials:
    folder: Path
    settings: Settings
    stimuli: Stimuli
    controls: pl.DataFrame | None

    @property
    def items(self) -> pl.DataFrame:
        return self.stimuli.items

    @cached_property
    def catalogue(self) -> pl.DataFrame:
        """Items in reading order, any tuples, then controls: the SHOWN columns, ask and control."""
        empty = pl.DataFrame(schema=SHOWN | {"position": pl.Float64})
        tables = [empty, *(table.with_columns(control=False) for table in (self.stimuli.members, self.stimuli.rows))]
        if self.controls is not None:
            controls = self.controls.select("item", "^(speaker|text|media|options)$")
            controls = controls.group_by("item", maintain_order=True).agg(pl.all().drop_nulls().first())
            tables.append(controls.with_columns(ask=False, control=True))
        table = pl.concat(tables, how="diagonal_relaxed").with_row_index("row")
        table = table.sort("control", pl.col("row").min().over("document"), "position", "row", nulls_last=True)
        in_story = pl.lit(self.is_story) & ~pl.col("control")
        line = pl.when(in_story).then(pl.int_range(1, pl.len() + 1).over("document"))
        return table.with_columns(pl.col(pl.String).replace("", None), line=line).select(*SHOWN, "ask", "control")

    @cached_property
    def fingerprint(self) -> str:
        """While this is as it was when the study was served, its items need no comparing."""
        return sha256(self.catalogue.write_csv().encode()).hexdigest()

    @cached_property
    def is_story(self) -> bool:
        """`ask` = false also marks narration, but retiring an item must not make a story of a study under way."""
        is_decided = self.items["ask"].all() or self.settings.pages.layout != "auto"
        if not is_decided and database.exists(self.folder):
            with database.reading(self.folder) as db:
                if work.has_begun(db):
                    return bool(database.fact(db, "story layout"))
        return self.stimuli.is_story

    @cached_property
    def plan(self) -> SubmissionPlan:
        return self.stimuli.plan(self.settings, self.controls)


def read_materials(folder: Path) -> Materials:
    settings = load_settings(folder)
    path = folder / "controls.csv"
    controls = io.read_controls(path) if path.exists() else None
    stimuli = stimuli_type(settings).read(io.read_items(folder / "items.csv"), settings, folder)
    return Materials(folder, settings, stimuli, None if controls is None or controls.is_empty() else controls)
