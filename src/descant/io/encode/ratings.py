"""Gathers rows that each rate one label into answers that rate them all."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descant.core.arrays import Ints
from descant.core.errors import InputError
from descant.io.encode.hashing import factorise
from descant.io.limits import MAX_RATING_CELLS


def gather_ratings(
    table: pl.DataFrame, item: Ints, who: Ints, label: Ints, n_labels: int, anonymous: bool
) -> tuple[Ints, Ints, dict[str, NDArray[Any]]]:
    """Each answer's item and annotator; its values; and its order, seconds and even_round where the table has them.

    Ratings belong together if one person gave them in one sitting. Without annotators each stands alone, unless they
    shared a row. If a person rated a label twice and nothing says when, the lower ratings make the first answer.
    """
    value = table["value"].cast(pl.Float32).to_numpy()
    sitting = ["file", "sitting"] if "sitting" in table else []
    sitting += ["order"] if "order" in table and not anonymous else []
    answer: Ints = np.arange(len(table))
    if sitting or not anonymous:
        answer = number_groups(item, who, *(factorise(table[name])[0] for name in sitting))
        cell = number_groups(answer, label)
        if len(repeated := np.flatnonzero(np.bincount(cell).take(cell) > 1)):
            seconds = [table["seconds"].to_numpy().take(repeated)] if "seconds" in table else []
            repeated = repeated.take(np.lexsort((*seconds, value.take(repeated), cell.take(repeated))))
            repeat = np.zeros(len(table), np.int32)
            repeat[repeated] = np.arange(len(repeated)) - np.searchsorted(cell.take(repeated), cell.take(repeated))
            answer = number_groups(answer, repeat)
    n_answers = int(answer.max(initial=-1)) + 1
    if n_answers * n_labels > MAX_RATING_CELLS:
        raise InputError(f"The ratings need more than the limit of {MAX_RATING_CELLS:,} answers times labels.")
    values = np.full((n_answers, n_labels), np.nan, np.float32)
    values[answer, label] = value
    some_row = np.empty(len(values), np.int64)
    some_row[answer] = np.arange(len(answer))
    extras = {name: table[name].to_numpy().take(some_row) for name in ("order", "even_round") if name in table}
    extras["values"] = values
    if "seconds" in table:
        extras["seconds"] = np.full(len(values), np.nan, np.float32)
        np.fmax.at(extras["seconds"], answer, table["seconds"].to_numpy())
    return item.take(some_row), who.take(some_row), extras


def number_groups(group: Ints, *keys: Ints) -> Ints:
    """Equal for rows with equal keys, from 0 up."""
    for key in keys:
        group = factorise(pl.Series(group * np.int64(key.max(initial=0) + 1) + key))[0]
    return group
