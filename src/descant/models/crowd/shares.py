"""The items' shares: a posterior mean, corrected by what it gets wrong when it predicts left-out answers."""

from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats
from descant.core.shard import Shard
from descant.engine import Parts
from descant.models.crowd import constants
from descant.models.crowd.annotators import AnnotatorFit, Corrected
from descant.models.crowd.answer_blocks import TINY, Block, Marginals, mean_weight
from descant.models.crowd.components import Axes
from descant.models.crowd.deconvolution import nonlinear_part
from descant.models.crowd.prior import Prior
from descant.models.crowd.skew import Skew


class PredictedEffect(NamedTuple):
    effect: Floats  # (labels, items) the distance from the overall mean
    nonlinear: Floats | float  # the part of it that the counts of votes, or the ratings' roots, add
    terms: tuple[Floats, ...]  # that may correct it; the first is 1, and only centres the others
    fading: Floats  # of corrections, as answers come


class ShareModel(NamedTuple):
    marginals: Marginals
    annotators: AnnotatorFit
    axes: Axes
    nonlinearity: Floats | None  # of counts of votes
    unmeasured: float = 0  # how far to fall back on the plain mean, for want of items with two answers
    widest: float = 1  # the prior's variance without any source, against that with all
    skew: Skew | None = None  # of ratings
    tick_variance: float = 0  # around a typical prior mean, if machines help

    def spread(self, prior: Prior) -> Floats | float:
        """(items,) each prior's variance against the usual."""
        own: Floats | float = 1
        if self.tick_variance:
            share = np.clip(self.marginals.mean + prior.mean, 0, 1)
            own = 1 + constants.VARYING_DOUBT * ((share * (1 - share)).sum(0) / self.tick_variance - 1)
        return own + prior.lost * (np.float32(self.widest) - own) if prior.lost.any() else own

    def predict(self, block: Block, answers: Corrected, whole: Prior, leave_out: bool) -> PredictedEffect:
        """For each item; or with `leave_out` for each answer, from its item's other answers."""
        own = Prior._make(rows.take(block.items, -1) for rows in whole)
        total, own = (block.others, Prior._make(map(block.by_answer, own))) if leave_out else (block.by_item, own)
        prior = own.mean
        mean, precision = self.marginals.mean, total(answers.precision)
        surprise = total(answers.evidence) - precision * prior
        effect = prior + self.axes.posterior_mean(surprise, precision, self.spread(own))
        nonlinear: Floats | float = 0.0
        if self.nonlinearity is not None:
            voters = total(block.seen)
            nonlinear = nonlinear_part(self.nonlinearity, total(block.values) + voters * mean, voters)
            effect += nonlinear
        step, by_roots = 1 / (precision + self.axes.typical_prior_precision), []
        if self.skew:
            by_roots = [self.axes.posterior_mean(total(self.skew.residuals(block) * answers.gain), precision)]
            nonlinear = constants.ROOT_WEIGHT * self.axes.typical_prior_precision * step * by_roots[0]
            effect += nonlinear
        share = np.clip(mean + effect, 0, 1)
        noise = share * (1 - share)
        unsettled = noise - constants.TYPICAL_NOISE * mean * (1 - mean)
        terms = (
            np.ones_like(precision),
            # Shares have a floor and a ceiling.
            noise,
            # A tick among many says less than a tick alone.
            total(answers.evidence * block.values.sum(0)) * step,
            # Context and other labels, and annotators' bias, move a share most where it is far from 0 and 1.
            unsettled * (effect - surprise * step),
            unsettled * (total(answers.bias * answers.gain) * step),
            *by_roots,
        )
        return PredictedEffect(effect, nonlinear, terms, 1 - mean_weight(precision))

    @staticmethod
    def term_products(terms: tuple[Floats, ...], weight: Floats) -> Floats:
        """(labels, terms, terms) weighted by the square of `weight`."""
        rows = np.empty((len(terms), *terms[-1].shape), np.float32)
        for term, row in zip(terms, rows, strict=True):
            np.multiply(term, weight, out=row)
        rows = rows.swapaxes(0, 1)
        return (rows @ rows.mT).astype(float)

    @property
    def thinning(self) -> int:
        """Corrections are learnt on one item in so many. Four coefficients do not need all of a huge study."""
        workload = self.marginals.workload
        many = np.count_nonzero(workload) >= constants.MANY_ANNOTATORS
        return max(int(workload.sum(dtype=float)) // constants.LARGE_STUDY, 1) if many else 1

    def regression_sums(self, shard: Shard, prior: Prior) -> tuple[Floats, Floats]:
        """Products of the terms: for left-out answers, with their errors last; and for whole items."""

        def sums(block: Block) -> tuple[Floats, Floats]:
            answers = self.annotators.correct(block)
            effect, _, terms, fading = self.predict(block, answers, prior, leave_out=True)
            error = (answers.evidence - answers.precision * effect) / (answers.gain * fading)
            left_out = self.term_products((*terms, error), block.seen * block.by_answer(block.counts > 1) * fading)
            _, _, terms, fading = self.predict(block, answers, prior, leave_out=False)
            return left_out, self.term_products(terms, np.sqrt(block.counts) * fading)

        # Items are picked by who answered them, which depends neither on the answers nor on the shards.
        marks = np.random.default_rng(0).integers(2**20, size=shard.task.n_annotators).take(shard.annotator)
        picked = np.bincount(shard.item, marks, shard.n_items).astype(np.int64) % self.thinning == 0
        return self.marginals.total(sums, shard, picked)

    def fit_corrections(self, shards: Parts[Shard], priors: Parts[Prior]) -> Floats:
        """(terms, labels, 1) by ridge regression. All labels share the slopes, and no label's mean moves."""
        left_out, whole = shards.total(self.regression_sums, priors)
        (_, left_out), (means, whole) = centred(left_out), centred(whole)
        # The penalty is on the correction's size where it will be applied, with one more answer than it learnt from.
        penalty = whole / (self.marginals.workload.sum() / self.thinning + 1)
        penalty += np.diag(np.diag(penalty) / 4 + 1e-5)
        slopes = np.linalg.solve(left_out[:-1, :-1] + constants.CORRECTION_ANSWERS * penalty, left_out[:-1, -1])
        return np.array(np.broadcast_arrays(-means @ slopes, *slopes), np.float32)[..., None]

    def shares(self, corrections: Floats, shard: Shard, prior: Prior) -> Floats:
        """(labels, items) on the scale from 0 to 1."""
        mean, unmeasured = self.marginals.mean, self.unmeasured
        # With many answers, a prior worth about one is not worth the part of a minority's share that it would take.
        usual_prior = self.axes.label_prior_precision
        light_prior = usual_prior**2 / (usual_prior + 1)
        shares = np.empty((len(mean), shard.n_items), np.float32)
        for block in self.marginals.blocks(shard):
            answers = self.annotators.correct(block)
            effect, nonlinear, terms, fading = self.predict(block, answers, prior, leave_out=False)
            linear = effect - nonlinear
            effect += sum(map(np.multiply, corrections, terms)) * fading

            total, count = block.by_item(block.values), block.by_item(block.seen)
            plain = total / np.maximum(count, 1)
            # With many answers a correction may only move a share towards the votes, or it would wear down minorities.
            guarded = np.minimum(np.maximum(effect, np.minimum(linear, plain)), np.maximum(linear, plain))
            many = count**4 / (count**4 + constants.FEW_ANSWERS**4)
            guarded += total * (many / (count + light_prior) - many / (count + usual_prior))
            effect += (guarded - effect) * many
            plenty = count**3 / (count**3 + constants.PLENTY_ANSWERS**3)
            effect += (total / (count + light_prior) - effect) * plenty
            effect += (plain - effect) * (np.minimum(count, 1) * unmeasured)
            room = constants.LEAST_PRIOR_ANSWERS / (count + 1) * (1 - unmeasured)
            shares[:, block.items] = np.clip(mean + effect, room * mean, 1 - room * (1 - mean))
        return shard.task.kind.normalise(shares, axis=0)


def centred(products: Floats) -> tuple[Floats, Floats]:
    """(labels, terms - 1) the later terms' means; and their products about those, added up over the labels."""
    means = products[:, 0, 1:] / (products[:, 0, :1] + TINY)
    return means, products[:, 1:, 1:].sum(0) - means.T @ products[:, 0, 1:]
