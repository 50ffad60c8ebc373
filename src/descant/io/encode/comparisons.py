"""Encodes best-worst tuples and pairs. Their rows have member1 to memberK, size, and the places best and worst."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import SEPARATOR
from descant.core.scheme import Scheme
from descant.core.shard import Task
from descant.io.encode.arrangement import Arrangement
from descant.io.encode.identity import identify_items
from descant.io.encode.vocabulary import EXTRAS, Clues, Encoded, Vocabulary
from descant.io.files.cells import JOINT, as_text
from descant.io.files.splitting import BAR, Splitter
from descant.io.layouts.rows import Rows
from descant.io.side_tables import Setting, is_real
from descant.kinds import COMPARISON
from descant.kinds.comparison import MEMBERS, both_places, comparison_table

SCORE = Scheme(("score",))


@dataclass(frozen=True, eq=False)
class ComparisonVocabulary(Vocabulary):
    @classmethod
    def learn(cls, tally: pl.DataFrame, clues: Clues) -> Self:
        return cls(Task(COMPARISON, np.zeros((1, 1), bool), np.zeros(1, np.int32), 1), SCORE, Splitter(BAR))

    def unusable(self, table: pl.DataFrame, is_real: pl.Series) -> pl.Expr | None:
        return None

    def encode(self, table: pl.DataFrame, item: Ints, annotator: Ints, anonymous: bool) -> Encoded:
        """The answer belongs to its first member's item."""
        places = table.select(place.fill_null(-1) for place in both_places())
        extras = {name: table[name].to_numpy() for name in EXTRAS if name in table}
        extras |= {"shown": table.select("^code\\d$").to_numpy(), "picks": places.cast(pl.Int8).to_numpy()}
        return Encoded(item, annotator, np.zeros(len(item), np.int32), extras)


def members_of(table: pl.DataFrame) -> list[str]:
    return [name for name in MEMBERS if name in table]


def under_first_members(rows: Rows, controls: pl.DataFrame | None) -> Rows:
    """A comparison's item becomes its first member, unless it is a control: by its id, or by showing its options."""
    if not (members := members_of(rows.table)):
        return rows
    table, item = rows.table.with_columns(as_text(rows.table["item"])), pl.col(MEMBERS[0])
    if controls is not None:
        if "options" in controls:
            keys = controls.select("item", key=pl.col("options").str.split(SEPARATOR).list.sort().list.join(JOINT))
            keys = keys.drop_nulls().unique("key", keep="first")
            shown = pl.concat_list(members).list.drop_nulls().list.sort().list.join(JOINT)
            item = shown.replace_strict(keys["key"], keys["item"], default=item, return_dtype=pl.String)
        item = pl.when(pl.col("item").is_in(controls["item"].implode())).then("item").otherwise(item)
    return replace(rows, table=table.with_columns(item=pl.coalesce(item, "item")))


def identify_members(rows: Rows, setting: Setting) -> tuple[Rows, Ints, Arrangement]:
    """As `identify_items`, over every member. The rows gain their codes, as code1 to codeK, with -1 for none."""
    table, others = rows.table, members_of(rows.table)[1:]
    if not others:
        return rows, *identify_items(rows, setting)
    real = is_real(table, setting.controls)
    present = [table[name].is_not_null() & real for name in others]
    mentions = (table.select("file", "row", item=name).filter(own) for name, own in zip(others, present, strict=True))
    stacked = replace(rows, table=pl.concat([table.select("file", "row", "item"), *mentions]), one_each=False)
    codes, arrangement = identify_items(stacked, setting)
    shown = np.full((len(others) + 1, len(table)), -1, np.int32)
    shown[np.array([np.ones(len(table), bool), *present])] = codes
    coded = table.with_columns(pl.Series(f"code{place}", column) for place, column in enumerate(shown, 1))
    return replace(rows, table=coded), shown[0].copy(), arrangement


def answers_to_controls(rows: Rows, controls: pl.DataFrame) -> pl.DataFrame:
    """As a plain table, with the control's id as `item`. `Checks` keeps only what was picked, not what was shown."""
    table = under_first_members(rows, controls).counted()
    table = table.filter(~is_real(table, controls)).with_columns(*both_places())
    about = table.select("item", "^(annotator|seconds|order)$", *["question"] * (len(rows.questions) > 1))
    return about.hstack(comparison_table(table[members_of(table)].get_columns(), table["best"], table["worst"]))
