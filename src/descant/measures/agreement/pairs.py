"""Alpha of one set of answers: overall, and by label, item and annotator."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from descant.core.arrays import Floats, Ints
from descant.core.shard import Shard
from descant.measures.agreement.bootstrap import column_intervals, intervals
from descant.measures.agreement.disagreement import Disagreement, alpha, between_sets, between_ticks, between_values
from descant.measures.agreement.sets import SIMILARITIES
from descant.measures.tallies import add_up, item_sums, ratio

Columns = dict[str, Floats]


class Spread(NamedTuple):
    """Each answer's disagreement, and how many of its values have another to be compared with."""

    distances: Disagreement
    values: Floats


@dataclass(frozen=True, eq=False)
class Pairs:
    """The answers that share their item with another, under one distance."""

    shard: Shard
    distance: str
    # (sets,) for single choices that are points on a scale.
    points: Floats | None = None

    @classmethod
    def among(cls, shard: Shard, distance: str, points: Floats | None = None) -> "Pairs":
        return cls(shard.keep(shard.counts[shard.item] > 1), distance, points)

    def _rated(self, distance: str) -> list[tuple[Ints, Disagreement]]:
        """For each label, the answers whose rating has a peer, and their disagreement."""
        item = self.shard.item
        labels: list[tuple[Ints, Disagreement]] = []
        for values in self.shard.vectors().T:
            rated = ~np.isnan(values)
            rows = np.flatnonzero(rated & (np.bincount(item, rated)[item] > 1))
            labels.append((rows, between_values(item[rows], values[rows], distance)))
        return labels

    @cached_property
    def _rated_labels(self) -> list[tuple[Ints, Disagreement]]:
        return self._rated(self.distance)

    @cached_property
    def _equal_ratings(self) -> list[tuple[Ints, Disagreement]]:
        return self._rated_labels if self.distance == "nominal" else self._rated("nominal")

    def _pool(self, labels: list[tuple[Ints, Disagreement]]) -> Spread:
        """Ratings add up over labels, each compared only with its own."""
        sums = np.zeros((4, self.shard.n_answers))
        for rows, distances in labels:
            for total, part in zip(sums, (*distances, np.ones(len(rows))), strict=True):
                np.add.at(total, rows, part)
        return Spread(Disagreement(*sums[:3]), sums[3])

    def _chosen(self, distance: str) -> Spread:
        shard = self.shard
        if distance in SIMILARITIES or self.points is None:
            distances = between_sets(shard.item, shard.choice, shard.task.sets, SIMILARITIES[distance])
        else:
            distances = between_values(shard.item, self.points[shard.choice], distance)
        return Spread(distances, np.ones(shard.n_answers))

    @cached_property
    def spread(self) -> Spread:
        return self._chosen(self.distance) if self.shard.values is None else self._pool(self._rated_labels)

    @cached_property
    def _equal(self) -> Floats:
        """(answers,) agreement with the item's other answers, where only equality counts."""
        if self.distance == "nominal":
            unequal = self.spread
        else:
            unequal = self._chosen("nominal") if self.shard.values is None else self._pool(self._equal_ratings)
        return unequal.values - unequal.distances.observed

    @property
    def alpha(self) -> float:
        observed, chance, _ = self.spread.distances
        return float(alpha(observed.sum(), chance.sum()))

    @property
    def raw(self) -> float:
        return float(ratio(self._equal.sum(), self.spread.values.sum()))

    @cached_property
    def interval(self) -> tuple[float, float]:
        observed, _, expected = self.spread.distances.by(self.shard.item)
        low, high = column_intervals(observed[:, None], expected[:, None])[:, 0]
        return float(low), float(high)

    def by_label(self) -> Columns:
        shard = self.shard
        if shard.values is None:
            ticked = item_sums(shard)[0]
            sums, count = between_ticks(ticked, shard.counts), np.full(shard.task.n_labels, float(shard.n_answers))
            unequal = sums.observed.sum(axis=0)
            extra = {"positive_agreement": 1 - ratio(unequal, 2 * ticked.sum(axis=0))}
        else:
            each = [distances.by(shard.item[rows], shard.n_items) for rows, distances in self._rated_labels]
            sums = Disagreement(*np.stack(each, axis=-1))
            count = np.array([float(len(rows)) for rows, _ in self._rated_labels])
            unequal, extra = np.array([distances.observed.sum() for _, distances in self._equal_ratings]), {}
        low, high = column_intervals(sums.observed, sums.expected)
        figure = alpha(sums.observed.sum(axis=0), sums.chance.sum(axis=0))
        return {"alpha": figure, "low": low, "high": high, "raw_agreement": 1 - ratio(unequal, count)} | extra

    def by_item(self) -> Columns:
        """Each item's disagreement against the whole study's chance. Its answers are resampled."""
        shard, (distances, values) = self.shard, self.spread
        chance = values * np.nan_to_num(ratio(distances.chance.sum(), values.sum()))
        mean = distances.by(shard.item, shard.n_items).observed[shard.item] / shard.counts[shard.item]
        place = np.arange(shard.n_answers) - shard.starts[shard.item]
        columns = self._by(shard.item, shard.n_items, place, 2 * distances.observed - mean, chance)
        return columns | {"high": np.minimum(columns["high"], 1)}

    def by_annotator(self) -> Columns:
        """Each person's distance from their items' other answers, against their distance from all answers."""
        shard, (observed, chance, _) = self.shard, self.spread.distances
        return self._by(shard.annotator, shard.task.n_annotators, shard.item, observed, chance)

    def _by(self, group: Ints, groups: int, unit: Ints, observed: Floats, chance: Floats) -> Columns:
        top, bottom, equal, count = (
            add_up(group, column, groups) for column in (observed, chance, self._equal, self.spread.values)
        )
        low, high = intervals(group, unit, observed, chance, groups)
        return {"alpha": alpha(top, bottom), "low": low, "high": high, "raw_agreement": ratio(equal, count)}
