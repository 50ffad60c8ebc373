"""What would a large crowd say? Estimates the share of people who would give each item each label.

    answer = overall mean + annotator's bias + annotator's slope * item's effect + noise

Items' effects and the noise each have a full covariance across labels, and an effect's prior mean comes from the
item's context. Everything is estimated from moments, in a fixed number of sweeps.
"""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

import numpy as np

from descant.core.arrays import Floats
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.models.contract import Fit, Options, Table
from descant.models.crowd.annotators import Annotators
from descant.models.crowd.blocks import TINY, Survey
from descant.models.crowd.components import Axes, Covariances
from descant.models.crowd.context import Context, explained_sums
from descant.models.crowd.evidence import Evidence, gather, raw_sums
from descant.models.crowd.labels import Posterior, decide
from descant.models.crowd.refinement import Refinement
from descant.models.crowd.skew import Skew


def no_prior(shard: Shard) -> Floats:
    return np.zeros((1, shard.n_items), np.float32)


def has_text(shard: Shard) -> bool:
    return shard.text is not None


def fit(shards: Parts[Shard], task: Task, options: Options) -> Fit:
    tables: dict[str, Callable[[], Table]] = {}
    survey, annotators, columns = Survey.of(shards, task), None, {}
    if np.count_nonzero(survey.workload) > 1:
        raw = Covariances.of(*shards.total(partial(raw_sums, survey)))
        annotators = Annotators.of(shards, survey, raw, options.passed)
        columns, tables["bias"] = annotators.columns(survey), partial(annotators.biases.table, survey)

    evidence = shards.map(partial(gather, survey, annotators))
    covariances = Covariances.of(*evidence.total(attrgetter("sums")))
    axes, texts = Axes.of(covariances), {}
    if shards.total(has_text):
        from descant.models.crowd.wording import predict  # scipy is slow to import

        texts = predict(shards, axes, evidence, options.text_model)
    if task.n_documents or texts:
        context = Context.of(shards, task, axes, evidence, texts)
        priors = shards.map(partial(context.prior, context.weights()), evidence, *texts.values())
        explained, weight = shards.total(explained_sums, evidence, priors)
        axes, tables["context"] = Axes.of(covariances.without(explained / (weight + TINY))), context.table
    else:
        priors = shards.map(no_prior)

    refinement = Refinement(survey, annotators, axes, Skew.of(shards, survey) if survey.rated else None)
    shares = shards.map(partial(refinement.shares, refinement.coefficients(shards, priors)), priors)
    posteriors = evidence.map(partial(posterior, survey, axes), shares)
    decisions = decide(shards, posteriors, task, cut=options.cut)
    tables["shrinkage"] = partial(shrinkage_table, survey, axes, decisions.cuts)
    return Fit(decisions.estimates, annotators=columns, tables=tables)


def posterior(survey: Survey, axes: Axes, evidence: Evidence, shares: Floats) -> Posterior:
    variance = axes.variance(evidence.precision)
    return Posterior(shares, variance, evidence.precision, axes.label_stiffness, survey.low, survey.span)


def shrinkage_table(survey: Survey, axes: Axes, cuts: Floats) -> Table:
    mean = survey.low + survey.span * survey.mean
    return {"label": np.arange(len(cuts)), "mean": mean[:, 0], "prior_answers": axes.label_stiffness[:, 0], "cut": cuts}
