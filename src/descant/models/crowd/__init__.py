"""What would a large crowd say? Estimates the share of people who would give each item each label.

    answer = overall mean + annotator's bias + annotator's slope * item's effect + noise

Items' effects and the noise each have a full covariance across labels, and an effect's prior mean comes from the
item's context, its text and machines' answers. Everything is estimated from moments, in a fixed number of sweeps.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.models.contract import Estimate, Fitted, Table
from descant.models.crowd import constants
from descant.models.crowd.annotators import AnnotatorFit, fit_annotators
from descant.models.crowd.answer_blocks import Marginals
from descant.models.crowd.components import Axes
from descant.models.crowd.deconvolution import fit_nonlinearity
from descant.models.crowd.item_evidence import gather_evidence
from descant.models.crowd.labels import RULES, RULES_AT_CUT
from descant.models.crowd.labels.items import Items, describe_items
from descant.models.crowd.labels.rule import Rule
from descant.models.crowd.prediction import Predictor
from descant.models.crowd.prior import Prior, PriorFit, fit_prior
from descant.models.crowd.shares import ShareModel
from descant.models.crowd.skew import fit_skew


def fit(
    everyone: Parts[Shard],
    task: Task,
    *,
    text_model: str | None = None,
    cut: float | None = None,
    passed: Bools | None = None,
    machine_answers: Parts[Floats] | None = None,
) -> Fitted:
    # These shards hold only the answers of informative people.
    shards, marginals, annotators = fit_annotators(everyone, task, passed)
    evidence = shards.map(partial(gather_evidence, marginals, annotators))
    prior = fit_prior(shards, task, marginals, annotators, evidence, text_model, machine_answers)
    model = share_model(shards, marginals, annotators, prior)
    corrections = model.fit_corrections(shards, prior.priors)
    items = everyone.map(partial(describe_items, model, corrections), shards, prior.priors, evidence)
    del shards, evidence  # which makes room for the estimates
    rule = (RULES if cut is None else RULES_AT_CUT)[task.kind.name](items, model, task, cut)

    tables: dict[str, Callable[[], Table]] = {}
    if annotators.biases:
        tables["bias"] = partial(annotators.biases.table, marginals)
    predictor, cuts = None, rule.cuts()
    if prior.context:
        tables["context"] = prior.context.table
        variances = (axes.posterior_variance(np.zeros(1, np.float32)) for axes in (prior.overall, prior.axes))
        scales = marginals.low, marginals.span, marginals.mean
        predictor = Predictor._make([prior.context, prior.machines, prior.texts, *scales, *variances, cuts[:, None]])
    tables["shrinkage"] = partial(shrinkage_table, marginals, prior.axes, cuts)
    return Fitted(
        everyone.map(partial(estimate, rule, predictor), items, prior.priors),
        annotators=annotators.columns,
        tables=tables,
        informative=annotators.informative,
        copies=annotators.copies,
        predictor=predictor,
    )


def share_model(shards: Parts[Shard], marginals: Marginals, annotators: AnnotatorFit, prior: PriorFit) -> ShareModel:
    widest = max(prior.axes.typical_prior_precision / prior.overall.typical_prior_precision, 1)
    nonlinearity = fit_nonlinearity(shards) if marginals.tuning.binomial else None
    if nonlinearity is not None and prior.by_machines:
        nonlinearity /= widest  # it speaks of the whole variation, of which the votes now decide only a part
    skew = None if marginals.tuning.binomial else fit_skew(shards, marginals)
    unmeasured = marginals.tuning.unmeasured * constants.PRIOR_PAIRS / (prior.pairs + constants.PRIOR_PAIRS)
    unmeasured *= (1 - prior.by_machines) ** 2
    return ShareModel(marginals, annotators, prior.axes, nonlinearity, unmeasured, widest, skew, prior.tick_variance)


def estimate(rule: Rule, predictor: Predictor | None, shard: Shard, items: Items, prior: Prior) -> Estimate:
    """An item that nobody answered gets what a saved fit would predict of it."""
    ruled = Estimate.gather(map(rule.estimate, items.blocks()))
    if predictor and len(rows := np.flatnonzero(shard.counts == 0)):
        predicted = predictor.estimate(shard.task, prior.mean[:, rows], prior.lost[rows])
        for name, column in predicted._asdict().items():
            if column is not None:
                getattr(ruled, name)[rows] = column
    return ruled


def shrinkage_table(marginals: Marginals, axes: Axes, cuts: Floats) -> Table:
    mean, prior_answers = (marginals.low + marginals.span * marginals.mean)[:, 0], axes.label_prior_precision[:, 0]
    return {"label": np.arange(len(cuts)), "mean": mean, "prior_answers": prior_answers, "cut": cuts}
