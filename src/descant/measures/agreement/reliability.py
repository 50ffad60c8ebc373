"""How well the aggregated labels repeat: alpha between the labels that two halves of the answers give."""

from dataclasses import replace

import numpy as np
import polars as pl

from descant import models
from descant.answers import Floats, Shard
from descant.engine import InMemory
from descant.measures.agreement.pairs import Pairs
from descant.measures.tallies import ratio
from descant.models.contract import Estimate, Options
from descant.progress import track

# Small studies are split several times, since one split of few answers says little.
MOST_SPLITS = 3
ANSWERS_TO_SPLIT = 30_000


def spearman_brown(reliability: Floats, times: float) -> Floats:
    """The reliability of `times` as many answers. The formula says nothing of a negative one, which stays as it is."""
    return np.where(reliability > 0, ratio(times * reliability, 1 + (times - 1) * reliability), reliability)


def split_halves(pairs: Pairs, model: str, options: Options) -> pl.DataFrame:
    """A row for the chosen labels and one for the shares; for ratings, one for the values."""
    shard, rated = pairs.shard, pairs.shard.values is not None
    names = ["values"] if rated else ["labels", "shares"]
    figures = np.full((len(names), 3), np.nan)
    if not np.isnan(pairs.alpha):
        splits = range(int(np.clip(ANSWERS_TO_SPLIT // shard.n_answers, 1, MOST_SPLITS)))
        figures = np.mean([_compare(pairs, model, options, seed) for seed in track(splits, "Splitting")], axis=0)
    halves = dict(zip(("halves", "halves_low", "halves_high"), figures.T, strict=True))
    times = shard.n_answers / max((shard.counts // 2).sum(), 1)
    whole = dict(zip(("reliability", "low", "high"), spearman_brown(figures.T, times), strict=True))
    return pl.DataFrame({"of": names} | halves | whole).fill_nan(None)


def _compare(pairs: Pairs, model: str, options: Options, seed: int) -> list[tuple[float, float, float]]:
    shard, random = pairs.shard, np.random.default_rng(seed)
    place = np.argsort(shard.item + random.random(shard.n_answers)) - shard.starts[shard.item]
    # An odd answer sits out, since unequal halves would differ by their size alone.
    half = place // (shard.counts // 2)[shard.item]
    fits = [models.fit(model, InMemory(shard.keep(half == n).split()), shard.task, options) for n in range(2)]
    one, other = (Estimate.gather(fit.estimates) for fit in fits)

    # Each half's estimate becomes one answer to the item.
    item = np.repeat(np.flatnonzero(shard.counts), 2)
    rows = item + np.tile([0, shard.n_items], len(item) // 2)
    nobody = np.zeros_like(item)
    halves = Shard(shard.task, item, nobody, nobody, shard.document, shard.speaker, shard.position)
    compared = [Pairs(replace(halves, values=np.vstack([one.shares, other.shares])[rows]), "interval")]
    if shard.values is None:
        chosen = np.vstack([one.chosen, other.chosen])[rows]
        packed = np.ascontiguousarray(np.packbits(chosen, axis=1))
        _, example, choice = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
        sets = chosen[example]
        points = None if pairs.points is None else pairs.points[(sets @ shard.task.sets.T).argmax(axis=1)]
        compared.insert(
            0, Pairs(replace(halves, task=replace(shard.task, sets=sets), choice=choice), pairs.distance, points)
        )
    return [(each.alpha, *each.interval) for each in compared]
