"""Who was reading? A mixture of three types of annotator, fitted by EM to the controls alone.

An annotator is attentive throughout, careless throughout, or attentive until some control and careless from it on.
Each control has one pass rate for each state. Attentive people differ in how often they slip, and
each level of slips is rarer than the last by a fitted factor. So a crowd whose skill tails off smoothly is not split
into better and worse readers: only a cluster of people who guess counts as careless.
"""

from itertools import count
from math import comb, log
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.models.iteration import iterate
from descant.screening import RULES
from descant.screening.histories import Histories

# The priors, and how many answers or people each is worth.
USUAL_PASS_RATE, PASS_WEIGHT, GUESS_WEIGHT = 0.95, 4, 10
USUAL_TYPES, TYPES_WEIGHT = np.array([0.88, 0.1, 0.02]), 10
# Anyone slips, however easy the control: the paper's annotators passed about 99%.
BEST_PASS_RATE = 0.99
# On average over the controls, carelessness goes at most this share of the way from guessing to a sure pass, and
# passes at most half. On two options it is therefore plain guessing.
CARELESS_SKILL, CARELESS_PASS_RATE = 0.2, 0.5
# The shares of controls on which an attentive person may slip. Even in a flawless crowd, each level has this frequency.
SLIPS, RAREST_LEVEL = np.array([0, 0.2, 0.4]), 0.001
# A tail this faint is what a few chance misses make, so it is taken off.
FAINT_TAIL = 0.003
# A control that fewer of the attentive pass counts against nobody.
FAIR_PASS_RATE = 2 / 3
# However the odds stand, one miss drops nobody.
FEWEST_MISSES = 2


class Mixture(NamedTuple):
    attentive: Floats  # (controls,) pass rates, without slips
    careless: Floats
    types: Floats  # the shares of people who are attentive, careless, and lapse on the way
    tail: float  # the factor from one level of SLIPS to the next

    @property
    def flagged(self) -> Bools:
        return self.attentive < FAIR_PASS_RATE


class Posterior(NamedTuple):
    onset: Floats  # (answers,) the probability that the person's carelessness begins with this answer
    levels: Floats  # (people, SLIPS) the probability that they are attentive throughout, at each level


def attention_posterior(people: Histories, mixture: Mixture) -> Posterior:
    """The E step. Odds are against attention without slips."""
    good, bad = mixture.attentive[:, None], np.minimum(mixture.careless, mixture.attentive)[:, None]
    rates = np.hstack([np.maximum(good * (1 - SLIPS), bad), bad])
    log_ratios = np.log(np.stack([(1 - rates) / (1 - good), rates / good], axis=1)) * ~mixture.flagged[:, None, None]
    log_ratios = log_ratios.reshape(-1, len(SLIPS) + 1)  # (outcomes, each level and then careless)
    never, always, later = np.log(mixture.types)

    frequency = mixture.tail ** np.arange(len(SLIPS)) + RAREST_LEVEL
    *at_levels, careless = (ratios.take(people.outcome) * people.weight for ratios in log_ratios.T)
    levels = np.column_stack([*map(people.total, at_levels)]) + never + np.log(frequency / frequency.sum())

    prior = np.repeat(later - np.log(np.maximum(people.sizes - 1, 1)), people.sizes)
    if people.order is None:  # nothing shows which answers came later
        prior[:] = -np.inf
    prior[people.starts] = always
    onset = people.from_here(careless) + prior

    top = np.maximum(np.maximum.reduceat(onset, people.starts), levels.max(1))
    onset, levels = np.exp(np.maximum(onset - top.take(people.person), -50)), np.exp(levels - top[:, None])
    total = people.total(onset) + levels.sum(1)
    return Posterior(onset / total.take(people.person), levels / total[:, None])


def likeliest_mixture(people: Histories, posterior: Posterior, guessing: Floats) -> Mixture:
    """The M step."""

    def outcomes(weight: Floats) -> Floats:
        return np.bincount(people.outcome, people.weight * weight, 2 * len(guessing)).reshape(-1, 2).astype(float)

    onset, levels = posterior
    careless = people.so_far(onset)
    bad, good = outcomes(careless), outcomes(1 - careless - levels[:, 1:].sum(1).take(people.person))
    attentive = (good[:, 1] + PASS_WEIGHT * USUAL_PASS_RATE) / (good.sum(axis=1) + PASS_WEIGHT)
    guessed = (bad[:, 1] + GUESS_WEIGHT * guessing) / (bad.sum(axis=1) + GUESS_WEIGHT)
    met = np.bincount(people.control, people.weight, len(guessing))
    skill = np.average((guessed - guessing) / (1 - guessing), weights=met)
    chance = np.average(guessing, weights=met)
    most = np.clip((CARELESS_PASS_RATE - chance) / (1 - chance), 1e-6, CARELESS_SKILL)
    guessed = guessing + (guessed - guessing) * most / max(skill, most)
    always, ever = onset[people.starts].sum(), onset.sum()
    types = np.array([len(people.starts) - ever, always, ever - always]) + TYPES_WEIGHT * USUAL_TYPES
    at_level = levels.sum(0)
    tail = np.clip(at_level[1:].sum() / (at_level[:-1].sum() + TYPES_WEIGHT) - FAINT_TAIL, 0, 1)
    return Mixture(np.minimum(attentive, BEST_PASS_RATE), guessed, types / types.sum(), float(tail))


def fit_mixture(people: Histories, guessing: Floats) -> Mixture:
    def step(mixture: Mixture) -> tuple[Mixture, float]:
        fitted = likeliest_mixture(people, attention_posterior(people, mixture), guessing)
        return fitted, float(np.abs(np.hstack(fitted) - np.hstack(mixture)).max())

    start = Mixture(np.full(len(guessing), USUAL_PASS_RATE), guessing, USUAL_TYPES, tail=0.5)
    return iterate(step, start, tolerance=2e-3, cap=50)[0]


def controls_needed(options: int, bar: float = RULES["evidence"][1], power: float = 0.9) -> int:
    """How many controls it takes, by the priors, to drop this share of those who guess among so many options."""
    guess = 1 / max(options, 2)
    miss, hit = log((1 - guess) / (1 - USUAL_PASS_RATE)), log(guess / USUAL_PASS_RATE)
    needed = log(bar / (1 - bar) * USUAL_TYPES[0] / USUAL_TYPES[1])

    def caught(met: int) -> float:
        damning = [n for n in range(FEWEST_MISSES, met + 1) if n * miss + (met - n) * hit >= needed]
        return sum(comb(met, n) * (1 - guess) ** n * guess ** (met - n) for n in damning)

    return next(met for met in count(1) if caught(met) >= power)
