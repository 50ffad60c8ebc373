"""How far each answer is from the others on its item, and from all answers. Alpha is one minus their ratio.

Every answer here shares its item with another, and answers come in order of item.
"""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats, Ints
from descant.measures.agreement.sets import Similarity, as_bits, shared, total_similarity
from descant.measures.tallies import add_up, ratio

# An item with more distinct answers than this is summed as a whole, not pair by pair.
MOST_TO_PAIR = 200


class Disagreement(NamedTuple):
    """Mean distances for each answer, or their sums over groups of answers."""

    observed: Floats
    chance: Floats
    # The part in expected disagreement. It has the same sum as `chance`, and counts that each answer is also part
    # of what the others are compared with, as a resample must.
    expected: Floats

    def by(self, group: Ints, groups: int = 0) -> "Disagreement":
        return Disagreement(*(add_up(group, column, groups) for column in self))


def with_expected(observed: Floats, chance: Floats) -> Disagreement:
    return Disagreement(observed, chance, 2 * chance - chance.sum() / max(len(chance), 1))


def between_sets(item: Ints, choice: Ints, sets: Bools, similarity: Similarity) -> Disagreement:
    if not len(item):
        return with_expected(np.zeros(0), np.zeros(0))
    counts = np.bincount(choice, minlength=len(sets))
    overall = np.zeros(len(sets))
    overall[counts > 0] = total_similarity(sets[counts > 0], counts[counts > 0], similarity)

    # A cell is one item's equal answers.
    cells, cell, repeats = np.unique(
        item.astype(np.int64) * len(sets) + choice, return_inverse=True, return_counts=True
    )
    where, what = np.divmod(cells, len(sets))
    ends = np.cumsum(distinct := np.bincount(where))
    within = repeats.astype(float)
    for large in np.flatnonzero(distinct > MOST_TO_PAIR):
        rows = slice(ends[large] - distinct[large], ends[large])
        within[rows] = total_similarity(sets[what[rows]], repeats[rows], similarity)
    words, sizes = as_bits(sets)[what], sets.sum(axis=1)[what]
    later = np.where(distinct > MOST_TO_PAIR, 0, ends)[where] - np.arange(len(cells)) - 1
    first = np.arange(len(cells))
    for gap in range(1, later.max() + 1):
        first = first[later[first] >= gap]
        second = first + gap
        alike = similarity(sizes[first], sizes[second], shared(words[first], words[second]))
        within[first] += alike * repeats[second]
        within[second] += alike * repeats[first]
    peers = np.bincount(item)[item]
    return with_expected((peers - within[cell]) / (peers - 1), (len(item) - overall[choice]) / (len(item) - 1))


def between_values(item: Ints, values: Floats, distance: str) -> Disagreement:
    """Under the nominal, ordinal or interval distance."""
    if not len(item):
        return with_expected(np.zeros(0), np.zeros(0))
    peers, count = np.bincount(item)[item], len(item)
    if distance != "interval":
        _, code, repeats = np.unique(values, return_inverse=True, return_counts=True)
        if distance == "nominal":
            _, cell, equal = np.unique(
                item.astype(np.int64) * len(repeats) + code, return_inverse=True, return_counts=True
            )
            return with_expected((peers - equal[cell]) / (peers - 1), (count - repeats[code]) / (count - 1))
        # Krippendorff's ordinal distance is the interval distance between middle ranks.
        values = ((np.cumsum(repeats) - repeats / 2) / count)[code]
    values = values.astype(float) - float(values[0])  # so that equal values are exactly zero
    local = (values - np.bincount(item, values)[item] / peers) ** 2
    overall = (values - values.mean()) ** 2
    return with_expected(
        (peers * local + np.bincount(item, local)[item]) / (peers - 1), (count * overall + overall.sum()) / (count - 1)
    )


def between_ticks(ticked: Floats, answers: Ints) -> Disagreement:
    """(items, labels) sums for each label as a question of its own, from how many of each item's answers tick it."""
    count, total, answers = max(int(answers.sum()), 2), ticked.sum(axis=0), answers[:, None]
    observed = 2 * ticked * (answers - ticked) / np.maximum(answers - 1, 1)
    chance = (ticked * (count - total) + (answers - ticked) * total) / (count - 1)
    return Disagreement(observed, chance, 2 * chance - answers * chance.sum(axis=0) / count)


def alpha(observed: Floats, expected: Floats) -> Floats:
    """NaN where no disagreement is expected."""
    # Rounding keeps an alpha of exactly zero from reading as slightly negative.
    return np.round(1 - ratio(observed, expected), 13) + 0.0
