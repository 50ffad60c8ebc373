"""Dawid and Skene (1979): each item has one class, and each annotator a confusion matrix. Fitted by plain EM.

    posterior[item, class]   is proportional to  prior[class] * product over answers of confusion[annotator, class, given]
    confusion[annotator, class, given]   is proportional to the sum of posterior[item, class] over such answers

It starts from the shares of votes. A class is a row of `task.sets`.
"""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from descant.answers import Shard, Task
from descant.engine import Parts
from descant.models.contract import Estimate, Fit, Options
from descant.models.iteration import iterate


def _posterior(log, prior, shard):
    k = len(shard.task.sets)
    m = csr_array((np.ones(shard.n_answers, np.float32), shard.annotator * k + shard.choice, shard.starts), (shard.n_items, len(log)))
    s = m @ log + prior
    s = np.exp(s - s.max(1, keepdims=True))
    return m, s / s.sum(1, keepdims=True)


def _counts(log, prior, shard):
    m, p = _posterior(log, prior, shard)
    return (m.T @ p).astype(float), p[shard.counts > 0].sum(0, dtype=float)


def _estimate(log, prior, shard):
    p = _posterior(log, prior, shard)[1]
    top = p >= p.max(1, keepdims=True) - 1e-5
    return Estimate(p @ shard.task.sets.astype(np.float32), shard.task.sets[top.argmax(1)], top.sum(1) > 1)


def fit(shards: Parts[Shard], task: Task, options: Options) -> Fit:
    k = len(task.sets)

    def step(state):
        counts, sizes = shards.total(partial(_counts, *state))
        counts = counts.reshape(-1, k, k) + 1e-10
        log = np.log(counts / counts.sum(1, keepdims=True)).reshape(-1, k).astype(np.float32)
        prior = np.log((sizes + 1e-10) / (sizes + 1e-10).sum()).astype(np.float32)
        return (log, prior), float(np.abs(np.exp(log) - np.exp(state[0])).mean())

    start = np.tile(np.eye(k, dtype=np.float32), (task.n_annotators, 1)), np.zeros(k, np.float32)
    state, convergence = iterate(step, start, tolerance=1e-4, cap=100, exactly=options.iterations)
    return Fit(shards.map(partial(_estimate, *state)), convergence)
