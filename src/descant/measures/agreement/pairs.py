"""Alpha of one set of answers: overall, and by label, item and annotator."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from descant.core.arrays import Bools, Floats, Ints
from descant.core.errors import InputError, option
from descant.core.shard import Shard
from descant.measures.agreement.disagreement import Disagreement, alpha, between_sets, between_ticks, between_values
from descant.measures.agreement.sets import SIMILARITIES
from descant.measures.bootstrap import column_intervals, intervals
from descant.measures.tallies import add_up, item_sums, ratio

Columns = dict[str, Floats]


class Distances(NamedTuple):
    """Each answer's disagreement, and how many of its values have another to be compared with."""

    disagreement: Disagreement
    values: Floats


@dataclass(frozen=True, eq=False)
class Pairs(ABC):
    """The answers that share their item with another, under one distance."""

    shard: Shard
    distance: str
    points: Floats | None = None  # (sets,) where the answers choose among points on a scale

    mean_format: ClassVar[str]  # of a label's mean over the answers

    @classmethod
    def prepare(cls, shard: Shard, distance: str, labels: tuple[str, ...], ordered: bool) -> "Pairs":
        """`ordered` says that the labels were listed by rank."""
        return cls(shard, distance)

    @abstractmethod
    def _distances(self, distance: str) -> Distances: ...

    @abstractmethod
    def _by_label(self) -> tuple[Disagreement, Columns]:
        """(items, labels) sums of disagreement, and each label's raw agreement."""

    def commonest(self) -> tuple[Bools, float] | None:
        """The labels of the commonest answer and its share of all, where answers are sets of labels."""
        return None

    @cached_property
    def distances(self) -> Distances:
        return self._distances(self.distance)

    @cached_property
    def _equal(self) -> Floats:
        """(answers,) agreement with the item's other answers, where only equality counts."""
        unequal = self.distances if self.distance == "nominal" else self._distances("nominal")
        return unequal.values - unequal.disagreement.observed

    @property
    def alpha(self) -> float:
        observed, chance, _ = self.distances.disagreement
        return float(alpha(observed.sum(), chance.sum()))

    @property
    def raw(self) -> float:
        return float(ratio(self._equal.sum(), self.distances.values.sum()))

    @cached_property
    def interval(self) -> tuple[float, float]:
        observed, _, expected = self.distances.disagreement.by(self.shard.item)
        low, high = column_intervals(observed[:, None], expected[:, None])[:, 0]
        return float(low), float(high)

    def by_label(self) -> Columns:
        sums, raw = self._by_label()
        low, high = column_intervals(sums.observed, sums.expected)
        return {"alpha": alpha(sums.observed.sum(axis=0), sums.chance.sum(axis=0)), "low": low, "high": high} | raw

    def by_item(self) -> Columns:
        """Each item's disagreement against the whole study's chance. Its answers are resampled."""
        shard, (distances, values) = self.shard, self.distances
        chance = values * np.nan_to_num(ratio(distances.chance.sum(), values.sum()))
        mean = distances.by(shard.item, shard.n_items).observed[shard.item] / shard.counts[shard.item]
        place = np.arange(shard.n_answers) - shard.starts[shard.item]
        columns = self._by(shard.item, shard.n_items, place, 2 * distances.observed - mean, chance)
        return columns | {"high": np.minimum(columns["high"], 1)}

    def annotator_alphas(self) -> Floats:
        """Each person's distance from their items' other answers, against their distance from all answers."""
        observed, chance, _ = self.distances.disagreement.by(self.shard.annotator, self.shard.task.n_annotators)
        return alpha(observed, chance)

    def by_annotator(self) -> Columns:
        """The same with intervals, which take much longer."""
        shard, (observed, chance, _) = self.shard, self.distances.disagreement
        return self._by(shard.annotator, shard.task.n_annotators, shard.item, observed, chance)

    def _by(self, group: Ints, groups: int, unit: Ints, observed: Floats, chance: Floats) -> Columns:
        top, bottom, equal, count = (
            add_up(group, column, groups) for column in (observed, chance, self._equal, self.distances.values)
        )
        low, high = intervals(group, unit, observed, chance, groups)
        return {"alpha": alpha(top, bottom), "low": low, "high": high, "raw_agreement": ratio(equal, count)}


@dataclass(frozen=True, eq=False)
class ChoicePairs(Pairs):
    mean_format = ".1%"

    @classmethod
    def prepare(cls, shard: Shard, distance: str, labels: tuple[str, ...], ordered: bool) -> Pairs:
        if distance in SIMILARITIES:
            return cls(shard, distance)
        try:
            points = np.array(labels, float)
        except ValueError:
            if not ordered:
                raise InputError(
                    f"{distance} needs labels in an order, and these are not numbers. Name each with "
                    f"{option('labels')}, from lowest to highest, or use {option('distance', 'nominal')}."
                ) from None
            points = np.arange(len(labels), dtype=float)
        return cls(shard, distance, points[shard.task.sets.argmax(axis=1)])

    def _distances(self, distance: str) -> Distances:
        shard = self.shard
        if distance in SIMILARITIES or self.points is None:
            disagreement = between_sets(shard.item, shard.choice, shard.task.sets, SIMILARITIES[distance])
        else:
            disagreement = between_values(shard.item, self.points[shard.choice], distance)
        return Distances(disagreement, np.ones(shard.n_answers))

    def _by_label(self) -> tuple[Disagreement, Columns]:
        ticked = item_sums(self.shard)[0]
        sums = between_ticks(ticked, self.shard.counts)
        unequal = sums.observed.sum(axis=0)
        raw = 1 - ratio(unequal, np.array(float(self.shard.n_answers)))
        return sums, {"raw_agreement": raw, "positive_agreement": 1 - ratio(unequal, 2 * ticked.sum(axis=0))}

    def commonest(self) -> tuple[Bools, float]:
        counts = np.bincount(self.shard.choice)
        return self.shard.task.sets[[counts.argmax()]], float(counts.max() / self.shard.n_answers)


@dataclass(frozen=True, eq=False)
class RatingPairs(Pairs):
    """Ratings add up over labels, each compared only with its own."""

    _known: dict[str, list[tuple[Ints, Disagreement]]] = field(default_factory=dict, init=False)

    mean_format = ".2f"

    def _labels(self, distance: str) -> list[tuple[Ints, Disagreement]]:
        """For each label, the answers whose rating has a peer, and their disagreement."""
        if distance not in self._known:
            item, self._known[distance] = self.shard.item, []
            for values in self.shard.vectors().T:
                rated = ~np.isnan(values)
                rows = np.flatnonzero(rated & (np.bincount(item, rated)[item] > 1))
                self._known[distance].append((rows, between_values(item[rows], values[rows], distance)))
        return self._known[distance]

    def _distances(self, distance: str) -> Distances:
        sums = np.zeros((4, self.shard.n_answers))
        for rows, disagreement in self._labels(distance):
            for total, part in zip(sums, (*disagreement, np.ones(len(rows))), strict=True):
                np.add.at(total, rows, part)
        return Distances(Disagreement(*sums[:3]), sums[3])

    def _by_label(self) -> tuple[Disagreement, Columns]:
        shard = self.shard
        each = [part.by(shard.item[rows], shard.n_items) for rows, part in self._labels(self.distance)]
        count, unequal = np.array([(len(rows), part.observed.sum()) for rows, part in self._labels("nominal")]).T
        return Disagreement(*np.stack(each, axis=-1)), {"raw_agreement": 1 - ratio(unequal, count)}


PAIRS: dict[str, type[Pairs]] = {"single": ChoicePairs, "multi": ChoicePairs, "ratings": RatingPairs}
