"""Who is part of the crowd, and how much each of their answers counts."""

from functools import partial
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats, Ints
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.models.crowd import constants
from descant.models.crowd.answer_blocks import Block, Marginals, measure_marginals
from descant.models.crowd.bias import Biases, fit_biases
from descant.models.crowd.copies import find_copies
from descant.models.crowd.dissent import dissent_slopes
from descant.models.crowd.informative import find_informative
from descant.models.crowd.peers import PeerFigures, compare_with_peers, reliability_posterior
from descant.models.intervals import Z90, interval_columns


class Assessment(NamedTuple):
    people: PeerFigures
    # (annotators,)
    reliability: Floats
    error: Floats
    dissent: Floats

    def columns(self) -> dict[str, Floats]:
        return interval_columns("reliability", self.reliability, self.error) | {"scale": self.people.scale}


def assess(shards: Parts[Shard], marginals: Marginals) -> Assessment:
    people = compare_with_peers(shards, marginals)
    reliability, error = reliability_posterior(people)
    dissent = dissent_slopes(shards, marginals, people, reliability < constants.FULL_WEIGHT_FROM)
    return Assessment(people, reliability, error, dissent)


def weigh(assessment: Assessment, workload: Floats, passed: Bools | None) -> tuple[Floats, Floats, Floats]:
    """(annotators,) weight, gain and precision. Whoever passed controls has the benefit of the doubt."""
    people, reliability, error, dissent = assessment
    best = np.maximum(reliability if passed is None else reliability + Z90 * error * passed, dissent / people.scale)
    slope = np.clip(best / constants.FULL_WEIGHT_FROM, constants.LEAST_SLOPE, 1)
    # What someone's answers lack in signal they have in noise.
    signal = max(np.trace(people.signal), 0)
    agreement = min(signal / (signal + people.noise), constants.MOST_AGREEMENT)
    noise = (1 - agreement * slope**2) / (1 - agreement)
    # An item's effect is measured on the average answer, whoever gives it.
    loading = slope / np.average(slope, weights=workload)
    gain = loading / noise * np.average(noise, weights=workload)
    return slope / noise, gain.astype(np.float32), (gain * loading).astype(np.float32)


class Corrected(NamedTuple):
    """A block's answers as evidence on their items: `evidence = (values - bias) * gain`."""

    evidence: Floats
    precision: Floats
    bias: Floats
    gain: Floats


class AnnotatorFit(NamedTuple):
    biases: Biases | None  # it takes two people
    # (annotators,)
    gain: Floats  # turns an answer into evidence
    precision: Floats  # of one answer
    informative: Bools | None
    columns: dict[str, Floats]  # for annotators.csv
    copies: list[Ints]

    def correct(self, block: Block) -> Corrected:
        bias, gain = self.biases.left_out(block) if self.biases else 0 * block.seen, self.gain[block.annotator]
        return Corrected((block.values - bias) * gain, block.seen * self.precision[block.annotator], bias, gain)


def answers_by(people: Bools, shard: Shard) -> Shard:
    return shard.keep(people[shard.annotator])


def fit_annotators(
    shards: Parts[Shard], task: Task, passed: Bools | None
) -> tuple[Parts[Shard], Marginals, AnnotatorFit]:
    """The answers of the informative people, their marginals, and what is learnt of everyone."""
    marginals = measure_marginals(shards, task)
    active = marginals.workload > 0
    if active.sum() < 2:
        ones = np.ones(task.n_annotators, np.float32)
        return shards, marginals, AnnotatorFit(None, ones, ones, None, {}, [])
    first = final = assess(shards, marginals)
    informative = find_informative(shards, marginals, first.people, first.reliability, first.dissent)
    copies = find_copies(shards, first.people)
    if not informative.all():
        shards = shards.map(partial(answers_by, informative))
        marginals = measure_marginals(shards, task)
        final = assess(shards, marginals)
    weight, gain, precision = weigh(final, marginals.workload, passed)
    before, after = first.columns() | {"weight": 0 * weight}, {"weight": weight} | final.columns()
    columns = {
        name: np.select([~active, informative], [np.nan, figure], before[name]).astype(np.float32)
        for name, figure in after.items()
    }
    return shards, marginals, AnnotatorFit(fit_biases(shards, marginals), gain, precision, informative, columns, copies)
