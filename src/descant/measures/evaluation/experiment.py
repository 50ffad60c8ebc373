"""The experiment of Duan et al.: every model sees one small group of answers at a time."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from descant import models
from descant.core.arrays import Floats, Ints
from descant.core.errors import warn
from descant.core.progress import track
from descant.core.shard import Shard
from descant.engine import InMemory, add
from descant.measures.bootstrap import with_ends
from descant.measures.evaluation.accuracy import ScoreSums, resample_items, resampled, score_sums
from descant.measures.evaluation.golds import Gold, as_gold
from descant.measures.evaluation.shrinkage import overall_mean, shrinkage
from descant.measures.evaluation.splits import groups
from descant.models.contract import Estimate, Options


class Trial(NamedTuple):
    """One model at one size."""

    model: str
    size: int
    answers: float  # the mean that a scored item really showed
    groups: int
    sums: ScoreSums
    scores: Floats  # (1 + resamples, metrics)


@dataclass(frozen=True, eq=False)
class Experiment:
    shard: Shard
    scored: Ints
    available: Ints  # (items,) how many of its answers an item may show
    gold: Gold | None  # None scores against the answers that a group leaves out
    options: Options
    seed: int

    def run(self, names: list[str], sizes: list[int], count: int) -> list[Trial]:
        resamples = resample_items(self.shard, self.scored, self.seed)
        is_scored = np.isin(self.shard.item, self.scored)
        sums: dict[tuple[str, int], ScoreSums] = {}
        done, unsettled = dict.fromkeys(sizes, 0), set()
        rounds = ((size, seen) for size in sizes for seen in groups(self.shard, self.available, size, count, self.seed))
        for size, seen in track(rounds, "Evaluating", len(sizes) * count):
            group, gold = self.shard.keep(seen), self.gold or as_gold(self.shard.keep(is_scored & ~seen))
            majority = gold.majority(self.shard.task)
            done[size] += 1
            for name in names:
                estimate, settled = self.estimate(name, group)
                if not settled:
                    unsettled.add(name)
                new = score_sums(estimate, gold, majority, resamples)
                sums[name, size] = add(sums[name, size], new) if (name, size) in sums else new
        if unsettled:
            warn(f"Some fits of {', '.join(sorted(unsettled))} stopped at the cap on iterations before they settled.")
        shown = {size: float(np.minimum(self.available[self.scored], size).mean()) for size in sizes}
        return [
            Trial(name, size, shown[size], done[size], sums[name, size], resampled(sums[name, size], resamples))
            for name in names
            for size in sizes
        ]

    def estimate(self, model: str, group: Shard) -> tuple[Estimate, bool]:
        """A model's estimate from one group of answers, and whether its fit settled."""
        if model == "shrinkage":
            return shrinkage(group), True
        options = replace(self.options, cut=None) if model == "vote" else self.options
        fit = models.fit(model, InMemory(group.split()), group.task, options)
        estimate = Estimate.gather(fit.estimates)
        if (unrated := np.isnan(estimate.shares)).any():  # every model is scored on the same ratings
            estimate = estimate._replace(shares=np.where(unrated, overall_mean(group), estimate.shares))
        return estimate, fit.convergence.converged or bool(options.iterations)


def score_table(trials: list[Trial], metrics: tuple[str, ...], baseline: str) -> pl.DataFrame:
    """Each score, and its difference from the baseline's on the same groups and the same resamples."""
    plain = {trial.size: trial.scores for trial in trials if trial.model == baseline}
    names = ("score", "low", "high", "gain", "gain_low", "gain_high")

    def rows(trial: Trial) -> pl.DataFrame:
        figures = (*with_ends(trial.scores), *with_ends(trial.scores - plain[trial.size]))
        keys = {"model": trial.model, "size": trial.size, "answers": trial.answers, "metric": metrics}
        return pl.DataFrame(keys | dict(zip(names, figures, strict=True)))

    return pl.concat(map(rows, trials)).fill_nan(None)
