"""The items' shares: a linear posterior mean, corrected by what it gets wrong when it predicts left-out answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats
from descant.core.shard import Shard
from descant.engine import Parts
from descant.models.crowd.annotators import Annotators, Corrected, correct
from descant.models.crowd.blocks import TINY, Block, Survey
from descant.models.crowd.components import Axes
from descant.models.crowd.skew import Skew

# A correction is believed by half after so many answers in all; one label's own, after so many more.
PRIOR_ANSWERS, LABEL_ANSWERS = 300, 3000
# Corrections pay on items with fewer answers than this. On others they would only wear down a minority's share.
FEW = 7
# From about so many answers on, an item's own shares, plainly shrunk, count for more than the model's.
PLENTY = 20
# Before any data, ratings are bent by this much, times the share of the estimate that is still in doubt.
BEND = 2.0


def centred(products: Floats) -> tuple[Floats, Floats]:
    """Each later term's slope on the first, and their products once that is taken out."""
    means = products[:, :1, 1:] / (products[:, :1, :1] + TINY)
    return means, products[:, 1:, 1:] - means.mT * products[:, :1, 1:]


class Refinement(NamedTuple):
    survey: Survey
    annotators: Annotators | None
    axes: Axes
    skew: Skew | None  # of ratings

    def bend(self, block: Block, answers: Corrected) -> Floats | None:
        return self.skew.bend(block) * answers.gain if self.skew else None

    def linear(
        self, block: Block, answers: Corrected, bend: Floats | None, prior: Floats, leave_out: bool
    ) -> tuple[Floats, Sequence[Floats], Floats]:
        """Each item's effect, the terms that may correct it, and a factor by which they fade as answers come.

        With `leave_out`, the same for each answer, from its item's other answers.
        """
        total, prior = (block.others, block.spread(prior)) if leave_out else (block.by_item, prior)
        mean, precision = self.survey.mean, total(answers.precision)
        surprise = total(answers.evidence) - precision * prior
        effect = prior + self.axes.effect(surprise, precision)
        step, bends = 1 / (precision + self.axes.typical_stiffness), []
        if bend is not None:
            bends.append(self.axes.effect(total(bend), precision))
            effect += BEND * self.axes.typical_stiffness * step * bends[0]
        share = np.clip(mean + effect, 0, 1)
        noise = share * (1 - share)
        unsettled = noise - 0.7 * mean * (1 - mean)  # about 0 for a typical item
        terms = (
            np.ones_like(precision),
            # Shares have a floor and a ceiling.
            noise,
            noise * (share - 0.5),
            # One clear label crowds out the others, and a tick among many says less than a tick alone.
            share * (share.max(0) - 0.5),
            total(answers.evidence * block.values.sum(0)) * step,
            # Context, other labels and annotators' bias move a share most where it is far from 0 and 1.
            unsettled * (effect - surprise * step),
            unsettled * total(answers.bias * answers.gain) * step,
            *bends,
        )
        return effect, terms, 2 / (precision + 2)

    def error_sums(self, shard: Shard, prior: Floats) -> tuple[Floats, Floats]:
        """Products of the terms: for left-out answers, with their errors last; and for whole items."""

        def products(terms: Sequence[Floats], effect: Floats, weight: Floats) -> Floats:
            share = np.clip(self.survey.mean + effect, 0, 1)
            rows, weight = (
                np.empty((len(terms), *share.shape), np.float32),
                weight / np.sqrt(share * (1 - share) + 0.05),
            )
            for term, row in zip(terms, rows, strict=True):
                np.multiply(term, weight, out=row)
            rows = rows.swapaxes(0, 1)
            return (rows @ rows.mT).astype(float)

        def sums(block: Block) -> tuple[Floats, Floats]:
            answers, priors = correct(self.annotators, block), prior.take(block.items, 1)
            bend = self.bend(block, answers)
            effect, terms, fading = self.linear(block, answers, bend, priors, leave_out=True)
            error = (answers.evidence - answers.precision * effect) / (answers.gain * fading)
            left_out = products((*terms, error), effect, block.seen * (block.spread(block.counts) > 1) * fading)
            effect, terms, fading = self.linear(block, answers, bend, priors, leave_out=False)
            return left_out, products(terms, effect, np.sqrt(block.counts) * fading)

        return self.survey.total(sums, shard)

    def coefficients(self, shards: Parts[Shard], priors: Parts[Floats]) -> Floats:
        """(terms, labels, 1). The first term only centres the others, so that no label's mean moves."""
        left_out, whole = shards.total(self.error_sums, priors)
        (_, left_out), (means, whole) = centred(left_out), centred(whole)
        gram, fit = left_out[:, :-1, :-1], left_out[:, :-1, -1:]
        # The penalty is on the correction's size where it will be applied, with one more answer than it learnt from.
        penalty = whole.sum(0) / (self.survey.workload.sum() + 1)
        penalty += np.diag(np.diag(penalty) / 4 + 1e-5)
        pooled = np.linalg.solve(gram.sum(0) + PRIOR_ANSWERS * penalty, fit.sum(0))
        slopes = pooled + np.linalg.solve(gram + LABEL_ANSWERS * penalty / len(gram), fit - gram @ pooled)
        return np.concatenate([-means @ slopes, slopes], axis=1).swapaxes(0, 1).astype(np.float32)

    def shares(self, coefficients: Floats, shard: Shard, prior: Floats) -> Floats:
        """(labels, items) on the scale from 0 to 1."""
        mean = self.survey.mean
        shares = np.empty((len(mean), shard.n_items), np.float32)
        for block in self.survey.blocks(shard):
            answers, priors = correct(self.annotators, block), prior.take(block.items, 1)
            effect, terms, fading = self.linear(block, answers, self.bend(block, answers), priors, leave_out=False)
            count = block.by_item(block.seen)
            effect += sum(map(np.multiply, coefficients, terms)) * (fading / (1 + (count / FEW) ** 4))
            plain = block.by_item(block.values) / (count + self.axes.label_stiffness)
            effect += (plain - effect) * (count**2 / (count**2 + PLENTY**2))
            room = 0.05 / (count + 1)  # no finite crowd proves a share of 0 or 1
            shares[:, block.items] = np.clip(mean + effect, room * mean, 1 - room * (1 - mean))
        if shard.task.kind.name == "single":
            shares /= shares.sum(0)
        return shares
