"""What a line's document, speaker and previous lines say about its candidates."""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats, Ints, changes, slices
from descant.core.shard import Shard
from descant.models.ragged import KeyIndex, expand_rows, narrow
from descant.models.whole_sets import Candidates

# So many lines' figures stay in the processor's cache.
LINES_AT_ONCE = 8192


def speaker_roles(shard: Shard) -> Ints:
    """(items,) numbers each speaker within each document; -1 for no speaker."""
    keys = shard.document.astype(np.int64) * (shard.task.n_speakers + 1) + shard.speaker
    return np.where(shard.speaker < 0, -1, np.unique(keys, return_inverse=True)[1])


def groupings(shard: Shard) -> tuple[Ints, ...]:
    """(items,) each line's document and its speaker's part in it, numbered within the shard; -1 for none."""
    return np.where(shard.document < 0, -1, np.cumsum(changes(shard.document)) - 1), speaker_roles(shard)


def pools(group: Ints, scored: Ints | slice, given: Candidates, n_sets: int) -> Ints:
    """(candidates,) numbers each set within each group of lines, from 1. Those that no `scored` one shares get 0."""
    keys = group.take(given.item) * n_sets + given.choice
    members, wanted, pool = np.flatnonzero(keys >= 0), np.sort(keys[scored]), np.zeros(len(keys), np.intp)
    found, place = KeyIndex(wanted[changes(wanted) & (wanted >= 0)], len(members)).find(keys.take(members))
    pool[members.take(found)] = place + 1
    return narrow(pool)


def log_pooled(pool: Ints, expected: Floats) -> Floats:
    """(pools,) the log of each set's total in its group. The mean differs from that by a constant for each line."""
    totals = np.bincount(pool, expected, 1).astype(float, copy=False)
    totals[0] = 1
    np.log(totals, out=totals)
    return totals


class Chain(NamedTuple):
    """The answered lines that have a position, in order."""

    item: Ints
    depth: Ints  # how many earlier lines its history holds
    groups: tuple[Ints, ...]

    def following(self, changed: Bools) -> Ints:
        """The places of the lines whose history holds an item marked in (items,) `changed`."""
        before = np.concatenate([[0], np.cumsum(changed.take(self.item))])
        return np.flatnonzero(before[:-1] > before.take(np.arange(len(self.item)) - self.depth))


def find_chain(shard: Shard, groups: tuple[Ints, ...], order: int) -> Chain:
    item = np.flatnonzero((shard.counts > 0) & ~np.isnan(shard.position))
    document = shard.document[item]
    depth = np.minimum(np.arange(len(item)) - np.searchsorted(document, document), order - 1)
    return Chain(item.astype(np.int32), depth.astype(np.int8), tuple(g[item].astype(np.int32) for g in groups))


class Level(NamedTuple):
    """One level of a trie of histories. A key is the node before, and then a set."""

    nodes: KeyIndex
    # The candidates of the asked lines whose history ends here, the key of each, and the sum for each key.
    candidate: Ints
    cell: Ints
    cells: KeyIndex
    totals: Floats


def group_cues(
    chain: Chain, asked: Ints, given: Candidates, best: Ints, n_sets: int, group: Ints
) -> list[tuple[Ints, Floats]]:
    """The asked lines' candidates J, in batches, with log sum over the group's lines j of f[j, J] * prod f[j - t, P_t].

    P_t is the best set of the line t places before the asked one. The histories that are asked for form a trie, and
    each line j walks down it through its predecessors' candidates, so that nothing is sized sets ** order.
    """
    asked, levels = asked[group[asked] >= 0], []
    node: Ints = group[asked].astype(np.int64)
    members = np.flatnonzero(np.isin(group, node, kind="table"))
    searches = len(members) * len(given.item) // max(given.n_items, 1)
    for back in range(1, int(chain.depth[asked].max(initial=0)) + 1):
        nodes, node = np.unique(node * n_sets + best[chain.item[asked - back]], return_inverse=True)
        whole = chain.depth[asked] == back
        line, candidate = expand_rows(given.starts, chain.item[asked[whole]])
        cells, cell = np.unique(node[whole][line] * n_sets + given.choice[candidate], return_inverse=True)
        totals = np.zeros(len(cells))
        levels.append(Level(KeyIndex(nodes, searches), candidate, cell, KeyIndex(cells, searches), totals))
        asked, node = asked[~whole], node[~whole]

    def descend(walker: Ints, at: Ints, weight: Floats, back: int, wanted: KeyIndex) -> tuple[Ints, Ints, Floats]:
        """Each walker's steps, by the candidates of the line `back` places before its own, to a wanted key."""
        able = np.flatnonzero(chain.depth[walker] >= back)
        lines = chain.item[walker[able] - back]
        source, candidate = expand_rows(given.starts, lines)
        found, place = wanted.find((at[able].astype(np.int64) * n_sets).take(source) + given.choice.take(candidate))
        source = source.take(found)
        share = given.votes.take(candidate.take(found)) / given.answers.take(lines).take(source)
        source = able.take(source)
        return walker.take(source), place, weight.take(source) * share

    for some in slices(len(members), LINES_AT_ONCE):
        walkers: tuple[Ints, Ints, Floats] = members[some], group[members[some]], np.ones(some.stop - some.start)
        for back, level in enumerate(levels, 1):
            walkers = descend(*walkers, back, level.nodes)
            if len(level.totals):
                _, place, joint = descend(*walkers, 0, level.cells)
                np.add.at(level.totals, place, joint)
    return [(level.candidate, np.log(level.totals).take(level.cell)) for level in levels]
