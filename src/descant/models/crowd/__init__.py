"""What would a large crowd say? Each item's shares, shrunk towards the overall mean."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from descant.answers import Floats, Shard, Task
from descant.engine import Parts
from descant.models.contract import Estimate, Fit, Options


def totals(shard: Shard) -> tuple[Floats, Floats]:
    values, n = shard.vectors(), shard.n_answers
    by_item = csr_array((np.ones(n, np.float32), np.arange(n), shard.starts), (shard.n_items, n))
    return by_item @ np.nan_to_num(values), by_item @ (~np.isnan(values)).astype(np.float32)


def moments(shard: Shard) -> Floats:
    total, count = totals(shard)
    squares = np.nansum(shard.vectors() ** 2, 0)
    return np.array([count.sum(0), total.sum(0), squares, (count * (count - 1)).sum(0), (total**2).sum(0)], float)


def estimate(mean: Floats, between: Floats, noise: Floats, shard: Shard) -> Estimate:
    total, count = totals(shard)
    variance = 1 / (1 / between + count / noise)
    shares = variance * (mean / between + total / noise)
    bottom, top = shard.task.scale
    cut = shares.max(1, keepdims=True) if shard.task.kind == "single" else bottom + 0.35 * (top - bottom)
    chosen = shares >= cut
    tied = np.zeros(len(shares), bool)
    if shard.task.kind == "single":
        tied = chosen.sum(1) > 1
        chosen = np.eye(len(mean), dtype=bool)[np.where(chosen, shard.task.rank, len(mean)).argmin(1)]
    spread = np.sqrt(variance)
    doubt = 1 / (1 + np.exp(np.minimum(1.7 * np.abs(shares - cut) / spread, 50)))
    low, high = (np.clip(shares + z * spread, bottom, top) for z in (-1.645, 1.645))
    confidence = (1 - doubt).prod(1)
    return Estimate(shares, chosen, tied, confidence, low, high, (doubt * variance).sum(1), confidence > 0.9)


def fit(shards: Parts[Shard], task: Task, options: Options) -> Fit:
    count, total, squares, pairs, products = shards.total(moments)
    mean = total / np.maximum(count, 1)
    spread = np.maximum(squares / np.maximum(count, 1) - mean**2, 1e-6)
    between = np.clip((products - squares) / np.maximum(pairs, 1) - mean**2, 0.1 * spread, 0.99 * spread)
    if task.kind == "single":
        between = spread * between.sum() / spread.sum()
    return Fit(shards.map(partial(estimate, mean, between, spread - between)))
