"""Puts items in the order of their documents, and answers in the order of their items."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descant.core.arrays import Floats, Ints
from descant.core.threads import in_blocks, in_parallel
from descant.io.encode.codes import encode_names, natural_order, places


@dataclass(frozen=True, eq=False)
class Arrangement:
    """An items table in the shard's order, with the shard's arrays for items."""

    items: pl.DataFrame
    place: Ints  # of each row of the table as it was given
    document: Ints
    speaker: Ints
    position: Floats
    documents: pl.Series
    speakers: pl.Series

    @classmethod
    def from_items(cls, items: pl.DataFrame) -> Self:
        (document, documents), (speaker, speakers) = (
            encode_optional(items, "document"),
            encode_optional(items, "speaker"),
        )
        position = items["position"].to_numpy() if "position" in items else np.full(len(items), np.nan)
        if ((document < 0) & ((speaker >= 0) | ~np.isnan(position))).any():
            # Lines with a speaker or a position need a document, so those that name none share one.
            document, documents = document + np.int32(1), pl.concat([documents.clear(1), documents])
        order = natural_order(items["item"])
        if len(documents):  # without any, the three arrays say the same of every item
            order = order[np.lexsort((position[order], document[order]))]
            document, speaker, position = document.take(order), speaker.take(order), position.take(order)
        return cls(items[order], places(order), document, speaker, position, documents, speakers)


def encode_optional(items: pl.DataFrame, name: str) -> tuple[Ints, pl.Series]:
    """Codes with -1 for none, and the names."""
    codes = np.full(len(items), -1, np.int32)
    if name not in items:
        return codes, pl.Series(name, [], pl.String)
    codes[items[name].is_not_null().to_numpy()], names = encode_names(items[name].drop_nulls())
    return codes, names


def sort_answers(keys: Sequence[Ints], extras: dict[str, NDArray[Any]]) -> tuple[list[Ints], dict[str, NDArray[Any]]]:
    """Sorts by the keys, and equal answers by their extras, so that row order leaves no trace. Keys are reused."""
    sizes = [int(key.max(initial=0)) + 1 for key in keys]
    rank = np.zeros(len(keys[0]), np.int64)

    def combine(some: slice) -> None:
        for key, size in zip(keys, sizes, strict=True):
            rank[some] *= size
            rank[some] += key[some]

    def part(some: slice) -> None:
        rest = rank[some]
        for key, size in zip(keys[::-1], sizes[::-1], strict=True):
            higher = rest // size
            key[some], rest = rest - higher * size, higher

    if prod(sizes) >= 2**63:
        rank = np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1]
    else:
        in_blocks(combine, len(rank))
        if not extras:
            rank.sort()
            in_blocks(part, len(rank))
            return list(keys), {}
    order = np.argsort(rank)
    if extras and (repeats := np.diff(rank := rank.take(order)) == 0).any():
        tied = np.flatnonzero(np.append(repeats, False) | np.append(False, repeats))
        breakers = [row for extra in extras.values() for row in np.atleast_2d(extra[order[tied]].T)]
        order[tied] = order[tied].take(np.lexsort((*breakers[::-1], rank[tied])))
    ordered = list(in_parallel(lambda column: column.take(order, axis=0), [*keys, *extras.values()]))
    return ordered[: len(keys)], dict(zip(extras, ordered[len(keys) :], strict=True))
