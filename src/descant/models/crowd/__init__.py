"""What would a large crowd say? Estimates the share of people who would give each item each label.

    answer = overall mean + annotator's bias + annotator's slope * item's effect + noise

Items' effects and the noise each have a full covariance across labels, and an effect's prior mean comes from the
item's context. Everything is estimated from moments, in a fixed number of sweeps.
"""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.models.contract import Fitted, Table
from descant.models.crowd.annotators import fit_annotators
from descant.models.crowd.blocks import TINY, Marginals
from descant.models.crowd.components import Axes, find_axes, variance_components
from descant.models.crowd.context import explained_sums, fit_context
from descant.models.crowd.deconvolution import fit_nonlinearity
from descant.models.crowd.evidence import Evidence, gather_evidence
from descant.models.crowd.labels import Posterior, decide
from descant.models.crowd.shares import ShareModel


def no_prior(shard: Shard) -> Floats:
    return np.zeros((1, shard.n_items), np.float32)


def has_text(shard: Shard) -> bool:
    return shard.text is not None


def fit(
    everyone: Parts[Shard],
    task: Task,
    *,
    text_model: str | None = None,
    cut: float | None = None,
    passed: Bools | None = None,
) -> Fitted:
    tables: dict[str, Callable[[], Table]] = {}
    # These shards hold only the answers of informative people.
    shards, marginals, annotators = fit_annotators(everyone, task, passed)
    columns, informative = (annotators.columns, annotators.informative) if annotators else ({}, None)
    if annotators:
        tables["bias"] = partial(annotators.biases.table, marginals)

    evidence = shards.map(partial(gather_evidence, marginals, annotators))
    covariances = variance_components(*evidence.total(attrgetter("sums")))
    axes, texts = find_axes(covariances), {}
    if shards.total(has_text):
        from descant.models.crowd.text import predict  # scipy is slow to import

        texts = predict(shards, axes, evidence, text_model)
    if task.n_documents or texts:
        context = fit_context(shards, task, axes, evidence, texts)
        priors = shards.map(context.prior, evidence, *texts.values())
        explained, weight = shards.total(explained_sums, evidence, priors)
        axes, tables["context"] = find_axes(covariances.without(explained / (weight + TINY))), context.table
    else:
        priors = shards.map(no_prior)

    nonlinearity = fit_nonlinearity(shards, marginals) if marginals.kind.binomial else None
    model = ShareModel(marginals, annotators, axes, nonlinearity, float(covariances.pairs.mean()))
    shares = shards.map(partial(model.shares, model.fit_corrections(shards, priors)), priors)
    posteriors = evidence.map(partial(posterior, marginals, axes), shares)
    decisions = decide(everyone, posteriors, task, informative, cut)
    tables["shrinkage"] = partial(shrinkage_table, marginals, axes, decisions.cuts)
    return Fitted(decisions.estimates, annotators=columns, tables=tables, informative=informative)


def posterior(marginals: Marginals, axes: Axes, evidence: Evidence, shares: Floats) -> Posterior:
    variance = axes.posterior_variance(evidence.precision)
    return Posterior(shares, variance, evidence.precision, axes.label_prior_precision, marginals.low, marginals.span)


def shrinkage_table(marginals: Marginals, axes: Axes, cuts: Floats) -> Table:
    mean, prior_answers = (marginals.low + marginals.span * marginals.mean)[:, 0], axes.label_prior_precision[:, 0]
    return {"label": np.arange(len(cuts)), "mean": mean, "prior_answers": prior_answers, "cut": cuts}
