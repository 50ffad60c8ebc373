"""The M step of `truth`: confusion matrices for hard and easy items, shrunk towards the crowd's.

The first half of the states are the classes' hard items, the second half their easy ones.

    crowd[given, state]                 ~  everyone's counts, anchored to a crowd that knows the answer or else guesses
    typical[annotator, given, state]    ~  crowd * leaning[annotator, given] * (skill[annotator] if given is right)
    confusion[annotator, given, state]  ~  the annotator's counts + concentration * typical
"""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats
from descant.models.confusion.cell_counts import Counts, LogChances
from descant.models.confusion.matrices import Cells

DIFFICULTIES = 2
# Before any evidence, an answer is known this often and otherwise guessed. That belief is worth a few answers.
KNOWING, KNOWING_ANSWERS = 0.7, 4
# The anchor's share. Without it a rare class drifts off to become a second name for part of a common one.
ANCHOR = 0.2
# Answers after which someone's leaning and skill are half their own and half the crowd's.
PERSONAL_ANSWERS = 20
# Few answers per item leave the classes' sizes ill determined, so the votes' verdict counts as this many items.
VOTE_ITEMS = 5000
# The concentration, in answers: its range, its value until the data says otherwise, and how much data that takes.
LEAST_CONCENTRATION, MOST_CONCENTRATION = 4, 1000
USUAL_CONCENTRATION, USUAL_ANSWERS = 10, 1000
EPSILON = 1e-6


class Matrices(NamedTuple):
    """Confusion matrices as float32 counts, real and prior together."""

    answers: Floats  # (cells, states)
    totals: Floats  # (annotators, states)
    prior: Floats  # (states,)
    # The share of the variance among a class's answers that comes from items being easy or hard.
    difficulty: float


def by_class(states: Floats) -> Floats:
    """Add up each class's hard and easy state, along the last axis."""
    hard, easy = np.split(states, DIFFICULTIES, axis=-1)
    return hard + easy


def learn(cells: Cells, winners: Floats, counts: Counts) -> Matrices:
    """`winners` is (classes,) how many items' votes each class won."""
    right, guess = np.tile(np.eye(len(winners)), DIFFICULTIES), (winners + 1) / (winners + 1).sum()

    def knowing(share: float) -> Floats:
        matrix: Floats = share * right + (1 - share) * guess[:, None]
        return matrix

    observed = sum(cells.by_band(lambda rows, band: band.by_given @ counts.answers[rows]), np.zeros(right.shape))
    pooled = observed + KNOWING_ANSWERS * knowing(KNOWING)
    accuracy = float((pooled * right).sum() / pooled.sum())
    crowd = (1 - ANCHOR) * pooled / pooled.sum(0) + ANCHOR * knowing(accuracy)

    usual, self_pairs = observed.sum(1) + 1, (counts.squares / pooled.sum(0)).astype(np.float32)
    usual = (usual * PERSONAL_ANSWERS / usual.sum()).astype(np.float32)
    answers = np.empty(counts.answers.shape, np.float32)

    def compare(rows: slice, band: Cells) -> tuple[Floats, tuple[float, float]]:
        own = counts.answers[rows].astype(np.float32)
        met = band.by_annotator @ own
        answers[rows], agreement = tilt(band, crowd.astype(np.float32), usual, accuracy, own, met)
        return met, overdispersion(band, own, met, answers[rows], agreement, self_pairs)

    def shrink(rows: slice, band: Cells) -> None:
        answers[rows] *= weight
        answers[rows] += counts.answers[rows].astype(np.float32)

    met, sums = zip(*cells.by_band(compare), strict=True)
    weight = concentration(*np.sum(sums, axis=0).tolist())
    cells.by_band(shrink)

    items = counts.items + 1
    prior = items * np.tile(1 + VOTE_ITEMS * guess / by_class(items), DIFFICULTIES)
    return Matrices(answers, np.concatenate(met) + weight, (prior / prior.sum()).astype(np.float32), difficulty(pooled))


def maximise(winners: Floats, cells: Cells, counts: Counts) -> LogChances:
    answers, totals, prior, _ = learn(cells, winners, counts)

    def normalise(rows: slice, band: Cells) -> None:
        np.log(answers[rows] / totals.take(cells.annotator[rows], axis=0), out=answers[rows])

    cells.by_band(normalise)
    return LogChances(answers, np.log(prior))


def tilt(
    cells: Cells, crowd: Floats, usual: Floats, accuracy: float, own: Floats, met: Floats
) -> tuple[Floats, Floats]:
    """(cells, states) typical probabilities, and (annotators, states) the chance that two answers from them agree.

    `own` is (cells, states) counts and `met` their sums by annotator. `usual` is (classes,) the prior answers behind a
    leaning. Leaning and skill both compare what someone did with what was expected of them. Leaning comes first, or
    never giving a rare class would pass for skill.
    """
    gave = np.zeros((len(met), len(crowd)), np.float32)
    gave.put(cells.keys, np.einsum("cs->c", own))
    leaning = (gave + usual) / (met @ crowd.T + usual)
    total, right = leaning @ crowd, leaning @ (crowd * np.tile(np.eye(len(crowd), dtype=bool), DIFFICULTIES))

    answers = np.einsum("ag->a", gave)

    def odds(hits: Floats) -> Floats:
        misses: Floats = np.maximum(answers - hits, 0) + EPSILON
        return (hits + PERSONAL_ANSWERS * accuracy) / (misses + PERSONAL_ANSWERS * (1 - accuracy))

    skill = odds(cells.by_annotator @ own.take(cells.diagonal).sum(0)) / odds(np.einsum("as,as->a", met, right / total))
    skilled = right * skill[:, None]
    total += skilled - right
    typical = crowd.take(cells.given, axis=0)
    typical *= leaning.take(cells.keys)[:, None]
    typical.ravel()[cells.diagonal] *= skill.take(cells.annotator)
    typical /= total.take(cells.annotator, axis=0)
    return typical, (leaning**2 @ crowd**2 + skilled**2 - right**2) / total**2


def overdispersion(
    cells: Cells, own: Floats, met: Floats, typical: Floats, agreement: Floats, self_pairs: Floats
) -> tuple[float, float]:
    """How far people's counts stray from what is typical of them, and how far they could.

    It looks at pairs of one person's answers to items of one state. An answer paired with itself says nothing, and
    `self_pairs`, (states,) a posterior's mean square over its mean, takes those out.
    """
    others, weight = np.maximum(met - self_pairs, 0), 1 / (met + 1)
    pairs = met * others
    alike = cells.by_annotator @ (own * own) - met * self_pairs
    excess = alike - 2 * others * (cells.by_annotator @ (own * typical)) + pairs * agreement
    return float(np.vdot(excess, weight)), float(np.vdot(pairs * (1 - agreement), weight))


def concentration(excess: float, most: float) -> float:
    """A moment estimate of the Dirichlet concentration."""
    correlation = (excess + USUAL_ANSWERS / USUAL_CONCENTRATION) / (most + USUAL_ANSWERS)
    return 1 / min(max(correlation, 1 / MOST_CONCENTRATION), 1 / LEAST_CONCENTRATION)


def difficulty(pooled: Floats) -> float:
    """From (classes given, states) everyone's counts."""
    hard, easy = np.split(pooled, DIFFICULTIES, axis=1)
    n_hard, n_easy, both = hard.sum(0), easy.sum(0), hard + easy
    between = (hard / n_hard - easy / n_easy) ** 2 * n_hard * n_easy / (n_hard + n_easy)
    return float(between.sum() / ((both * (1 - both / both.sum(0))).sum() + EPSILON))
