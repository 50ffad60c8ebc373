"""A study's folder: what it asks, and whether that is still what its answers were given to."""

import sqlite3
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import polars as pl

from descant import io
from descant.core.errors import InputError
from descant.study import database
from descant.study.dealing import SubmissionPlan, control_groups, longest_plan
from descant.study.settings import Settings, load_settings

# The columns that give an item its meaning. A control's key is not among them: a wrong one may be mended.
SHOWN = {"item": pl.String, "document": pl.String, "line": pl.Int64} | dict.fromkeys(
    ("speaker", "text", "media", "options"), pl.String
)
STORED = SHOWN | {"control": pl.Boolean, "media_sha256": pl.String}
FILES = ("study.toml", "items.csv", "controls.csv", "sequence.csv")


@dataclass(frozen=True, eq=False)
class Materials:
    folder: Path
    settings: Settings
    items: pl.DataFrame
    controls: pl.DataFrame | None

    @cached_property
    def catalogue(self) -> pl.DataFrame:
        """Items in reading order, then controls: the SHOWN columns, ask and control."""
        empty = pl.DataFrame(schema=SHOWN | {"position": pl.Float64})
        tables = [empty, self.items.with_columns(control=False)]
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
        if not is_decided and (self.folder / database.NAME).exists():
            with database.opened(self.folder) as db:
                if database.value(db, "SELECT 1 FROM questions"):
                    return bool(database.fact(db, "form")["story layout"])
        return is_story

    def check_question(self, db: sqlite3.Connection) -> None:
        if not database.value(db, "SELECT 1 FROM questions"):
            return
        for name, was in database.fact(db, "question").items():
            if was != self.settings.question.meaning.get(name):
                raise InputError(
                    f"{self.folder / 'study.toml'}: question.{name} was {was!r} when answers were collected, and they "
                    "would mean something else now. Change it back, or design a new study in another folder."
                )

    def check_items(self, db: sqlite3.Connection, now: pl.DataFrame, accept_edits: bool = False) -> None:
        """Refuse a catalogue that changes the items handed out or, in a story, the lines around them."""
        stored = database.frame(db, "SELECT * FROM items", STORED)
        handed = database.frame(db, "SELECT DISTINCT item FROM questions", {"item": pl.String})
        fixed = stored.join(handed, "item", "semi")
        self._refuse(fixed.join(now, "item", "anti"), "is missing", "Put it back; `ask` = false retires an item.")
        if accept_edits:
            return
        remedy = (
            "Undo the edit, and give new content a new id and document. If the answers still mean the same, as after "
            f"mending a typo, run `descant serve {self.folder} --accept-edits` once."
        )
        if self.is_story:
            read = fixed.filter(~pl.col("control")).select("document", "control").unique()
            was, lines = (table.join(read, read.columns, "semi", nulls_equal=True) for table in (stored, now))
            self._refuse(lines.join(stored, "item", "anti"), "was added to a story", remedy)
            self._refuse(was.join(now, "item", "anti"), "was taken out of a story", remedy)
            fixed = pl.concat([was, fixed.filter("control")])
        both = fixed.join(now, "item", suffix="_now", maintain_order="left")
        for name in STORED:
            if f"{name}_now" in both and len(changed := both.filter(pl.col(name).ne_missing(pl.col(f"{name}_now")))):
                change = "has another media file" if name == "media_sha256" else f"had the {name} {changed[name][0]!r}"
                self._refuse(changed, change, remedy)

    def _refuse(self, rows: pl.DataFrame, change: str, remedy: str) -> None:
        if len(rows):
            path = self.folder / ("controls.csv" if rows["control"][0] else "items.csv")
            others = f" ({len(rows) - 1:,} more like it)" if len(rows) > 1 else ""
            edit = f"{rows['item'][0]!r} {change}{others}"
            raise InputError(f"{path} has been edited since its items were handed out: {edit}. {remedy}")


def read_materials(folder: Path) -> Materials:
    settings = load_settings(folder)
    path = folder / "controls.csv"
    controls = io.read_controls(path) if path.exists() else None
    items = io.read_items(folder / "items.csv")
    return Materials(folder, settings, items, None if controls is None or controls.is_empty() else controls)


def submission_plan(settings: Settings, items: pl.DataFrame, controls: pl.DataFrame | None) -> SubmissionPlan:
    groups = {} if controls is None else control_groups(controls.iter_rows(named=True))
    ratio = settings.controls.ratio if groups else 0
    return longest_plan(settings.budget.questions_per_person, ratio, int(items["ask"].sum()), groups)
