"""Simulated annotators, and how they answer.

Each label comes to a person's mind after a wait of `reluctance * luck / pull`. They tick the labels that come within
one unit of time, or choose the first. Reluctance is their own, Gamma(5), and luck is fresh for each answer,
Beta(1, 4). The product of the two is exactly exponential, so a large crowd's shares are known in closed form.
"""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats, Ints
from descant.simulation.lines import Lines

ROLES = ("honest", "dissenter", "spammer")
HONEST, DISSENTER, SPAMMER = range(3)
# A rating counts the deadlines that a label meets, from 0 to 4.
DEADLINES = (2.0, 1.0, 0.5, 0.25)
CONTROL_SLIP = 0.015


class People(NamedTuple):
    role: Ints
    reluctance: Floats  # (annotators, labels)
    habit: Floats  # (annotators, labels): the pull that a spammer feels, whatever the item
    pace: Floats  # typical seconds for an answer


def recruit(
    count: int, n_labels: int, kind: str, dissenters: float, spammers: float, rng: np.random.Generator
) -> People:
    edges = np.round(np.array([dissenters, dissenters + spammers]) * count)
    role = np.array([DISSENTER, SPAMMER, HONEST])[np.searchsorted(edges, rng.permutation(count), side="right")]
    # Where labels do not compete, part of the reluctance is common to all of them: some people tick more than others.
    general = 0 if kind == "single" else 2
    reluctance = rng.gamma(general, size=(count, 1)) + rng.gamma(5 - general, size=(count, n_labels))
    # Half of the spammers answer at random, and half always give one answer.
    favourite = np.where(rng.integers(n_labels, size=(count, 1)) == np.arange(n_labels), 1e6, 1e-6)
    habit = np.where((np.cumsum(role == SPAMMER) % 2 == 0)[:, None], favourite, 1.5 / n_labels)
    pace = rng.lognormal(np.log(np.where(role == SPAMMER, 2.5, 8)), 0.3)
    return People(role, reluctance.astype(np.float32), habit.astype(np.float32), pace)


def assign(n_items: int, answers_per_item: int, n_annotators: int, rng: np.random.Generator) -> Ints:
    """(items, answers per item) different people for each item: random gaps round a circle, from a random start."""
    gaps = np.sort(rng.integers(n_annotators - answers_per_item + 1, size=(n_items, answers_per_item)), axis=1)
    return (gaps + np.arange(answers_per_item) + rng.integers(n_annotators, size=(n_items, 1))) % n_annotators


def respond(people: People, who: Ints, pull: Floats, kind: str, rng: np.random.Generator) -> Bools | Ints:
    """(answers, labels) ticks or ratings. Spammers feel their habit instead of `pull`, which is overwritten."""
    spam = people.role[who] == SPAMMER
    pull[spam] = people.habit[who[spam]]
    luck = 1 - np.sqrt(np.sqrt(rng.random(pull.shape, np.float32)))
    wait = luck * people.reluctance.take(who, axis=0) / pull
    if kind == "single":
        return np.asarray(wait.argmin(1)[:, None] == np.arange(pull.shape[1]))
    return np.asarray(wait < 1 if kind == "multi" else sum((wait < end).astype(np.int8) for end in DEADLINES))


def felt(lines: Lines, item: Ints, people: People, who: Ints) -> Floats:
    """(answers, labels) the pull of each item on the person who reads it."""
    pull = lines.pull.take(item, axis=0)
    dissenting = people.role[who] == DISSENTER
    pull[dissenting] = lines.dissent[item[dissenting]]
    return pull


def obvious(keys: Bools, kind: str) -> Floats:
    """(controls, labels) pulls that nearly every attentive person follows."""
    return np.where(keys, 1 if kind == "single" else 8, CONTROL_SLIP / keys.shape[1]).astype(np.float32)


def large_crowd(lines: Lines, people: People, kind: str) -> Floats:
    """(items, labels) the mean answer of endless attentive people, as many of whom dissent as among `people`."""

    def mean(pull: Floats) -> Floats:
        if kind == "single":
            return np.asarray(pull / pull.sum(1, keepdims=True))
        return -np.asarray(sum(np.expm1(-end * pull) for end in ((1,) if kind == "multi" else DEADLINES)))

    dissenting = float((people.role == DISSENTER).sum() / max((people.role != SPAMMER).sum(), 1))
    return (1 - dissenting) * mean(lines.pull) + dissenting * mean(lines.dissent)
