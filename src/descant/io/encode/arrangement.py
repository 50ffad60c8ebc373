"""Puts items in the order of their documents, and answers in the order of their items."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descant.core.arrays import Floats, Ints
from descant.core.sorting import sort_in_place, sorting_order
from descant.core.threads import in_blocks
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
    def of(cls, items: pl.DataFrame) -> Self:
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
    widths = [int(key.max(initial=0)).bit_length() for key in keys]
    order: Ints
    if sum(widths) > 63:  # too wide for one integer
        order = np.lexsort((*tie_breakers(extras), *keys[::-1]))
        return [key.take(order) for key in keys], {name: extra[order] for name, extra in extras.items()}
    shifts = [sum(widths[n + 1 :]) for n in range(len(keys))]
    packed = np.zeros(len(keys[0]), np.int64)

    def pack(rows: slice) -> None:
        for key, shift in zip(keys, shifts, strict=True):
            packed[rows] |= key[rows].astype(np.int64) << shift

    def unpack(rows: slice) -> None:
        for key, shift, width in zip(keys, shifts, widths, strict=True):
            key[rows] = (packed[rows] >> shift) & ((1 << width) - 1)

    in_blocks(pack, len(packed))
    if extras:
        # Sorting is quickest if an index fits beside the key. The bits that make room for it count among the ties.
        coarse = max(sum(widths) + len(packed).bit_length() - 63, 0)
        order = sorting_order(packed >> coarse)
        packed = reordered(packed, order)
        repeats = np.diff(packed >> coarse) == 0
        if repeats.any():
            tied = np.flatnonzero(np.append(repeats, False) | np.append(False, repeats))
            breakers = [breaker.take(order[tied]) for breaker in tie_breakers(extras)]
            within = tied.take(np.lexsort((*breakers, packed[tied])))
            order[tied], packed[tied] = order[within], packed[within]
        extras = {name: reordered(extra, order) for name, extra in extras.items()}
    else:
        sort_in_place(packed)
    in_blocks(unpack, len(packed))
    return list(keys), extras


def reordered(rows: NDArray[Any], order: Ints) -> NDArray[Any]:
    result = np.empty(rows.shape, rows.dtype)
    in_blocks(lambda some: np.copyto(result[some], rows.take(order[some], axis=0)), len(order))
    return result


def tie_breakers(extras: dict[str, NDArray[Any]]) -> list[NDArray[Any]]:
    """Least significant first, as `np.lexsort` wants them."""
    return [row for extra in extras.values() for row in np.atleast_2d(extra.T)][::-1]
