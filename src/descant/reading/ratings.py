"""Gathers rows that each rate one label into answers that rate them all."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descant.answers import Ints
from descant.errors import InputError
from descant.reading.codes import factorise
from descant.reading.limits import MAX_RATING_CELLS


def gather_ratings(
    table: pl.DataFrame, item: Ints, who: Ints, label: Ints, n_labels: int, anonymous: bool
) -> tuple[Ints, Ints, dict[str, NDArray[Any]]]:
    """Each answer's item and annotator; its values; and its order, seconds and even_round where the table has them.

    Ratings belong together if one person gave them in one sitting. Without annotators each stands alone, unless they
    shared a row. If a person rated a label twice and nothing says when, the lower ratings make the first answer.
    """
    value = table["value"].cast(pl.Float32).to_numpy()
    sitting = [pl.col("file"), pl.col("sitting")] if "sitting" in table else []
    sitting += [pl.col("order")] if "order" in table and not anonymous else []
    rows = table.with_columns(at=item, who=who, code=label)
    if anonymous and not sitting:
        answer = np.arange(len(table))
    else:
        answer = number_groups(rows, [pl.col("at"), pl.col("who"), *sitting])
        if len(factorise(pl.Series(answer * n_labels + label))[1]) < len(answer):
            by_value = pl.col("value", "^seconds$")
            rows = rows.with_row_index("index").with_columns(answer=answer).sort(by_value)
            rows = rows.with_columns(repeat=pl.int_range(pl.len()).over("answer", "code")).sort("index")
            answer = number_groups(rows, [pl.col("answer"), pl.col("repeat")])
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


def number_groups(rows: pl.DataFrame, keys: list[pl.Expr]) -> NDArray[np.int64]:
    """Equal for rows with equal keys, from 0 up."""
    group = np.zeros(len(rows), np.int64)
    for key in rows.select(keys):
        codes, distinct = factorise(key)
        group = factorise(pl.Series(group * len(distinct) + codes))[0].astype(np.int64)
    return group
