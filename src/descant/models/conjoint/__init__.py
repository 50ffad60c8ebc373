"""The models of Duan, Oyama, Sato and Kurihara (JCDL 2015), in which a whole set of labels is one class.

A line's candidates are the sets that someone gave it. A candidate's chance of being true is proportional to

    OL    its previous chance * the product, over the line's answers, of P(answer | annotator, candidate)
    EC    the same * its mean chance in the document * its mean chance in the speaker's lines there
    EC+   as EC, but with those three factors taken from the votes on lines that follow the same best sets
"""

from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats, Ints
from descant.core.errors import InputError, option
from descant.core.shard import Shard, Task
from descant.core.threads import in_parallel
from descant.engine import Parts
from descant.models.conjoint import parameters
from descant.models.conjoint.context import Chain, find_chain, group_cues, groupings, log_pooled, pools
from descant.models.conjoint.pairings import find_pairings
from descant.models.conjoint.tree import tree_scores
from descant.models.contract import Convergence, Estimate, Fitted, Start
from descant.models.iteration import iterate
from descant.models.ragged import expand_rows
from descant.models.whole_sets import Candidates, candidates, set_estimate

# The chance that an average line moves between candidates in a round.
TOLERANCE = 1e-4
MOST_ITERATIONS = 100
LONGEST_ORDER = 6
# Chances fall doubly exponentially, so they are held at e ** -500 of the line's best.
LOWEST_SCORE = -500
# The feedback would blow rounding noise up until it broke true ties, differently for each numbering of annotators.
# Scores are rounded to this grid, far above that noise.
GRID = 2.0**-30


class Variant(NamedTuple):
    start: Start
    iterations: int | None
    consistent: bool = True  # with the document and the speaker
    order: int = 1  # lines in a history


class Lines(NamedTuple):
    """What stays fixed about a shard."""

    given: Candidates
    n_sets: int
    chain: Chain
    free: Ints | slice  # the candidates of lines without a history
    pools: tuple[Ints, ...]  # (candidates,) by document and by speaker
    ungrouped: int  # the first so many candidates are of lines without a document, which all shards share


class Belief(NamedTuple):
    expected: Floats  # (candidates,)
    change: float
    # Under EC+: each line's best set in the round before, and the log priors that follow from those.
    best: Ints
    cues: Floats


def fit_ol(shards: Parts[Shard], task: Task, *, start: Start = "tree", iterations: int | None = None) -> Fitted:
    return fit(shards, task, Variant(start, iterations, consistent=False))


def fit_ec(shards: Parts[Shard], task: Task, *, start: Start = "tree", iterations: int | None = None) -> Fitted:
    return fit(shards, task, Variant(start, iterations))


def fit_ec_plus(
    shards: Parts[Shard], task: Task, *, start: Start = "tree", order: int = 2, iterations: int | None = None
) -> Fitted:
    if not 2 <= order <= LONGEST_ORDER:
        raise InputError(f"{option('order')} is {order}. It must be from 2 to {LONGEST_ORDER}.")
    return fit(shards, task, Variant(start, iterations, order=order))


def fit(shards: Parts[Shard], task: Task, variant: Variant) -> Fitted:
    givens = shards.map(candidates)
    beliefs, convergence = converge(shards, givens, task, variant)
    views = {"bias": parameters.bias}
    if variant.consistent:
        views["tendency"] = parameters.tendency
    if variant.consistent and task.n_speakers:
        views["personality"] = parameters.personality
    if variant.order > 1 and task.n_documents:
        views["transitions"] = parameters.transitions
    readable = {name: partial(view, shards, givens, beliefs) for name, view in views.items()}
    return Fitted(shards.map(decide, givens, beliefs), convergence, tables=dict(readable))


def converge(
    shards: Parts[Shard], givens: Parts[Candidates], task: Task, variant: Variant
) -> tuple[Parts[Floats], Convergence]:
    """Each candidate's final chance."""
    if variant.start not in ("tree", "votes"):
        raise InputError(f"There is no start {variant.start!r}. Choose tree or votes.")
    pairings = find_pairings(shards, givens, task)
    prepared = shards.map(partial(prepare, variant.consistent, variant.order), givens)
    answered = max(shards.total(count_answered), 1)

    def step(beliefs: Parts[Belief]) -> tuple[Parts[Belief], float]:
        ungrouped = prepared.total(ungrouped_tendency, beliefs)
        evidence = pairings.evidence(beliefs.map(attrgetter("expected")))
        beliefs = prepared.map(partial(update, ungrouped), evidence, beliefs)
        return beliefs, sum(beliefs.each(attrgetter("change"))) / answered

    beliefs, convergence = iterate(
        step,
        prepared.map(partial(begin, task, variant.start)),
        tolerance=TOLERANCE,
        cap=MOST_ITERATIONS,
        exactly=variant.iterations,
    )
    return beliefs.map(attrgetter("expected")), convergence


def count_answered(shard: Shard) -> int:
    return int(np.count_nonzero(shard.counts))


def prepare(consistent: bool, order: int, shard: Shard, given: Candidates) -> Lines:
    n_sets, groups = len(shard.task.sets), groupings(shard) if consistent else ()
    chain = find_chain(shard, groups, order)
    free = np.ones(shard.n_items, bool)
    free[chain.item[chain.depth > 0]] = False
    scored = slice(None) if free.all() else np.flatnonzero(free.take(given.item))
    ungrouped = int(given.starts[np.searchsorted(shard.document, 0)]) if consistent else 0
    return Lines(
        given, n_sets, chain, scored, tuple(pools(group, scored, given, n_sets) for group in groups), ungrouped
    )


def begin(task: Task, start: str, lines: Lines) -> Belief:
    given = lines.given
    expected = (
        normalised(given, tree_scores(given, task)) if start == "tree" else given.votes / given.total(given.votes)
    )
    return Belief(expected, np.inf, np.full(given.n_items, -1, np.int32), np.broadcast_to(0.0, len(expected)))


def ungrouped_tendency(lines: Lines, belief: Belief) -> Floats:
    """(sets,) the summed chances of the lines without a document."""
    own = slice(lines.ungrouped)
    return np.bincount(lines.given.choice[own], belief.expected[own], lines.n_sets).astype(float)


def update(ungrouped: Floats, lines: Lines, evidence: Floats, belief: Belief) -> Belief:
    given = lines.given
    best, cues = follow(lines, belief) if lines.chain.depth.any() else (belief.best, belief.cues)
    scores = evidence + cues
    scores[lines.free] += np.log(belief.expected[lines.free])
    scores[: lines.ungrouped] += np.log(ungrouped.take(given.choice[: lines.ungrouped]))
    for pool in lines.pools:
        scores[lines.free] += log_pooled(pool, belief.expected).take(pool[lines.free])
    expected = normalised(given, scores)
    return Belief(expected, float(np.abs(expected - belief.expected).sum()) / 2, best, cues)


def follow(lines: Lines, belief: Belief) -> tuple[Ints, Floats]:
    """The best sets and the cues that they give. A line's cues change only when its history does."""
    given, chain = lines.given, lines.chain
    best, _ = given.best(belief.expected)
    asked = chain.following(best != belief.best)
    cues = belief.cues.copy()
    _, stale = expand_rows(given.starts, chain.item[asked])
    cues[stale] = np.log(given.votes[stale], dtype=float)
    for batches in in_parallel(partial(group_cues, chain, asked, given, best, lines.n_sets), chain.groups):
        for candidate, logs in batches:
            cues[candidate] += logs
    return best, cues


def normalised(given: Candidates, scores: Floats) -> Floats:
    """Log scores to chances, in place."""
    scores -= given.highest(scores)
    np.maximum(scores, LOWEST_SCORE, out=scores)
    scores /= GRID
    np.rint(scores, out=scores)
    scores *= GRID
    np.exp(scores, out=scores)
    scores /= given.total(scores)
    return scores


def decide(shard: Shard, given: Candidates, expected: Floats) -> Estimate:
    return set_estimate(shard, *given.best(expected))
