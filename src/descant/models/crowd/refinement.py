"""The items' shares: a linear posterior mean, corrected by what it gets wrong when it predicts left-out answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from descant.answers import Floats, Shard
from descant.engine import Parts
from descant.models.crowd.annotators import Annotators, Corrected, correct
from descant.models.crowd.blocks import TINY, Block, Survey
from descant.models.crowd.components import Axes

# A correction is believed by half after so many answers in all; one label's own, after so many more.
PRIOR_ANSWERS, LABEL_ANSWERS = 300, 3000
# Corrections pay on items with fewer answers than this. On others they would only wear down a minority's share.
FEW = 7
# From about so many answers on, an item's own shares, plainly shrunk, count for more than the model's.
PLENTY = 20


class Refinement(NamedTuple):
    survey: Survey
    annotators: Annotators | None
    axes: Axes

    def linear(
        self, block: Block, answers: Corrected, prior: Floats, leave_out: bool
    ) -> tuple[Floats, Sequence[Floats], Floats]:
        """Each item's effect, the terms that may correct it, and a factor by which they fade as answers come.

        With `leave_out`, the same for each answer, from its item's other answers.
        """
        total, prior = (block.others, block.spread(prior)) if leave_out else (block.by_item, prior)
        mean, precision = self.survey.mean, total(answers.precision)
        surprise = total(answers.evidence) - precision * prior
        moved = self.axes.effect(surprise, precision)
        effect = prior + moved
        share = np.clip(mean + effect, 0, 1)
        noise, step = share * (1 - share), 1 / (precision + self.axes.typical_stiffness)
        unsettled = noise - 0.7 * mean * (1 - mean)
        terms = (
            np.ones_like(precision),
            # Shares have a floor and a ceiling.
            np.clip(0.1 - share, 0, 1),
            noise,
            noise * (share - 0.5),
            # One clear label crowds out the others, and a tick among many says less than a tick alone.
            share * (share.max(0) - 0.5),
            total(answers.evidence * block.values.sum(0)) * step,
            # Other labels, and annotators' bias, move a share most where it is far from 0 and 1.
            unsettled * (moved - surprise * step),
            unsettled * total(answers.bias * answers.gain) * step,
        )
        return effect, terms, 2 / (precision + 2)

    def error_sums(self, shard: Shard, prior: Floats) -> Floats:
        """(labels, terms + 1, terms + 1) products of the terms and, last, the errors."""

        def sums(block: Block) -> Floats:
            answers = correct(self.annotators, block)
            effect, terms, fading = self.linear(block, answers, prior.take(block.items, 1), leave_out=True)
            error = (answers.evidence - answers.precision * effect) / (answers.gain * fading)
            share = np.clip(self.survey.mean + effect, 0, 1)
            weight = block.seen * (block.spread(block.counts) > 1) * fading / np.sqrt(share * (1 - share) + 0.05)
            rows = np.empty((len(terms) + 1, *share.shape), np.float32)
            for term, row in zip((*terms, error), rows, strict=True):
                np.multiply(term, weight, out=row)
            rows = rows.swapaxes(0, 1)
            return (rows @ rows.mT).astype(float)

        return self.survey.total(sums, shard)

    def coefficients(self, shards: Parts[Shard], priors: Parts[Floats]) -> Floats:
        """(terms, labels, 1). The first term only centres the others, so that no label's mean moves."""
        gram, fit = np.split(shards.total(self.error_sums, priors)[:, :-1], [-1], axis=2)
        means = gram[:, :1, 1:] / (gram[:, :1, :1] + TINY)
        gram, fit = gram[:, 1:, 1:] - means.mT * gram[:, :1, 1:], fit[:, 1:] - means.mT * fit[:, :1]
        one_answer = np.diag(np.diag(gram.sum(0)) / (self.survey.workload.sum() + 1) + 1e-5)
        pooled = np.linalg.solve(gram.sum(0) + PRIOR_ANSWERS * one_answer, fit.sum(0))
        slopes = pooled + np.linalg.solve(gram + LABEL_ANSWERS * one_answer / len(gram), fit - gram @ pooled)
        return np.concatenate([-means @ slopes, slopes], axis=1).swapaxes(0, 1).astype(np.float32)

    def shares(self, coefficients: Floats, shard: Shard, prior: Floats) -> Floats:
        """(labels, items) on the scale from 0 to 1."""
        mean = self.survey.mean
        shares = np.empty((len(mean), shard.n_items), np.float32)
        for block in self.survey.blocks(shard):
            answers = correct(self.annotators, block)
            effect, terms, fading = self.linear(block, answers, prior.take(block.items, 1), leave_out=False)
            count = block.by_item(block.seen)
            effect += sum(map(np.multiply, coefficients, terms)) * (fading / (1 + (count / FEW) ** 4))
            plain = block.by_item(block.values) / (count + self.axes.label_stiffness)
            effect += (plain - effect) * (count**2 / (count**2 + PLENTY**2))
            room = 0.05 / (count + 1)  # no finite crowd proves a share of 0 or 1
            shares[:, block.items] = np.clip(mean + effect, room * mean, 1 - room * (1 - mean))
        if shard.task.kind == "single":
            shares /= shares.sum(0)
        return shares
