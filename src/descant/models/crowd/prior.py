"""Each item's prior: its mean from context, text and machines, and the covariances that those leave unexplained."""

from collections.abc import Mapping
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from descant.core.arrays import Floats
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.models.crowd import constants
from descant.models.crowd.annotators import AnnotatorFit
from descant.models.crowd.answer_blocks import TINY, Block, Marginals
from descant.models.crowd.components import Axes, Covariances, Sums, find_axes, group_weight, variance_components
from descant.models.crowd.context import MACHINES, Context, fit_context, item_means
from descant.models.crowd.item_evidence import Evidence, pair_sums
from descant.models.crowd.machines import MachineMap, fit_machines

if TYPE_CHECKING:
    from descant.models.text.regression import TextMap


class Prior(NamedTuple):
    mean: Floats  # (1 or labels, items) as a distance from the overall mean
    # (items,) the part of what the sources explain that an item lacks, because machines skipped it.
    lost: Floats


class PriorFit(NamedTuple):
    priors: Parts[Prior]
    overall: Axes  # of the items' effects
    axes: Axes  # of their distances from the prior mean
    pairs: float  # of answers to one item
    by_machines: float = 0  # the share of an answer's variance that is explained, if machines help
    context: Context | None = None
    machines: MachineMap | None = None
    texts: Mapping[str, "TextMap"] = {}
    tick_variance: float = 0  # around the prior mean and over all labels, if machines help with ticks


def complete(mean: Floats) -> Prior:
    return Prior(mean, np.zeros(mean.shape[1], np.float32))


def no_prior(shard: Shard) -> Prior:
    return complete(np.zeros((1, shard.n_items), np.float32))


def from_context(context: Context, shard: Shard, evidence: Evidence, *others: Floats) -> Prior:
    return complete(context.predict(shard, evidence, *others))


def with_coverage(machines: MachineMap, part: float, prior: Prior, said: Floats) -> Prior:
    return Prior(prior.mean, (1 - machines.coverage(said)) * np.float32(part))


def carries_text(shard: Shard) -> bool:
    return shard.text is not None


def explained_sums(shard: Shard, evidence: Evidence, prior: Prior) -> tuple[Floats, Floats]:
    """Their ratio is the part of the items' covariance that the prior explains."""
    weight = group_weight(shard.counts) * evidence.precision
    half = ((prior.mean * weight) @ (evidence.total - prior.mean * evidence.precision / 2).T).astype(float)
    return half + half.T, (weight * evidence.precision).sum(1, dtype=float)


def residual_sums(
    marginals: Marginals, annotators: AnnotatorFit, shard: Shard, prior: Prior, said: Floats
) -> tuple[Sums, Sums]:
    """Of answers' distances from their prior mean, on the items that a machine answered."""

    def sums(block: Block) -> tuple[Sums, Sums]:
        answers = annotators.correct(block)
        residual = answers.evidence - answers.precision * block.by_answer(prior.mean.take(block.items, 1))
        return pair_sums(block, residual, answers.precision)[2]

    return marginals.total(sums, shard, np.asarray(np.isfinite(said).any((1, 2))))


def residual_axes(covariances: Covariances) -> Axes:
    """Machines take the plain directions. What is left is faint, and differences within it are mostly chance."""
    if not covariances.pairs.any():
        return find_axes(covariances)
    (signal, total, pairs), (expected, least) = covariances, constants.ITEM_SIGNAL
    measured = np.clip(np.trace(signal) / (np.trace(total) + TINY), 0, 1)
    measured += (expected - measured) * constants.PRIOR_PAIRS / (pairs.mean() + constants.PRIOR_PAIRS)
    # A correlation's sampling variance vanishes near 1, so a crowd that agrees is taken at its word.
    doubt = (1 - measured**2) ** 2
    common = measured + (constants.USUAL_RESIDUAL_SIGNAL - measured) * doubt / 2
    belief_pairs = constants.RESIDUAL_PAIRS + constants.RESIDUAL_PAIRS_PER_LABEL * len(total)
    return find_axes(covariances, (common, least), constants.PRIOR_PAIRS + belief_pairs * doubt)


def fit_prior(
    shards: Parts[Shard],
    task: Task,
    marginals: Marginals,
    annotators: AnnotatorFit,
    evidence: Parts[Evidence],
    text_model: str | None,
    said: Parts[Floats] | None,
) -> PriorFit:
    covariances: Covariances = variance_components(*evidence.total(attrgetter("sums")))
    overall, pairs = find_axes(covariances), float(covariances.pairs.mean())
    texts: dict[str, TextMap] = {}
    sources: dict[str, Parts[Floats]] = {}
    machines = None
    if shards.total(carries_text):
        from descant.models.text.regression import fit_texts  # scipy is slow to import

        for text, predictions in fit_texts(shards, evidence.map(partial(item_means, overall)), text_model):
            texts[text.name], sources[text.name] = text, predictions
    if said is not None:
        machines, sources[MACHINES] = fit_machines(marginals, overall, evidence.map(partial(item_means, overall)), said)
    if not task.n_documents and not sources:
        return PriorFit(shards.map(no_prior), overall, overall, pairs)

    context = fit_context(shards, task, overall, evidence, sources)
    priors = shards.map(partial(from_context, context), evidence, *sources.values())
    products, weight = shards.total(explained_sums, evidence, priors)
    explained = products / (weight + TINY)
    part = float(context.contributions()[-1] / (context.contributions().sum() + TINY))
    if machines is None or said is None or not part:
        axes = find_axes(covariances.without(explained))
        return PriorFit(priors, overall, axes, pairs, 0, context, machines, texts)
    # Machines can explain so much that the rest is lost in the error of a difference. So it is measured anew.
    residuals = shards.total(partial(residual_sums, marginals, annotators), priors, said)
    axes = residual_axes(variance_components(*residuals))
    by_machines = float(np.clip(part * np.trace(explained) / (np.trace(covariances.total) + TINY), 0, 1))
    priors = priors.map(partial(with_coverage, machines, part), said)
    ticks = max(float(np.trace(covariances.total - explained)), TINY) if marginals.tuning.binomial else 0
    return PriorFit(priors, overall, axes, pairs, by_machines, context, machines, texts, ticks)
