"""Scores machines' answers against the crowd's, beside one person's."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats
from descant.core.dataset import Question
from descant.core.errors import TooFewAnswers
from descant.core.shard import Shard
from descant.engine import add
from descant.io.machines import Machines
from descant.io.result import Result, account_lines
from descant.measures.bootstrap import FEWEST_UNITS, with_ends
from descant.measures.evaluation.accuracy import ScoreSums, resample_items, resampled, score_sums
from descant.measures.evaluation.figures import HEADINGS
from descant.measures.evaluation.golds import as_gold
from descant.measures.evaluation.shrinkage import overall_mean
from descant.measures.evaluation.splits import groups
from descant.measures.tallies import column_means, item_sums, ratio
from descant.models.contract import Estimate
from descant.models.plain import plain_estimate

Z95 = 1.959963984540054
# So many of an item's answers take their turn as the one person, or fewer where there are many answers in all.
MOST_TURNS, ANSWERS_TO_SCORE = 10, 2_000_000
BIASES_IN_SUMMARY = 3


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Result):
    """Every table starts with `machine`. See docs/comparing-machines.md."""

    # machine, items, metric, score, low, high, person, gain, gain_low, gain_high. Intervals are 95%.
    scores: pl.DataFrame
    # machine, answers, low, high: how many people's plain mean is as near an endless crowd's. Null is beyond measure.
    worth: pl.DataFrame
    # machine, label, people, machine_mean, bias, low, high
    bias: pl.DataFrame
    answers: Question
    inputs: dict[str, str]

    shown = ("scores", "worth", "bias")

    def summary(self) -> str:
        lines = [*account_lines(self.answers.account), "Each machine and one person, scored against the other people:"]
        for machine in self.worth["machine"]:
            lines.append("\n  ".join(self._lines(machine)))
        return "\n".join(lines)

    def _lines(self, machine: str) -> Iterator[str]:
        shown = pl.col("metric").is_in([self.answers.task.kind.metrics[0], "macro-f1"])
        scores = self.scores.filter(shown, machine=machine)
        said = (
            f"{HEADINGS[metric]} {score:.3f} (a person {person:.3f})"
            for metric, score, person in scores["metric", "score", "person"].drop_nulls().rows()
        )
        yield f"{machine}, on {scores['items'][0]:,} items: {', '.join(said)}."
        answers, low, high = self.worth.filter(machine=machine)["answers", "low", "high"].row(0)
        ends = "" if low is None else f" (95% interval {low:.1f} to {'no limit' if high is None else f'{high:.1f}'})"
        yield (
            "Its error is too small for these answers to measure."
            if answers is None
            else f"As it stands, it is worth {answers:.1f} people's answers{ends}."
        )
        clear = self.bias.filter(pl.col("low") * pl.col("high") > 0, machine=machine)
        if biases := clear.sort(-pl.col("bias").abs()).head(BIASES_IN_SUMMARY)["label", "bias"].rows():
            yield f"Furthest from people's mean: {', '.join(f'{label} {bias:+.2f}' for label, bias in biases)}."

    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name).to_dicts() for name in self.shown} | {"inputs": self.inputs}

    def files(self) -> dict[str, pl.DataFrame]:
        return {f"machine_{name}.csv": getattr(self, name) for name in self.shown}


def score_machines(question: Question, machines: Machines, seed: int = 0) -> Scores:
    """Each machine is scored on the items that it and two people answered."""
    shard, tables = question.shard, []
    for name, values, unknown in zip(machines.names, machines.values, machines.unknown, strict=True):
        values, unknown = values[: shard.n_items], unknown[: shard.n_items]
        scored = (~np.isnan(values).all(axis=1) | unknown) & (shard.counts > 1)
        if scored.any():
            own = *against_others(shard.keep(scored[shard.item]), values, unknown, seed), label_bias(question, values)
            tables.append([table.select(pl.lit(name).alias("machine"), pl.all()).fill_nan(None) for table in own])
    if not tables:
        raise TooFewAnswers("No item has both a machine's answer and two people's, so there is nothing to compare.")
    scores, worth, bias = map(pl.concat, zip(*tables, strict=True))
    return Scores(scores, worth, bias, question, question.account.files | machines.files)


def against_others(shard: Shard, values: Floats, unknown: Bools, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One answer to each item is set aside as the person's. It and the machine's are scored against the rest."""
    task, scored, fallback = shard.task, np.flatnonzero(shard.counts), overall_mean(shard)
    resamples = resample_items(shard, scored, seed)
    shares = np.where(unknown[:, None], 0, np.where(np.isnan(values), fallback, values))
    chosen, tied = task.kind.plain_labels(np.nan_to_num(values), task)
    machine = Estimate(shares, chosen & ~unknown[:, None], tied)

    def turn(seen: Bools) -> tuple[ScoreSums, ScoreSums]:
        gold, person = as_gold(shard.keep(~seen)), plain_estimate(shard.keep(seen))
        person = person._replace(shares=np.where(np.isnan(person.shares), fallback, person.shares))
        majority = gold.majority(task)
        return score_sums(machine, gold, majority, resamples), score_sums(person, gold, majority, resamples)

    turns = int(np.clip(ANSWERS_TO_SCORE // shard.n_answers, 1, min(MOST_TURNS, np.median(shard.counts[scored]))))
    sums = reduce(add, map(turn, groups(shard, shard.counts, 1, turns, seed)))
    ours, theirs = (resampled(each, resamples) for each in sums)
    names = ("score", "low", "high", "person", "gain", "gain_low", "gain_high")
    figures = dict(zip(names, (*with_ends(ours), theirs[0], *with_ends(ours - theirs)), strict=True))
    # Half of the squared error between two people is each one's own noise. The machine's error is the rest.
    noise = theirs[:, -1] ** 2 / 2
    worth = np.array(with_ends(np.nan_to_num(ratio(noise, ours[:, -1] ** 2 - noise), nan=np.inf)))
    row = pl.DataFrame([np.where(np.isfinite(worth), worth, np.nan).tolist()], ["answers", "low", "high"], orient="row")
    return pl.DataFrame({"items": len(scored), "metric": task.kind.metrics} | figures), row


def label_bias(question: Question, values: Floats) -> pl.DataFrame:
    """How far the machine's mean for each label lies above people's, on the items that both answered."""
    people = ratio(*item_sums(question.shard))
    gaps = values - people
    theirs, ours = (column_means(np.where(np.isnan(gaps), np.nan, each)) for each in (people, values))
    bias, items = ours - theirs, np.isfinite(gaps).sum(axis=0)
    error = np.sqrt(ratio(column_means((gaps - bias) ** 2), items - 1.0))
    reach = np.where(items >= FEWEST_UNITS, Z95 * error, np.nan)
    figures = {"people": theirs, "machine_mean": ours, "bias": bias, "low": bias - reach, "high": bias + reach}
    return pl.DataFrame({"label": question.labels} | figures)
