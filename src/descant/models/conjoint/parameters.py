"""The fitted parameters, summed from whole sets down to single labels so that people can read them."""

from functools import partial

import numpy as np

from descant.core.arrays import Floats, Ints, sum_rows
from descant.core.shard import Shard
from descant.core.votes import count_votes
from descant.engine import Parts
from descant.models.conjoint.context import find_chain
from descant.models.contract import Table
from descant.models.plain import vote_shares
from descant.models.whole_sets import Candidates


def rows_by_label(keys: dict[str, Ints], columns: dict[str, Floats], label: str = "label") -> Table:
    """One row for each label in each row of the (rows, labels) columns."""
    n_rows, n_labels = next(iter(columns.values())).shape
    named = {name: np.repeat(key, n_labels) for name, key in keys.items()}
    return named | {label: np.tile(np.arange(n_labels), n_rows)} | {name: c.ravel() for name, c in columns.items()}


def rate(part: Floats, whole: Floats) -> Floats:
    """NaN where there is next to nothing to judge by."""
    return np.clip(part / np.where(whole > 1e-3, whole, np.nan), 0, 1)


def group_sums(by_speaker: bool, shard: Shard, given: Candidates, expected: Floats) -> tuple[Ints, Floats]:
    """Each group's key, and its number of lines followed by their summed label chances."""
    lines = np.flatnonzero((shard.counts > 0) & ((shard.speaker >= 0) | (not by_speaker)))
    keys = (shard.document[lines].astype(np.int64) + 1 << 32) + shard.speaker[lines] * by_speaker
    keys, group = np.unique(keys, return_inverse=True)
    values = np.column_stack([np.ones(len(lines)), given.by_label(expected, shard.task.sets)[lines]])
    return keys, sum_rows(group, len(keys), values)


def share_table(by_speaker: bool, shards: Parts[Shard], givens: Parts[Candidates], beliefs: Parts[Floats]) -> Table:
    keys, totals = map(np.concatenate, zip(*shards.each(partial(group_sums, by_speaker), givens, beliefs), strict=True))
    keys, group = np.unique(keys, return_inverse=True)
    totals = sum_rows(group, len(keys), totals)
    names = {"document": (keys >> 32) - 1} | ({"speaker": keys % 2**32} if by_speaker else {})
    lines = np.broadcast_to(totals[:, :1].astype(int), totals[:, 1:].shape)
    return rows_by_label(names, {"share": totals[:, 1:] / lines, "lines": lines})


tendency = partial(share_table, False)
personality = partial(share_table, True)


def successions(shard: Shard) -> tuple[Floats, Floats, Floats, int]:
    chain, shares = find_chain(shard, (), 2), vote_shares(count_votes(shard)).astype(float)
    later = np.flatnonzero(chain.depth)
    before, after = shares[chain.item[later - 1]], shares[chain.item[later]]
    return before.T @ after, before.sum(0), after.sum(0), len(later)


def transitions(shards: Parts[Shard], givens: Parts[Candidates], beliefs: Parts[Floats]) -> Table:
    """Every answer on a line is paired with every answer on the next, as in the model."""
    joint, before, after, lines = shards.total(successions)
    usual = np.broadcast_to(rate(after, np.array(lines)), joint.shape)
    columns = {"share": rate(joint, before[:, None]), "usual": usual}
    return rows_by_label({"from_label": np.arange(len(joint))}, columns, "to_label")


def tick_sums(shard: Shard, given: Candidates, expected: Floats) -> tuple[Floats, ...]:
    true, ticks = given.by_label(expected, shard.task.sets).take(shard.item, axis=0), shard.vectors()
    columns = (np.ones((shard.n_answers, 1)), ticks, true, ticks * true)
    return tuple(sum_rows(shard.annotator, shard.task.n_annotators, column) for column in columns)


def bias(shards: Parts[Shard], givens: Parts[Candidates], beliefs: Parts[Floats]) -> Table:
    totals = shards.total(tick_sums, givens, beliefs)
    people = np.flatnonzero(totals[0])
    answers, ticks, true, hits = (total[people] for total in totals)
    columns = {
        "bias": (ticks - true) / answers,
        "hit_rate": rate(hits, true),
        "false_alarm_rate": rate(ticks - hits, answers - true),
    }
    return rows_by_label({"annotator": people}, columns)
