"""What the cells of a column show about the part that it plays."""

from collections.abc import Iterable
from functools import reduce
from math import sqrt
from operator import or_

import polars as pl

from descant.io.files.cells import as_numbers, as_text, blank

# A large table is judged by all the rows of some of its items.
SAMPLE_ROWS = 50_000
# Agreement this many standard errors above chance is no accident.
SURE = 4
# With this many pairs of answers, agreement would have shown.
ENOUGH_PAIRS = 100
MOST_CLASSES = 12
# On a scale, two people who differ are at most this share of the usual distance apart.
NEAR = 0.8
# With fewer repeats than this, it may be chance that they all differ in a column.
REPEATS_TO_BE_SURE = 8


def sampled(item: pl.Series) -> pl.Series | None:
    """Which rows to judge by, or None for all."""
    return item.hash() % (len(item) // SAMPLE_ROWS) == 0 if len(item) >= 2 * SAMPLE_ROWS else None


def mostly(cells: pl.Series, pattern: str) -> bool:
    return 2 * cells.str.contains(pattern).sum() > len(cells)


def any_of(masks: Iterable[pl.Series]) -> pl.Series:
    return reduce(or_, masks)


def all_blank(columns: Iterable[pl.Series]) -> pl.Series:
    return ~any_of(~blank(cells) for cells in columns)


def side_by_side(*columns: pl.Series) -> pl.DataFrame:
    """Whatever their names."""
    return pl.DataFrame({str(n): cells for n, cells in enumerate(columns)})


def distinct(*columns: pl.Series) -> int:
    return side_by_side(*columns).n_unique()


def repeats(*columns: pl.Series) -> int:
    """How many rows say again what an earlier one did."""
    return len(columns[0]) - distinct(*columns)


def joint(*columns: pl.Series) -> pl.Series:
    """One key for several columns."""
    return side_by_side(*columns).hash_rows()


def varies(item: pl.Series, cells: pl.Series) -> bool:
    """Whether some item has different cells, as answers do and the item's own data does not."""
    return any(distinct(item[:rows], cells[:rows]) > item[:rows].n_unique() for rows in (1_000, len(item)))


def tells_apart(cells: pl.Series, *keys: pl.Series) -> bool:
    """Whether rows that share their keys nearly all differ in these cells."""
    shared = repeats(*keys)
    return shared > 0 and 10 * repeats(cells, *keys) <= shared


def is_crossed(cells: pl.Series, item: pl.Series) -> bool:
    """Whether every item has each of the values about equally often, as it has questions but not answers."""
    counts = pl.DataFrame({"item": item, "cell": cells}).group_by("item", "cell").len()
    is_even = counts.group_by("item").agg(even=(pl.len() == cells.n_unique()) & (pl.n_unique("len") == 1))["even"]
    return cells.n_unique() > 1 and 10 * is_even.sum() >= 9 * len(is_even)


def pairs(item: pl.Series, cells: pl.Series) -> pl.DataFrame:
    """one and other: answers to the same item."""
    table = pl.DataFrame({"item": item, "one": as_text(cells)}).with_row_index().filter(~blank(cells))
    before = {"other": pl.col("one").shift().over("item"), "other_index": pl.col("index").shift().over("item")}
    return table.with_columns(**before).drop_nulls("other")


def correlation(paired: pl.DataFrame) -> float:
    numbers = pl.DataFrame([as_numbers(paired[name]) for name in ("one", "other")]).drop_nulls()
    if len(numbers) < 3 or 2 * len(numbers) < len(paired):
        return 0
    return float(numbers.select(pl.corr("one", "other").fill_nan(0)).item() or 0)


def agreement(item: pl.Series, cells: pl.Series) -> bool | None:
    """Whether an item's rows agree beyond chance, as answers do. None if there are too few to tell."""
    order = pl.int_range(len(item), eager=True).shuffle(seed=0)
    paired = pairs(item.gather(order), cells.gather(order))  # in a sorted column, neighbours agree anyway
    if paired.is_empty():
        return None
    chance = float((paired["one"].value_counts(normalize=True)["proportion"] ** 2).sum())
    excess = int((paired["one"] == paired["other"]).sum()) / len(paired) - chance
    if max(excess / sqrt(chance * (1 - chance) or 1), correlation(paired)) * sqrt(len(paired)) > SURE:
        return True
    return False if len(paired) >= ENOUGH_PAIRS else None


def are_near_but_unequal(item: pl.Series, cells: pl.Series) -> bool:
    """Numbers that are points on a scale lie close together within an item. Codes of classes are equal or unrelated."""
    paired = pairs(item, cells)
    one, other = (as_numbers(paired[name]) for name in ("one", "other"))
    gaps, chance = ((one - second).abs().replace(0, None).drop_nulls() for second in (other, other.shuffle(seed=0)))
    return 3 * len(gaps) >= len(paired) and are_smaller(gaps, chance)


def explains(cells: pl.Series, item: pl.Series, answers: pl.Series) -> bool:
    """Whether an item's answers are much more alike where these cells are equal."""
    paired = pairs(item, answers)
    is_equal = cells.gather(paired["index"]).eq_missing(cells.gather(paired["other_index"]))
    gaps = (as_numbers(paired["one"]) - as_numbers(paired["other"])).abs()
    if 2 * gaps.null_count() > len(gaps):
        gaps = (paired["one"] != paired["other"]).cast(pl.Float64)
    return are_smaller(gaps.filter(is_equal).drop_nulls(), gaps.filter(~is_equal).drop_nulls())


def is_nested(cells: pl.Series, item: pl.Series) -> bool:
    """Whether each value comes with one item only, and several times. An answer's values go from item to item."""
    values = cells.n_unique()
    return MOST_CLASSES < values <= cells.count() / 2 and 10 * distinct(cells, item) <= 11 * values


def are_smaller(gaps: pl.Series, chance: pl.Series) -> bool:
    if len(gaps) < 2 or len(chance) < 2:
        return False
    near, usual, spread = gaps.to_numpy().mean(), chance.to_numpy().mean(), chance.to_numpy().std()
    return bool(near < NEAR * usual and (usual - near) * sqrt(min(len(gaps), len(chance))) > SURE * spread)
