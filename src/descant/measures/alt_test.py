"""The alternative annotator test of Calderon, Reichart and Dror (ACL 2025): may a machine replace these people?

Each person in turn is left out. They and the machine are scored against the item's other answers, and a one-sided
t-test asks whether the person wins less than `epsilon` more often than the machine does.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.special import stdtr

from descant.core.arrays import Bools, Floats, changes
from descant.core.dataset import Question
from descant.core.errors import InputError, TooFewAnswers
from descant.core.shard import Shard
from descant.io.machines import Machines
from descant.io.result import Result, account_lines
from descant.measures.agreement.disagreement import between_sets
from descant.measures.agreement.sets import jaccard
from descant.measures.discoveries import benjamini_yekutieli
from descant.measures.tallies import add_up, item_sums, ratio

USUAL_EPSILON = 0.1
FEWEST_ITEMS = 30
FEWEST_PEOPLE = 3
FALSE_DISCOVERY_RATE = 0.05
PASSING_RATE = 0.5
# Scores that differ by less than this part of themselves are tied.
TIE = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class AltTest(Result):
    """`table` has a row for each machine, and `people` one for each machine and person."""

    table: pl.DataFrame
    people: pl.DataFrame
    epsilon: float
    answers: Question
    inputs: dict[str, str]

    figures = ("epsilon",)
    shown = ("table", "people")

    def summary(self) -> str:
        lines = [
            *account_lines(self.answers.account),
            f"May a machine replace these annotators? (epsilon {self.epsilon:g})",
        ]
        for machine, rate, advantage, passes in self.table.iter_rows():
            if not (people := len(self.people.filter(machine=machine))):
                lines.append(f"{machine}: not tested, since it shares {FEWEST_ITEMS} items with nobody.")
                continue
            few = f" The test is meant for {FEWEST_PEOPLE} people or more." * (people < FEWEST_PEOPLE)
            lines.append(
                f"{machine}: {'passes' if passes else 'fails'}. It could replace {round(rate * people):,} of "
                f"{people:,} people (winning rate {rate:.2f}), and is as good as a person on {advantage:.0%} of "
                f"items.{few}"
            )
        return "\n".join(lines)

    def facts(self) -> dict[str, Any]:
        return {"epsilon": self.epsilon, "machines": self.table.to_dicts(), "inputs": self.inputs}

    def files(self) -> dict[str, pl.DataFrame]:
        return {"alt_test.csv": self.table, "alt_test_by_annotator.csv": self.people}


def run_alt_test(question: Question, machines: Machines, epsilon: float) -> AltTest:
    people = compare_with_each_person(question, machines, epsilon)
    if people.is_empty():
        raise TooFewAnswers(
            f"The alt-test needs people with {FEWEST_ITEMS} items that a machine and another person also answered, and "
            "nobody has so many. `score` compares machines with the crowd as a whole."
        )
    rates = people.group_by("machine").agg(winning_rate=pl.mean("replaceable"), advantage=pl.mean("advantage"))
    # A machine that could be compared with nobody has an empty row.
    table = pl.DataFrame({"machine": machines.names}).join(rates, "machine", "left", maintain_order="left")
    table = table.with_columns(passes=pl.col("winning_rate") >= PASSING_RATE)
    return AltTest(table, question.codebook.typed(people), epsilon, question, question.account.files | machines.files)


def choice_losses(shard: Shard, values: Floats, unknown: Bools) -> tuple[Floats, Floats]:
    """(answers,) how far the person, and the machine, are from the item's other answers: by Jaccard's distance.

    For a single choice that is the share who chose otherwise. A label that the question lacks matches nobody's.
    """
    sets, item = shard.task.sets, shard.item
    chosen = shard.task.kind.plain_labels(np.nan_to_num(values), shard.task)[0][item]
    theirs = sets[shard.choice]
    apart = 1 - jaccard(chosen.sum(axis=1), theirs.sum(axis=1), (chosen & theirs).sum(axis=1))
    machine = (add_up(item, apart)[item] - apart) / (shard.counts[item] - 1)
    gap = np.isnan(values[item]).all(axis=1)
    machine = np.where(unknown[item], 1, np.where(gap, np.nan, machine))
    return between_sets(item, shard.choice, sets, jaccard).observed, machine


def rating_losses(shard: Shard, values: Floats, unknown: Bools) -> tuple[Floats, Floats]:
    """(answers,) the mean squared distance from the others' ratings, over the labels that both rated.

    The others' own spread adds the same to both, so it is left out.
    """
    own, predicted = shard.vectors().astype(float), values[shard.item].astype(float)
    totals, counts = (sums[shard.item] for sums in item_sums(shard))
    others = ratio(totals - own, counts - 1)
    weight = np.where(np.isnan(others + predicted), 0, counts - 1)
    person, machine = (np.nansum(weight * (each - others) ** 2, axis=1) for each in (own, predicted))
    return ratio(person, weight.sum(axis=1)), ratio(machine, weight.sum(axis=1))


# By the prefix of a kind's estimates.
LOSSES = {"p": choice_losses, "value": rating_losses}


def compared_answers(shard: Shard) -> Shard:
    """Each person's first answer to an item, on the items that two people answered."""
    shard = shard.keep(changes(shard.item, shard.annotator))
    return shard.keep(shard.counts[shard.item] > 1)


def compare_with_each_person(question: Question, machines: Machines, epsilon: float) -> pl.DataFrame:
    """A row for each machine and each person with whom it shares enough items."""
    if question.task.anonymous:
        raise InputError("The answers have no annotator ids, and the alt-test compares a machine with each person.")
    shard, tables = compared_answers(question.shard), []
    for name, values, unknown in zip(machines.names, machines.values, machines.unknown, strict=True):
        person, machine = LOSSES[shard.task.kind.prefix](shard, values[: shard.n_items], unknown)
        tie, scored = TIE * (1 + person), ~np.isnan(machine)
        wins = {"person": person <= machine + tie, "machine": machine <= person + tie}
        lead = pl.col("person").cast(pl.Float64) - pl.col("machine").cast(pl.Float64)
        table = (
            pl.DataFrame({"annotator": shard.annotator} | wins)
            .filter(scored)
            .group_by("annotator")
            .agg(items=pl.len(), advantage=pl.mean("machine"), lead=lead.mean(), spread=lead.std())
            .filter(pl.col("items") >= FEWEST_ITEMS)
            .sort("annotator")
        )
        t = table.select((pl.col("lead") - epsilon) / pl.col("spread") * pl.col("items").sqrt()).to_series()
        p = stdtr(table["items"].to_numpy() - 1.0, t.fill_nan(np.inf).to_numpy())
        table = table.with_columns(
            annotator=question.codebook.annotators.gather(table["annotator"]), machine=pl.lit(name)
        )
        table = table.select("machine", "annotator", "items", "advantage")
        tables.append(table.with_columns(p=p, replaceable=benjamini_yekutieli(p, FALSE_DISCOVERY_RATE)))
    return pl.concat(tables)
