"""Encodes best-worst tuples and pairs. Their rows have member1 to memberK, size, and the places best and worst."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import SEPARATOR
from descant.core.scheme import Scheme
from descant.io.encode.vocabulary import Clues, Encoded, Vocabulary, extras_of, task_without_choices
from descant.io.files.cells import JOINT, as_text
from descant.io.files.splitting import BAR, Splitter
from descant.io.layouts.rows import Rows
from descant.io.side_tables import is_real
from descant.kinds import COMPARISON
from descant.kinds.comparison import MEMBERS, both_places, comparison_table

SCORE = Scheme(("score",))


@dataclass(frozen=True, eq=False)
class ComparisonVocabulary(Vocabulary):
    @classmethod
    def learn(cls, tally: pl.DataFrame, clues: Clues) -> Self:
        return cls(task_without_choices(COMPARISON, SCORE.labels), SCORE, Splitter(BAR))

    def encode(self, table: pl.DataFrame, item: Ints, annotator: Ints, anonymous: bool) -> Encoded:
        """The answer belongs to its first member's item."""
        places = table.select(place.fill_null(-1) for place in both_places())
        extras = {"shown": table.select("^code\\d$").to_numpy(), "picks": places.cast(pl.Int8).to_numpy()}
        return Encoded(item, annotator, np.zeros(len(item), np.int32), extras_of(table) | extras)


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


def item_mentions(rows: Rows, controls: pl.DataFrame | None) -> Rows:
    """The rows, and then one for each further member of the real comparisons among them."""
    if not (others := members_of(rows.table)[1:]):
        return rows
    real = rows.table.filter(is_real(rows.table, controls))
    members = (real.select("file", "row", item=name).drop_nulls("item") for name in others)
    return replace(rows, table=pl.concat([rows.table.select("file", "row", "item"), *members]), one_each=False)


def with_member_codes(table: pl.DataFrame, mentioned: Ints) -> pl.DataFrame:
    """From the item of each of `item_mentions`, the columns code1 to codeK, with -1 for none."""
    if not (members := members_of(table)):
        return table
    is_real_row = pl.Series(mentioned[: len(table)] >= 0)
    shown = np.full((len(members), len(table)), -1, np.int32)
    present = [np.ones(len(table), bool), *(table[name].is_not_null() & is_real_row for name in members[1:])]
    shown[np.array(present)] = mentioned
    return table.with_columns(pl.Series(f"code{place}", column) for place, column in enumerate(shown, 1))


def answers_to_controls(rows: Rows, controls: pl.DataFrame) -> pl.DataFrame:
    """As a plain table, with the control's id as `item`. `Checks` keeps only what was picked, not what was shown."""
    table = under_first_members(rows, controls).counted()
    table = table.filter(~is_real(table, controls)).with_columns(*both_places())
    about = table.select("item", "^(annotator|seconds|order)$", *["question"] * (len(rows.questions) > 1))
    return about.hstack(comparison_table(table[members_of(table)].get_columns(), table["best"], table["worst"]))
