"""tuples.csv: the items that are shown together, in a study of comparisons."""

from pathlib import Path

import polars as pl

from descant.core.dataset import SEPARATOR
from descant.core.errors import InputError
from descant.io.files import Loader
from descant.io.side_tables import parse_items

MEMBERS = pl.col(r"^item\d$")


def read_tuples(path: Path, size: int, items: pl.DataFrame) -> pl.DataFrame:
    """item, which is the tuple's own id, then item1 to itemK."""
    sheet = Loader().load(path, "tuples")
    if sheet.has(f"item{size + 1}") or not sheet.has(f"item{size}"):
        raise InputError(f"{path} does not hold tuples of {size}, as study.toml says. Design the study again.")
    tuples, known = parse_items(sheet).select("item"), items["item"].implode()
    sheet.refuse(tuples["item"].is_in(known), sheet.require("item"), "is also in items.csv. Give the tuple another id.")
    for number in range(1, size + 1):
        column = sheet.require(f"item{number}")
        member = sheet.text(column).fill_null("")
        sheet.refuse(~member.is_in(known), column, "is not in items.csv. Put it back; `ask` = false retires an item.")
        is_twice = tuples.select(pl.any_horizontal(pl.repeat(False, pl.len()), member == MEMBERS)).to_series()
        sheet.refuse(is_twice, column, "is twice in its tuple. Replace one.")
        tuples = tuples.with_columns(member.alias(f"item{number}"))
    return tuples


def with_tuples(items: pl.DataFrame, tuples: pl.DataFrame | None) -> pl.DataFrame:
    """Tuples are asked in place of items, with their members' ids as `options`. A retired item retires its tuples."""
    if tuples is None:
        return items
    if len(joined := items.filter(pl.col("item").str.contains(SEPARATOR, literal=True))):
        raise InputError(f"The id {joined['item'][0]!r} holds {SEPARATOR!r}, which joins a tuple's ids. Change it.")
    is_asked = pl.all_horizontal(MEMBERS.is_in(items.filter("ask")["item"].implode()))
    asked = tuples.select("item", options=pl.concat_str(MEMBERS, separator=SEPARATOR), ask=is_asked)
    return pl.concat([items.with_columns(ask=False), asked], how="diagonal")
