"""A study's folder: its settings, items and controls."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import polars as pl

from descant import io
from descant.study.dealing import SubmissionPlan, control_groups, longest_plan
from descant.study.settings import Settings, load_settings
from descant.study.store import database, work
from descant.study.store.work import SHOWN
from descant.study.tuples import read_tuples, with_tuples

FILES = ("study.toml", "items.csv", "controls.csv", "sequence.csv", "tuples.csv")


@dataclass(frozen=True, eq=False)
class Materials:
    folder: Path
    settings: Settings
    items: pl.DataFrame
    controls: pl.DataFrame | None
    tuples: pl.DataFrame | None = None  # item, item1 to itemK

    @cached_property
    def rows(self) -> pl.DataFrame:
        return with_tuples(self.items, self.tuples)

    @cached_property
    def catalogue(self) -> pl.DataFrame:
        """Items in reading order, then controls: the SHOWN columns, ask and control."""
        empty = pl.DataFrame(schema=SHOWN | {"position": pl.Float64})
        tables = [empty, self.rows.with_columns(control=False)]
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
        is_story = self.settings.is_story(self.items)
        is_decided = self.items["ask"].all() or self.settings.pages.layout != "auto"
        if not is_decided and database.exists(self.folder):
            with database.reading(self.folder) as db:
                if work.has_begun(db):
                    return bool(database.fact(db, "story layout"))
        return is_story

    @cached_property
    def plan(self) -> SubmissionPlan:
        return submission_plan(self.settings, self.rows, self.controls)


def read_materials(folder: Path) -> Materials:
    settings = load_settings(folder)
    path = folder / "controls.csv"
    controls = io.read_controls(path) if path.exists() else None
    items = io.read_items(folder / "items.csv")
    tuples = read_tuples(folder / "tuples.csv", settings.tuple_size, items) if settings.tuple_size else None
    return Materials(folder, settings, items, None if controls is None or controls.is_empty() else controls, tuples)


def submission_plan(settings: Settings, items: pl.DataFrame, controls: pl.DataFrame | None) -> SubmissionPlan:
    groups = {} if controls is None else control_groups(controls.iter_rows(named=True))
    ratio = settings.controls.ratio if groups else 0
    return longest_plan(settings.budget.questions_per_person, ratio, int(items["ask"].sum()), groups)
