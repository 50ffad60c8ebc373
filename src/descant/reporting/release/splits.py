"""Divides items into train, validation and test."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from descant.core.arrays import Bools, Floats, Ints, sum_rows
from descant.core.errors import InputError, option
from descant.core.words import single_spaced

SPLITS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)
SPELLINGS = {"train": TRAIN, "training": TRAIN, "test": TEST, "testing": TEST}
SPELLINGS |= dict.fromkeys(("validation", "valid", "val", "dev", "development"), VALIDATION)
# Short lines such as "Yes." can chain most documents together. Texts under these lengths are let go, in turn,
# until no chain holds more than so much of the items.
SHORTEST_LINKS = (1, 10, 20, 40, 80, 160)
LARGEST_CHAIN = 0.25
# Groups that look the same are dealt so many at a time.
ROUND = 20


class Splits(NamedTuple):
    codes: Ints  # (items,) an index into SPLITS
    seen: Bools  # (items,) held out, with a text that a training item also has
    how: str  # a sentence for the card


def comparable(items: pl.DataFrame) -> pl.Series:
    """What people were shown, whatever its case, spacing or Unicode form. Null where that is unknown."""
    shown = [pl.col(name) for name in ("text", "media") if name in items] or [pl.lit("")]
    text = pl.concat_str(shown, separator=" ", ignore_nulls=True).str.normalize("NFKC").str.to_lowercase()
    return single_spaced(items.with_columns(shown=text)["shown"]).str.strip_chars().replace("", None)


def seen_in_train(texts: pl.Series, codes: Ints) -> Bools:
    seen: Bools = texts.is_in(texts.filter(codes == TRAIN).implode()).fill_null(False).to_numpy()
    return np.where(codes == TRAIN, False, seen)


def given_splits(cells: pl.Series, items: pl.DataFrame) -> Splits:
    codes = cells.str.strip_chars().str.to_lowercase().replace_strict(SPELLINGS, default=None)
    if codes.has_nulls():
        row = int(codes.is_null().arg_true()[0])
        raise InputError(
            f"The item {items['item'][row]!r} has {cells[row] or ''!r} in the column {cells.name!r}. Give every "
            f"answered item one of train, validation (or dev) and test, or leave out {option('split')}."
        )
    return Splits(
        codes.to_numpy(), seen_in_train(comparable(items), codes.to_numpy()), "The splits are the authors' own."
    )


def draw_splits(items: pl.DataFrame, strata: Bools, sizes: Sequence[float], seed: int) -> Splits:
    """`strata` (items, any) are what is to be equally common in every split."""
    documents = items["document"] if "document" in items else pl.repeat(None, len(items), eager=True)
    texts, unavoidable = comparable(items), np.bincount(chains(documents)).max()
    for shortest in SHORTEST_LINKS:
        group = chains(documents, texts.set(texts.str.len_chars() < shortest, None))
        if not documents.count() or np.bincount(group).max() <= max(LARGEST_CHAIN * len(items), unavoidable):
            break
    counts = sum_rows(group, int(group.max()) + 1, np.c_[np.ones(len(items)), strata])
    codes = deal(counts, np.divide(sizes, sum(sizes)), np.random.default_rng(seed))[group]
    how = f"The splits were drawn with seed {seed}, and balanced by label."
    if documents.count():
        how += " Each document is in one split."
    if texts.count() and shortest == 1:
        how += " Equal texts are in one split."
    elif texts.count():
        how += f" So are equal texts of {shortest} characters or more; shorter ones recur in too many documents."
    return Splits(codes, seen_in_train(texts, codes), how)


def chains(*keys: pl.Series) -> Ints:
    """(items,) numbers the sets of items that are linked, directly or not, by sharing any of the keys."""
    rows = pl.int_range(pl.len())
    firsts = [
        key.to_frame("key")
        .with_columns(row=rows)
        .select(pl.when(pl.col("key").is_null()).then("row").otherwise(pl.col("row").first().over("key")))
        for key in keys
    ]
    size = len(keys[0])
    ends = np.tile(np.arange(size), len(keys)), np.concatenate([first.to_series() for first in firsts])
    group: Ints = connected_components(coo_array((np.ones(len(ends[0])), ends), (size, size)), directed=False)[1]
    return group


def deal(counts: Floats, shares: Floats, random: np.random.Generator) -> Ints:
    """Each group's split, from (groups, 1 + strata) counts of its items and of those in each stratum."""
    wanted = np.flatnonzero(shares)
    # Each stratum counts alike, however rare, and the splits' sizes count as much as all of them.
    parts = counts / np.maximum(counts.sum(axis=0), 1)
    parts[:, 0] *= np.sqrt(counts.shape[1])
    # Groups that look the same are dealt in proportion, which leaves few to weigh one by one.
    order = random.permutation(len(counts))
    alike = pl.DataFrame(counts[order], orient="row").select(
        place=pl.int_range(pl.len()).over(pl.struct(pl.all())), size=pl.len().over(pl.struct(pl.all()))
    )
    ends = np.floor(alike["size"].to_numpy()[:, None] // ROUND * ROUND * shares).cumsum(axis=1)
    codes = np.empty(len(counts), int)
    codes[order] = (alike["place"].to_numpy()[:, None] >= ends).sum(axis=1)
    held = sum_rows(codes, len(shares) + 1, parts)[:-1]
    left = np.flatnonzero(codes == len(shares))
    # The weightiest go first, each to the split where it adds least to the chi-square of the imbalance.
    for group in left[np.argsort(-parts[left].max(axis=1) * random.uniform(0.5, 1.5, len(left)))]:
        codes[group] = wanted[((2 * held[wanted] + parts[group]) @ parts[group] / shares[wanted]).argmin()]
        held[codes[group]] += parts[group]
    for split in wanted[::-1]:
        givers = np.flatnonzero(codes == np.bincount(codes).argmax())
        if split not in codes and len(givers) > 1:
            codes[givers[counts[givers, 0].argmin()]] = split
    return codes
