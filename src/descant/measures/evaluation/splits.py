"""Which answers a model gets to see."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from descant.core.arrays import Bools, Ints
from descant.core.errors import InputError, TooFewAnswers
from descant.core.shard import Shard
from descant.measures.tallies import shuffled_places

USUAL_SIZES = (1, 2, 3, 5, 10, 15, 30)
MOST_SIZES = 50


def choose_sizes(available: Ints, wanted: Sequence[int], whole: bool) -> list[int]:
    """Group sizes, given how many answers each scored item can show. `whole` adds a size that shows them all.

    The defaults stop at the size that three quarters of the items can fill.
    """
    most = int(available.max())
    if wanted:
        if min(wanted) < 1 or max(wanted) > most:
            raise TooFewAnswers(f"Sizes must be from 1 to {most:,}, which is the most that any item can show a model.")
        if len(set(wanted)) > MOST_SIZES:
            raise InputError(f"At most {MOST_SIZES} sizes can be compared at once. Ask for fewer.")
        return sorted(set(map(int, wanted)))
    usual = int(np.quantile(available, 0.25, method="higher"))
    sizes = {size for size in USUAL_SIZES if size <= usual}
    return sorted(sizes | ({usual} if usual < 10 else set()) | ({most} if whole else set()))


def groups(shard: Shard, available: Ints, size: int, count: int, seed: int) -> Iterator[Bools]:
    """`count` groups of answers, each with `size` to an item or as many as it has `available`.

    Each item's answers are shuffled and cut into groups, and shuffled again once those run out. Every size starts
    from the same shuffle, which makes differences between sizes less noisy.
    """
    rng = np.random.default_rng(seed)
    per_shuffle = max(int(np.median(shard.counts[shard.counts > 0])) // size, 1)
    answers, shown = shard.counts[shard.item], np.minimum(available, size)[shard.item]
    for group in range(count if (shown < answers).any() else 1):
        if group % per_shuffle == 0:
            place = shuffled_places(shard, rng)
        yield (place - group % per_shuffle * size) % answers < shown


def sample_items(shard: Shard, scored: Bools, most_answers: int, seed: int) -> Ints:
    """Random whole documents with about `most_answers` answers; a document too long for that is cut into stretches.

    Documents that hold a scored item come first.
    """
    begins = (np.diff(shard.document, prepend=-2) != 0) | (shard.document < 0)
    into = shard.starts[:-1] - shard.starts[np.flatnonzero(begins)][np.cumsum(begins) - 1]
    piece = np.cumsum(begins | (np.diff(into // max(most_answers // 4, 1), prepend=0) != 0)) - 1
    sizes = np.bincount(piece, shard.counts)
    order = np.argsort(np.random.default_rng(seed).random(len(sizes)) - (np.bincount(piece, scored) > 0))
    taken = order[np.cumsum(sizes[order]) - sizes[order] < most_answers]
    return np.flatnonzero(np.isin(piece, taken, kind="table"))


def with_only(shard: Shard, items: Ints) -> Shard:
    """The shard without its other items."""
    place = np.full(shard.n_items, -1, np.int32)
    place[items] = np.arange(len(items))
    part = shard.keep(place[shard.item] >= 0)
    names = ("document", "speaker", "position", "known", "text")
    columns = {name: column[items] for name in names if (column := getattr(shard, name)) is not None}
    return replace(part, item=place[part.item], **columns)
