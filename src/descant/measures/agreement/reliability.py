"""How well the aggregated labels repeat: alpha between the results that two halves of the answers give."""

from dataclasses import replace

import numpy as np
import polars as pl

from descant import models
from descant.core.arrays import Floats, Ints
from descant.core.progress import track
from descant.core.shard import Shard
from descant.engine import InMemory
from descant.kinds import RATINGS
from descant.measures.agreement.pairs import ChoicePairs, Pairs, RatingPairs
from descant.measures.agreement.sets import as_bits
from descant.measures.tallies import ratio, shuffled_places
from descant.models.contract import Estimate, Options

# Small studies are split several times, since one split of few answers says little.
MOST_SPLITS = 3
ANSWERS_TO_SPLIT = 30_000


def spearman_brown(reliability: Floats, times: float) -> Floats:
    """The reliability of `times` as many answers. The formula says nothing of a negative one, which stays as it is."""
    return np.where(reliability > 0, ratio(times * reliability, 1 + (times - 1) * reliability), reliability)


def project(reliability: Floats, times: float, output: str) -> Floats:
    """The reliability of an output from `times` as many answers.

    Labels are shares cut at a threshold, and gain more slowly. Sheppard's formula gives the correlation behind their
    agreement, and that is what is stepped up.
    """
    if output not in ("labels", "sets"):
        return spearman_brown(reliability, times)
    correlation = spearman_brown(np.sin(reliability * np.pi / 2), times)
    return np.asarray(np.arcsin(np.minimum(correlation, 1)) * 2 / np.pi)


def usual_count(counts: Ints) -> float:
    """The harmonic mean of answers to an answered item, since an item's error goes as one over its answers."""
    return 1 / float(np.mean(1 / counts[counts > 0])) if counts.any() else 1.0


def split_halves(pairs: Pairs, counts: Ints, model: str, options: Options) -> pl.DataFrame:
    """`counts` are the answers to every item, also those too few to split, and the projection is to those."""
    shard, outputs = pairs.shard, pairs.shard.task.kind.repeated
    figures = np.full((len(outputs), 3), np.nan)
    if not np.isnan(pairs.alpha):
        seeds = range(int(np.clip(ANSWERS_TO_SPLIT // shard.n_answers, 1, MOST_SPLITS)))
        splits = (_fit_halves(shard, model, options, seed) for seed in track(seeds, "Fitting halves"))
        figures = np.mean([[_compare(pairs, *split, output) for output in outputs] for split in splits], axis=0)
    times = usual_count(counts) / usual_count(shard.counts // 2)
    halves = dict(zip(("halves", "halves_low", "halves_high"), figures.T, strict=True))
    projected = np.array([project(row, times, output) for row, output in zip(figures, outputs, strict=True)])
    whole = dict(zip(("reliability", "low", "high"), projected.T, strict=True))
    return pl.DataFrame({"of": outputs} | halves | whole).fill_nan(None)


def _fit_halves(shard: Shard, model: str, options: Options, seed: int) -> tuple[Shard, Estimate]:
    """Each item with two answers, which are its halves' estimates."""
    place = shuffled_places(shard, np.random.default_rng(seed))
    # An odd answer sits out, since unequal halves would differ by their size alone.
    half = place // (shard.counts // 2)[shard.item]
    fits = [models.fit(model, InMemory(shard.keep(half == n).split()), shard.task, options) for n in range(2)]
    both = Estimate.gather(InMemory([part for fit in fits for part in fit.estimates]))
    item = np.repeat(np.flatnonzero(shard.counts), 2)
    rows, nobody = item + np.tile([0, shard.n_items], len(item) // 2), np.zeros_like(item)
    halves = Shard(shard.task, item, nobody, nobody, shard.document, shard.speaker, shard.position)
    return halves, Estimate(both.shares[rows], both.chosen[rows], both.tied[rows])


def _compare(pairs: Pairs, halves: Shard, estimate: Estimate, output: str) -> tuple[float, float, float]:
    task, chosen = halves.task, estimate.chosen
    if output == "sets":
        words = as_bits(chosen)
        _, example, choice = np.unique(words.view(f"V{words[0].nbytes}")[:, 0], return_index=True, return_inverse=True)
        compared: Pairs = ChoicePairs(
            replace(halves, task=replace(task, sets=chosen[example]), choice=choice), pairs.distance
        )
    elif (
        output == "labels" and "sets" not in task.kind.repeated and (chosen.sum(axis=1) == 1).all()
    ):  # the label is the answer
        compared = replace(pairs, shard=replace(halves, choice=task.sets.argmax(axis=0)[chosen.argmax(axis=1)]))
    else:
        values = chosen.astype(np.float32) if output == "labels" else estimate.shares
        compared = RatingPairs(replace(halves, task=replace(task, kind=RATINGS), values=values), "interval")
    return compared.alpha, *compared.interval
