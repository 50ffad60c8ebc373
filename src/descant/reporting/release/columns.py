"""Released columns, each with the sentence that explains it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, Ints

ITEM_COLUMNS = {
    "item": "The item's id.",
    "document": "The document that it is part of.",
    "position": "Its place in that document.",
    "speaker": "Who speaks it.",
    "text": "The text that annotators saw.",
    "media": "The file or address that annotators were shown. The file itself is not included.",
}


class ColumnGroup(NamedTuple):
    """Columns that one sentence explains. In `name`, LABEL stands for each label."""

    name: str
    meaning: str
    table: pl.DataFrame

    def prefixed(self, prefix: str) -> "ColumnGroup":
        return ColumnGroup(prefix + self.name, self.meaning, self.table.rename(lambda name: prefix + name))


def one_column(name: str, meaning: str, values: pl.Series | Ints | Floats | Bools) -> ColumnGroup:
    return ColumnGroup(name, meaning, pl.DataFrame({name: values}, nan_to_null=True))


def known_columns(table: pl.DataFrame, meanings: Mapping[str, str]) -> list[ColumnGroup]:
    """Those of the named columns that the table has, unless they are empty."""
    known = [name for name in meanings if name in table and table[name].count()]
    return [one_column(name, meanings[name], table[name]) for name in known]


def thirds(values: Floats) -> Bools:
    """From (items, any) values: whether each lies in the lowest third of its column, and then in the highest."""
    ranks = pl.DataFrame(values, orient="row", nan_to_null=True).select(pl.all().rank() / pl.all().count())
    places = ranks.to_numpy().reshape(values.shape)
    return np.hstack([places <= 1 / 3, places > 2 / 3])


def fresh_pseudonyms(answers: Iterable[tuple[Ints, pl.DataFrame]], people: int, seed: int) -> pl.Series:
    """For each annotator code, from each question's codes and released rows.

    People are numbered by a hash of their released answers alone. So the numbers can be repeated, and yet hold no
    trace of the real ids, even for someone who knows them all.
    """
    hashes = np.zeros(max(people, 1), np.uint64)
    for annotator, rows in answers:
        np.add.at(hashes, annotator, rows.hash_rows(seed).to_numpy())
    numbers = pl.Series(hashes).rank("ordinal", descending=True)
    return "annotator-" + numbers.cast(pl.String).str.zfill(len(str(np.count_nonzero(hashes))))
