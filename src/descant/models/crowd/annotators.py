"""All that is learnt about the annotators, and their answers once it is allowed for."""

from typing import NamedTuple, Self

import numpy as np

from descant.core.arrays import Bools, Floats
from descant.core.shard import Shard
from descant.engine import Parts
from descant.models.crowd.bias import Biases
from descant.models.crowd.blocks import TINY, Block, Survey
from descant.models.crowd.components import Covariances
from descant.models.crowd.dissent import credit
from descant.models.crowd.reliability import Reliabilities
from descant.models.crowd.uncertainty import Z90


class Annotators(NamedTuple):
    biases: Biases
    people: Reliabilities
    # (annotators,)
    weight: Floats  # 1 is full
    precision: Floats  # of one answer
    gain: Floats  # turns an answer into evidence

    @classmethod
    def of(cls, shards: Parts[Shard], survey: Survey, raw: Covariances, passed: Bools | None) -> Self:
        biases = Biases.of(shards, survey)
        people = Reliabilities.of(shards, survey, biases, raw)
        slope = credit(shards, survey, biases, people, raw.signal, passed)
        # What someone's answers lack in signal they have in noise.
        agreement = np.clip(np.trace(raw.signal) / (np.trace(raw.total) + TINY), 0, 0.9)
        noise = (1 - agreement * slope**2) / (1 - agreement)
        # An item's effect is measured on the average answer, whoever gives it.
        scale = people.scale if survey.rated else 1  # a tick cannot be louder or softer
        loading = slope / np.average(slope * scale, weights=survey.workload)
        gain = loading / noise * np.average(noise, weights=survey.workload)
        figures = slope / noise, gain * loading, gain / scale
        return cls(biases, people, *(figure.astype(np.float32) for figure in figures))

    def columns(self, survey: Survey) -> dict[str, Floats]:
        scale, reliability, error = self.people
        figures = {
            "weight": self.weight,
            "reliability": reliability,
            "reliability_low": reliability - Z90 * error,
            "reliability_high": reliability + Z90 * error,
            "scale": scale,
        }
        return {name: np.where(survey.workload, figure, np.nan).astype(np.float32) for name, figure in figures.items()}


class Corrected(NamedTuple):
    """A block's answers as evidence on their items: `evidence = (values - bias) * gain`."""

    evidence: Floats
    precision: Floats
    bias: Floats
    gain: Floats


def correct(annotators: Annotators | None, block: Block) -> Corrected:
    """With nothing known of the annotators, everyone counts the same."""
    if annotators is None:
        return Corrected(block.values, block.seen, 0 * block.seen, np.ones_like(block.seen[0]))
    bias, gain = annotators.biases.behind(block), annotators.gain[block.annotator]
    return Corrected((block.values - bias) * gain, block.seen * annotators.precision[block.annotator], bias, gain)
