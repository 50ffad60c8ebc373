"""The paper's smoothed start: a Chow-Liu tree over the labels, fitted to each line's own answers."""

import numpy as np

from descant.core.arrays import Bools, Floats, Ints, sum_rows
from descant.core.shard import Task
from descant.models.ragged import expand_rows
from descant.models.whole_sets import Candidates

BATCH_CELLS = 2_000_000


def tree_scores(given: Candidates, task: Task) -> Floats:
    """(candidates,) log probability under the line's tree, up to a constant for each line.

    A label on which a line's answers agree adds nothing, so lines are batched by how many labels they dispute.
    With two candidates or two disputed labels, the tree is the vote.
    """
    sets = task.sets[:, np.argsort(task.rank)]
    sizes = np.diff(given.starts)
    held = given.by_label(np.ones(len(given.item), np.float32), sets)
    disputed = (held > 0) & (held < sizes[:, None])
    widths = np.where(sizes > 2, disputed.sum(1), 0)
    scores = np.log(given.votes, dtype=float)
    for width in np.unique(widths[widths > 2]).tolist():
        lines = np.flatnonzero(widths == width)
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes[lines]) * width**2 // BATCH_CELLS)) + 1
        for batch in np.split(lines, cuts):
            line, at = expand_rows(given.starts, batch)
            labels = np.nonzero(disputed[batch])[1].reshape(-1, width)
            ticks = sets.take(labels.take(line, axis=0) + given.choice[at, None].astype(np.intp) * task.n_labels)
            scores[at] = log_probability(ticks, given.votes[at].astype(np.intp), line)
    return scores


def log_probability(ticks: Bools, votes: Ints, line: Ints) -> Floats:
    """Fit a tree to each line's (candidates, labels) ticks, and evaluate it at those candidates."""
    n_lines, width = int(line[-1]) + 1, ticks.shape[1]
    first, second = np.triu_indices(width, 1)
    counted = np.hstack([np.ones((len(line), 1), bool), ticks, ticks[:, first] & ticks[:, second]])
    sums = sum_rows(line, n_lines, counted, weights=votes.astype(np.float32)).astype(np.intp)
    n, ones, both = np.hsplit(sums, [1, 1 + width])
    a, b = ones[:, first], ones[:, second]
    joint = np.stack([n - a - b + both, b - both, a - both, both])  # (4, lines, edges): neither, second, first, both

    log = np.log(np.arange(n.max() + 1).clip(1))
    x_log_x = np.arange(len(log)) * log
    margins = x_log_x[ones] + x_log_x[n - ones]
    information = x_log_x[joint].sum(0) - margins[:, first] - margins[:, second] + x_log_x[n]
    # Equal edges are common. The alphabetically first wins, which makes the tree unique.
    edges = spanning_tree(np.round(information * 1e6) * len(first) - np.arange(len(first)), first, second, width)

    # P(set) = the product over edges of P(a, b), over the product over labels of P(label) ** (its edges - 1).
    edge, row = edges.take(line, axis=0), np.arange(len(line))[:, None] * width
    cell = 2 * ticks.take(row + first[edge]) + ticks.take(row + second[edge])
    pairs = joint.take((cell * n_lines + line[:, None]) * len(first) + edge)
    ends = np.hstack([first[edges], second[edges]]) + np.arange(n_lines)[:, None] * width
    degree = np.bincount(ends.ravel(), minlength=ones.size).reshape(ones.shape)
    odds = ((log[ones] - log[n - ones]) * (degree - 1)).take(line, axis=0)
    scores = np.einsum("ce->c", log[pairs]) - np.einsum("cl,cl->c", odds, ticks)
    return with_ties_kept(scores, line, votes, ones.take(line, axis=0) * ticks)


def with_ties_kept(scores: Floats, line: Ints, votes: Ints, popularity: Ints) -> Floats:
    """A line's candidates that have equal votes, and labels that are equally popular, share their mean score.

    Otherwise the choice among equal edges would decide a tie such as joy, fear, anger, and hide it.
    """
    marks = np.random.default_rng(0).integers(2**62, size=(3, max(popularity.max(), votes.max(), line[-1]) + 1))
    fingerprint = np.einsum("cl->c", marks[0].take(popularity)) + marks[1].take(votes) + marks[2].take(line)
    _, alike, sizes = np.unique(fingerprint, return_inverse=True, return_counts=True)
    return (np.bincount(alike, scores) / sizes).take(alike)


def spanning_tree(weights: Floats, first: Ints, second: Ints, width: int) -> Ints:
    """(lines, labels - 1) the edges of each line's heaviest tree, by Prim's method on all lines at once."""
    touches = np.zeros((width, len(first)), bool)
    touches[first, np.arange(len(first))] = touches[second, np.arange(len(first))] = True
    weights = weights - weights.min() + 1
    lines = np.arange(len(weights))
    inside = np.zeros((len(weights), width), bool)
    inside[:, 0] = True
    crossing = np.tile(touches[0], (len(weights), 1))
    edges = np.empty((len(weights), width - 1), np.intp)
    for step in range(width - 1):
        edges[:, step] = edge = (weights * crossing).argmax(1)
        joined = np.where(inside[lines, first[edge]], second[edge], first[edge])
        inside[lines, joined] = True
        crossing ^= touches.take(joined, axis=0)
    return edges
