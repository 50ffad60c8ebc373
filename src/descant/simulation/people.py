"""Simulated annotators: who they are, and how long each label takes to come to their minds."""

from typing import NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints
from descant.simulation.lines import ItemRates, numbered

ROLES = ("honest", "dissenter", "spammer")
HONEST, DISSENTER, SPAMMER = range(3)


class Annotators(NamedTuple):
    role: Ints
    reluctance: Floats  # (annotators, labels)
    habit: Floats  # (annotators, labels): a spammer's rates, whatever the item
    pace: Floats  # typical seconds for an answer

    def table(self) -> pl.DataFrame:
        return pl.DataFrame({"annotator": numbered("w", len(self.role)), "kind": pl.Series(ROLES).gather(self.role)})


def recruit(
    count: int, n_labels: int, common: int, dissenters: float, spammers: float, rng: np.random.Generator
) -> Annotators:
    edges = np.round(np.array([dissenters, dissenters + spammers]) * count)
    role = np.array([DISSENTER, SPAMMER, HONEST])[np.searchsorted(edges, rng.permutation(count), side="right")]
    reluctance = rng.gamma(common, size=(count, 1)) + rng.gamma(5 - common, size=(count, n_labels))
    # Half of the spammers answer at random, and half always give one answer.
    favourite = np.where(rng.integers(n_labels, size=(count, 1)) == np.arange(n_labels), 1e6, 1e-6)
    habit = np.where((np.cumsum(role == SPAMMER) % 2 == 0)[:, None], favourite, 1.5 / n_labels)
    pace = rng.lognormal(np.log(np.where(role == SPAMMER, 2.5, 8)), 0.3)
    return Annotators(role, reluctance.astype(np.float32), habit.astype(np.float32), pace)


def assign(n_items: int, answers_per_item: int, n_annotators: int, rng: np.random.Generator) -> Ints:
    """(items, answers per item) different people for each item: random gaps round a circle, from a random start."""
    gaps = np.sort(rng.integers(n_annotators - answers_per_item + 1, size=(n_items, answers_per_item)), axis=1)
    return (gaps + np.arange(answers_per_item) + rng.integers(n_annotators, size=(n_items, 1))) % n_annotators


def waits(lines: ItemRates, item: Ints, people: Annotators, who: Ints, rng: np.random.Generator) -> Floats:
    """(answers, labels) how long each label takes to come to mind. Spammers feel their habit instead of the item."""
    rate = lines.rate.take(item, axis=0)
    dissenting, spamming = people.role[who] == DISSENTER, people.role[who] == SPAMMER
    rate[dissenting], rate[spamming] = lines.dissent[item[dissenting]], people.habit[who[spamming]]
    luck = 1 - np.sqrt(np.sqrt(rng.random(rate.shape, np.float32)))
    return np.asarray(luck * people.reluctance.take(who, axis=0) / rate)


def dissenting_share(people: Annotators) -> float:
    """Among those who read."""
    return float((people.role == DISSENTER).sum() / max((people.role != SPAMMER).sum(), 1))


def schedule(
    n_items: int, answers_per_item: int, n_controls: int, n_annotators: int, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Each answer's question and annotator. A person reads in story order, and meets controls at random places."""
    item = np.repeat(np.arange(n_items), answers_per_item)
    control = n_items + np.tile(np.arange(n_controls), n_annotators)
    everyone = np.repeat(np.arange(n_annotators), n_controls)
    who = np.concatenate([assign(n_items, answers_per_item, n_annotators, rng).ravel(), everyone])
    order = np.argsort(who * n_items + np.concatenate([item, rng.uniform(0, n_items - 1, len(control))]), kind="stable")
    return np.concatenate([item, control])[order], who[order]


def turns(names: pl.Series, people: Annotators, item: Ints, who: Ints, rng: np.random.Generator) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "item": names.gather(item),
            "annotator": numbered("w", len(people.role)).gather(who),
            "seconds": (people.pace[who] * rng.lognormal(0, 0.4, len(who))).round(1),
            "order": np.arange(1, len(who) + 1) - np.searchsorted(who, np.arange(len(people.role)))[who],
        }
    )
