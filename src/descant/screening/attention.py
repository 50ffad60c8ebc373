"""Who was reading? A mixture of three kinds of annotator, fitted by EM to the controls alone.

An annotator is attentive throughout, careless throughout, or attentive until some control and careless from it on.
Each control has one pass rate for each state. The priors and limits keep "careless" close to guessing, so that a crowd
without spammers is never split into better and worse readers.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import comb, log
from typing import NamedTuple, Self

import numpy as np

from descant.core.arrays import Bools, Floats, Ints
from descant.core.dataset import Checks
from descant.models.iteration import iterate
from descant.screening import RULES

# The priors, and how many answers or people each is worth.
USUAL_PASS_RATE, PASS_WEIGHT, GUESS_WEIGHT = 0.95, 4, 10
USUAL_KINDS, KINDS_WEIGHT = np.array([0.88, 0.1, 0.02]), 10
# Anyone slips, however easy the control: the paper's annotators passed about 99%.
BEST_PASS_RATE = 0.99
# On average over the controls, carelessness goes at most this share of the way from guessing to a sure pass.
CARELESS_SKILL = 0.2
# A control that fewer of the attentive pass counts against nobody.
FAIR_PASS_RATE = 2 / 3
# However the odds stand, one miss drops nobody.
FEWEST_MISSES = 2


@dataclass(frozen=True, eq=False)
class Record:
    """The answers to controls, by person and then in order. People are those who met a control."""

    annotator: Ints  # (people,)
    starts: Ints  # (people,) each one's first answer
    person: Ints
    control: Ints
    passed: Bools
    # Misreading a control again is not new evidence: n meetings count as the square root of n.
    weight: Floats
    order: Ints | None

    @classmethod
    def of(cls, checks: Checks, passed: Bools) -> Self:
        annotator = checks.annotator.astype(np.int64)
        _, meeting, meetings = np.unique(
            checks.control.astype(np.int64) << 32 | annotator, return_inverse=True, return_counts=True
        )
        # On one page, passes come before misses.
        rows = np.argsort(
            annotator << 34 | (0 if checks.order is None else checks.order + np.int64(2**31)) << 1 | ~passed
        )
        is_first = np.diff(annotator[rows], prepend=-1) > 0
        return cls(
            annotator[rows][is_first],
            np.flatnonzero(is_first),
            np.cumsum(is_first) - 1,
            checks.control[rows],
            passed[rows],
            (meetings**-0.5).take(meeting[rows]),
            None if checks.order is None else checks.order[rows],
        )

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts, append=len(self.person))

    @cached_property
    def outcome(self) -> Ints:
        """Each answer's place in a flattened (controls, [miss, pass]) table."""
        return 2 * self.control.astype(np.intp) + self.passed

    def total(self, values: Floats | Bools) -> Floats:
        """(people,)"""
        return np.add.reduceat(values, self.starts, dtype=float)

    def so_far(self, values: Floats) -> Floats:
        """(answers,) the sum over a person's answers up to and including each."""
        sums = np.cumsum(values)
        return sums - np.repeat(sums[self.starts] - values[self.starts], self.sizes)

    def from_here(self, values: Floats) -> Floats:
        """(answers,) the sum over a person's answers from each on."""
        sums = np.cumsum(values)
        return np.repeat(sums[self.starts + self.sizes - 1], self.sizes) - sums + values


class Mixture(NamedTuple):
    attentive: Floats  # (controls,) pass rates
    careless: Floats
    kinds: Floats  # the shares of people who are attentive, careless, and lapse on the way

    @property
    def flagged(self) -> Bools:
        return self.attentive < FAIR_PASS_RATE


def onsets(record: Record, mixture: Mixture) -> Floats:
    """(answers,) the probability that the person's carelessness begins with this answer: the E step."""
    good, bad = mixture.attentive, np.minimum(mixture.careless, mixture.attentive)
    evidence = np.log(np.column_stack([(1 - bad) / (1 - good), bad / good])) * ~mixture.flagged[:, None]
    against = evidence.take(record.outcome) * record.weight
    never, always, later = np.log(mixture.kinds)
    if record.order is None:
        onset = np.zeros(len(against))
        onset[record.starts] = (1 + np.tanh((record.total(against) + always - never) / 2)) / 2
        return onset
    prior = np.repeat(later - np.log(np.maximum(record.sizes - 1, 1)), record.sizes)
    prior[record.starts] = always
    log_odds = record.from_here(against) + (prior - never)
    top = np.maximum(np.maximum.reduceat(log_odds, record.starts), 0)
    odds: Floats = np.exp(np.maximum(log_odds - np.repeat(top, record.sizes), -50))
    odds /= np.repeat(record.total(odds) + np.exp(-top), record.sizes)
    return odds


def refit(record: Record, onset: Floats, guessing: Floats) -> Mixture:
    """The M step."""
    careless, cells = record.so_far(onset), 2 * len(guessing)
    everyone = np.bincount(record.outcome, record.weight, cells).reshape(-1, 2)
    bad = np.bincount(record.outcome, record.weight * careless, cells).reshape(-1, 2)
    good = everyone - bad
    attentive = (good[:, 1] + PASS_WEIGHT * USUAL_PASS_RATE) / (good.sum(axis=1) + PASS_WEIGHT)
    attentive = np.minimum(attentive, BEST_PASS_RATE)
    guessed = (bad[:, 1] + GUESS_WEIGHT * guessing) / (bad.sum(axis=1) + GUESS_WEIGHT)
    skill = np.average((guessed - guessing) / (1 - guessing), weights=everyone.sum(axis=1))
    guessed = guessing + (guessed - guessing) * CARELESS_SKILL / max(skill, CARELESS_SKILL)
    always, ever = onset[record.starts].sum(), onset.sum()
    kinds = np.array([len(record.starts) - ever, always, ever - always]) + KINDS_WEIGHT * USUAL_KINDS
    return Mixture(attentive, guessed, kinds / kinds.sum())


def fit(record: Record, guessing: Floats) -> Mixture:
    def step(mixture: Mixture) -> tuple[Mixture, float]:
        fitted = refit(record, onsets(record, mixture), guessing)
        return fitted, max(np.abs(new - old).max() for new, old in zip(fitted, mixture, strict=True))

    start = Mixture(np.full(len(guessing), USUAL_PASS_RATE), guessing, USUAL_KINDS)
    return iterate(step, start, tolerance=2e-3, cap=50)[0]


def controls_needed(options: int, bar: float = RULES["evidence"][1], power: float = 0.9) -> int:
    """How many controls it takes, by the priors, to drop this share of those who guess among so many options."""
    guess = 1 / max(options, 2)
    miss, hit = log((1 - guess) / (1 - USUAL_PASS_RATE)), log(guess / USUAL_PASS_RATE)
    needed = log(bar / (1 - bar) * USUAL_KINDS[0] / USUAL_KINDS[1])

    def caught(met: int) -> float:
        damning = [n for n in range(FEWEST_MISSES, met + 1) if n * miss + (met - n) * hit >= needed]
        return sum(comb(met, n) * (1 - guess) ** n * guess ** (met - n) for n in damning)

    return next(met for met in count(1) if caught(met) >= power)
