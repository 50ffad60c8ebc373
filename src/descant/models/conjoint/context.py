"""What a line's document, speaker and previous lines say about its candidates."""

from typing import NamedTuple, Self

import numpy as np

from descant.answers import Bools, Floats, Ints, Shard
from descant.models.conjoint.ragged import changes, find, spread
from descant.models.vote import Candidates


def parts_played(shard: Shard) -> Ints:
    """(items,) numbers each speaker within each document; -1 for no speaker."""
    keys = shard.document.astype(np.int64) * (shard.task.n_speakers + 1) + shard.speaker
    return np.where(shard.speaker < 0, -1, np.unique(keys, return_inverse=True)[1])


def groupings(shard: Shard) -> tuple[Ints, ...]:
    """(items,) each line's document and its speaker's part in it, numbered within the shard; -1 for none."""
    return np.where(shard.document < 0, -1, np.cumsum(changes(shard.document)) - 1), parts_played(shard)


class Pool(NamedTuple):
    """Candidates that are the same set in the same group of lines share a cell."""

    counted: Ints  # the candidates that share a cell with one that is scored
    counted_cell: Ints
    scored: Ints
    scored_cell: Ints

    @classmethod
    def of(cls, group: Ints, wanted: Bools, given: Candidates, n_sets: int) -> Self:
        """The pools that the (items,) `wanted` lines draw on."""
        own = group.take(given.item)
        members = np.flatnonzero(own >= 0)
        keys = own[members] * n_sets + given.choice[members]
        scored = wanted.take(given.item[members])
        cells, scored_cell = np.unique(keys[scored], return_inverse=True)
        counted, counted_cell = find(cells, keys)
        return cls(members[counted], counted_cell, members[scored], scored_cell)

    def add(self, scores: Floats, expected: Floats) -> None:
        """Add the log of each set's total in its group. The mean differs from that by a constant for each line."""
        totals = np.bincount(self.counted_cell, expected.take(self.counted))
        scores[self.scored] += np.log(totals).take(self.scored_cell)


class Chain(NamedTuple):
    """The answered lines that have a position, in order."""

    item: Ints
    depth: Ints  # how many earlier lines its history holds
    groups: tuple[Ints, ...]

    @classmethod
    def of(cls, shard: Shard, groups: tuple[Ints, ...], order: int) -> Self:
        item = np.flatnonzero((shard.counts > 0) & ~np.isnan(shard.position))
        document = shard.document[item]
        depth = np.minimum(np.arange(len(item)) - np.searchsorted(document, document), order - 1)
        return cls(item, depth, tuple(group[item] for group in groups))

    def following(self, changed: Bools) -> Ints:
        """The places of the lines whose history holds an item marked in (items,) `changed`."""
        before = np.concatenate([[0], np.cumsum(changed.take(self.item))])
        return np.flatnonzero(before[:-1] > before.take(np.arange(len(self.item)) - self.depth))


def add_cues(
    scores: Floats, chain: Chain, group: Ints, asked: Ints, given: Candidates, best: Ints, n_sets: int
) -> None:
    """Add to the asked lines' candidates J: log sum over the group's lines j of f[j, J] * prod_t f[j - t, P_t].

    P_t is the best set of the line t places before the asked one. The histories that are asked for form a trie, and
    each line j walks down it through its predecessors' candidates, so that nothing is sized sets ** order.
    """
    asked = asked[group[asked] >= 0]
    if not len(asked):
        return
    node = group[asked]
    walker: Ints = np.flatnonzero(np.isin(group, node, kind="table"))
    at = group[walker]
    weight: Floats = np.ones(len(walker))

    def descend(back: int, wanted: Ints) -> tuple[Ints, Ints, Floats]:
        """Each walker's steps, by the candidates of the line `back` places before its own, to a wanted key."""
        able = np.flatnonzero(chain.depth[walker] >= back)
        source, candidate = spread(given.starts, chain.item[walker[able] - back])
        found, place = find(wanted, (at[able] * n_sets).take(source) + given.choice.take(candidate))
        source = able.take(source[found])
        return walker.take(source), place, weight.take(source) * given.shares.take(candidate[found])

    for back in range(1, int(chain.depth[asked].max()) + 1):
        wanted, node = np.unique(node * n_sets + best[chain.item[asked - back]], return_inverse=True)
        walker, at, weight = descend(back, wanted)
        whole = chain.depth[asked] == back
        if whole.any():
            line, candidate = spread(given.starts, chain.item[asked[whole]])
            wanted, cell = np.unique(node[whole][line] * n_sets + given.choice[candidate], return_inverse=True)
            _, place, joint = descend(0, wanted)
            scores[candidate] += np.log(np.bincount(place, joint).take(cell))
            asked, node = asked[~whole], node[~whole]
