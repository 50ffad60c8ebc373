"""What the cells of a column show about the part that it plays."""

from math import sqrt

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


def distinct(*columns: pl.Series) -> int:
    return pl.DataFrame({str(n): cells for n, cells in enumerate(columns)}).n_unique()


def tells_apart(cells: pl.Series, *keys: pl.Series) -> bool:
    """Whether rows that share their keys nearly all differ in these cells."""
    repeats = len(cells) - distinct(*keys)
    return repeats > 0 and 10 * (len(cells) - distinct(cells, *keys)) <= repeats


def is_crossed(cells: pl.Series, item: pl.Series) -> bool:
    """Whether every item has each of the values about equally often, as it has questions but not answers."""
    counts = pl.DataFrame({"item": item, "cell": cells}).group_by("item", "cell").len()
    is_even = counts.group_by("item").agg(even=(pl.len() == cells.n_unique()) & (pl.n_unique("len") == 1))["even"]
    return cells.n_unique() > 1 and 10 * is_even.sum() >= 9 * len(is_even)


def pairs(item: pl.Series, cells: pl.Series) -> pl.DataFrame:
    """one and other: answers to the same item."""
    table = pl.DataFrame({"item": item, "one": as_text(cells)}).filter(~blank(cells))
    return table.with_columns(other=pl.col("one").shift().over("item")).drop_nulls("other")


def correlation(paired: pl.DataFrame) -> float:
    numbers = pl.DataFrame([as_numbers(paired[name]) for name in ("one", "other")]).drop_nulls()
    if len(numbers) < 3 or 2 * len(numbers) < len(paired):
        return 0
    return float(numbers.select(pl.corr("one", "other").fill_nan(0)).item() or 0)


def agreement(item: pl.Series, cells: pl.Series) -> bool | None:
    """Whether an item's rows agree beyond chance, as answers do. None if there are too few to tell."""
    paired = pairs(item, cells)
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
    if len(gaps) < 2 or len(chance) < 2 or 3 * len(gaps) < len(paired):
        return False
    near, usual, spread = gaps.to_numpy().mean(), chance.to_numpy().mean(), chance.to_numpy().std()
    return bool(near < NEAR * usual and (usual - near) * sqrt(len(gaps)) > SURE * spread)
