"""The M step of `truth`: confusion matrices for easy and hard items, shrunk towards the crowd's.

The first half of the states are the classes' hard items, the second half their easy ones.

    crowd[given, state]                 everyone's counts, drawn towards a crowd that is right or else guesses
    typical[annotator, given, state]    the crowd's, with the odds of a right answer scaled by the annotator's skill
    confusion[annotator, given, state]  ~  the annotator's counts + strength * typical

The strength is estimated from how far annotators' counts stray from what is typical of them.
"""

from typing import NamedTuple

import numpy as np

from descant.answers import Floats
from descant.models.classes import Counts, Logs
from descant.models.confusion import Cells

KINDS = 2
# Before any evidence, an answer is known this often and otherwise guessed. That belief is worth a few answers.
KNOWING, KNOWING_ANSWERS = 0.7, 4
# The share of the crowd's matrix that has no leaning to any wrong class. Without it a rare class drifts off to
# become a second name for part of a common one.
ANCHOR = 0.2
# Answers after which someone's skill is half their own and half the crowd's.
SKILL_ANSWERS = 20
# Few answers per item leave the classes' sizes ill determined, so the votes' verdict counts as this many items.
VOTE_ITEMS = 2000
# The range of the strength, in answers.
WEAKEST, STRONGEST = 4, 30
EPSILON = 1e-6


class Model(NamedTuple):
    """Confusion matrices as float32 counts, real and prior together."""

    answers: Floats  # (cells, states)
    totals: Floats  # (annotators, states)
    prior: Floats  # (states,)
    # The share of the variance among a class's answers that comes from items being easy or hard.
    difficulty: float


def class_sizes(states: Floats) -> Floats:
    """Add up the kinds of each class, along the last axis."""
    hard, easy = np.split(states, KINDS, axis=-1)
    return hard + easy


def learn(cells: Cells, winners: Floats, counts: Counts) -> Model:
    """`winners` is (classes,) how many items' votes each class won."""
    right = np.tile(np.eye(len(winners)), KINDS)
    guess = ((winners + 1) / (winners + 1).sum())[:, None]
    pooled = cells.by_given @ counts.answers + KNOWING_ANSWERS * (KNOWING * right + (1 - KNOWING) * guess)
    accuracy, luck = (pooled * right).sum() / pooled.sum(), (guess**2).sum()
    knowing = max(accuracy - luck, 0) / (1 - luck + EPSILON)
    crowd = (1 - ANCHOR) * pooled / pooled.sum(0) + ANCHOR * (knowing * right + (1 - knowing) * guess)

    own = counts.answers.astype(np.float32)
    met = cells.by_annotator @ own
    hits = cells.by_annotator @ counts.answers.take(cells.diagonal).sum(0)
    misses = np.maximum(cells.by_annotator @ (counts.answers @ np.ones(cells.n_states)) - hits, 0)
    skill = (hits / accuracy + SKILL_ANSWERS) / (misses / (1 - accuracy + EPSILON) + SKILL_ANSWERS)
    typical, repeats = tilt(cells, crowd.astype(np.float32), skill.astype(np.float32))

    sureness = (counts.squares / pooled.sum(0)).astype(np.float32)
    weight = strength(cells, own, met, typical, repeats, sureness)
    typical *= weight
    typical += own
    return Model(typical, met + weight, state_prior(guess[:, 0], counts.items), difficulty(pooled))


def maximise(cells: Cells, winners: Floats, counts: Counts) -> Logs:
    answers, totals, prior, _ = learn(cells, winners, counts)
    answers /= totals.take(cells.annotator, axis=0)
    return Logs(np.log(answers, out=answers), np.log(prior))


def tilt(cells: Cells, crowd: Floats, skill: Floats) -> tuple[Floats, Floats]:
    """(cells, states) typical probabilities, and (annotators, states) the chance that two answers from them agree."""
    n_classes, states = len(crowd), np.arange(cells.n_states)
    right = crowd[states % n_classes, states]
    skilled = np.outer(skill, right)
    total = skilled + (1 - right)
    typical = crowd.take(cells.given, axis=0)
    typical.ravel()[cells.diagonal] *= skill.take(cells.annotator)
    typical /= total.take(cells.annotator, axis=0)
    return typical, (skilled**2 + ((crowd**2).sum(0) - right**2)) / total**2


def strength(cells: Cells, own: Floats, met: Floats, typical: Floats, repeats: Floats, sureness: Floats) -> float:
    """A moment estimate of the Dirichlet concentration, from pairs of one person's answers to items of one state.

    An answer paired with itself says nothing; `sureness`, a posterior's mean square over its mean, takes those out.
    """
    expected = cells.by_annotator @ (own * typical)
    others = np.maximum(met - sureness, 0)
    excess = cells.by_annotator @ (own * own) - met * sureness + others * (met * repeats - 2 * expected)
    most = met * others * (1 - repeats)
    correlation = (excess / (met + 1)).sum(dtype=float) / ((most / (met + 1)).sum(dtype=float) + EPSILON)
    return float(np.clip(1 / max(correlation, EPSILON), WEAKEST, STRONGEST))


def state_prior(guess: Floats, items: Floats) -> Floats:
    """(states,) from (classes,) the shares of items that the votes give each class, and (states,) counts of items."""
    prior: Floats = (items + 1) * np.tile(1 + VOTE_ITEMS * guess / class_sizes(items + 1), KINDS)
    return (prior / prior.sum()).astype(np.float32)


def difficulty(pooled: Floats) -> float:
    """From (classes given, states) everyone's counts."""
    hard, easy = np.split(pooled, KINDS, axis=1)
    n_hard, n_easy, both = hard.sum(0), easy.sum(0), hard + easy
    between = (hard / n_hard - easy / n_easy) ** 2 * n_hard * n_easy / (n_hard + n_easy)
    return float(between.sum() / ((both * (1 - both / both.sum(0))).sum() + EPSILON))
