"""The coefficients that reviewers expect beside alpha. Each is a function of sums over items, and so is resampled."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints, sum_rows
from descant.core.dataset import Codebook
from descant.measures.agreement.pairs import Pairs
from descant.measures.bootstrap import FEWEST_UNITS, Resamples, with_ends
from descant.measures.tallies import add_up, item_sums, ratio, shuffled_places

SCHEMA: dict[str, Any] = dict.fromkeys(("coefficient", "label", "first", "second"), pl.String) | {"items": pl.Int64}
SCHEMA |= dict.fromkeys(("value", "low", "high"), pl.Float64)
# Cohen's kappa is given for each pair of annotators in a team of at most this many.
LARGEST_TEAM = 10
MOST_CATEGORIES = 101
# Small studies are split in half many times, since one split of few answers says little.
MOST_SPLITS, ANSWERS_TO_SPLIT = 100, 100_000

Row = dict[str, Any]
# Coefficients by name. Each is (1 + resamples,): the data as it is, then its resamples.
Figures = dict[str, Floats]


def fleiss_and_gwet(agreement: Floats, shares: Floats) -> Figures:
    """From the mean share of an item's pairs that agree, and (resamples, categories) the mean shares of its answers."""
    same = (shares**2).sum(axis=1)
    gwet = (1 - same) / max(shares.shape[1] - 1, 1)
    return {
        "fleiss_kappa": ratio(agreement - same, (1 - same).round(12)),
        "gwet_ac1": ratio(agreement - gwet, 1 - gwet),
    }


def one_way_icc(items: Floats, n: Floats, n2: Floats, total: Floats, squares: Floats, between: Floats) -> Figures:
    """ICC(1,1) and ICC(1,k) of Shrout and Fleiss (1979), for any number of ratings to an item.

    The arguments are sums over items of 1, ratings, ratings squared, their total, their squares, and total² / ratings.
    """
    among, within = ratio(between - total**2 / n, items - 1), ratio(squares - between, n - items)
    k = ratio(n - n2 / n, items - 1)
    return {"icc_1_1": ratio(among - within, among + (k - 1) * within), "icc_1_k": ratio(among - within, among)}


def two_way_icc(items: Floats, squares: Floats, between: Floats, raters: Floats) -> Figures:
    """ICC(2) and ICC(3), where everyone rated every item. `raters` is (resamples, raters) each one's total."""
    k, level = raters.shape[1], raters.sum(axis=1) ** 2 / (items * raters.shape[1])
    of_items, of_raters = between - level, (raters**2).sum(axis=1) / items - level
    error = ratio(squares - level - of_items - of_raters, (items - 1) * (k - 1))
    among = ratio(of_items, items - 1)
    leniency = (of_raters / (k - 1) - error) / items
    return {
        "icc_2_1": ratio(among - error, among + (k - 1) * error + k * leniency),
        "icc_2_k": ratio(among - error, among + leniency),
        "icc_3_1": ratio(among - error, among + (k - 1) * error),
        "icc_3_k": ratio(among - error, among),
    }


def pearson(n: Floats, x: Floats, y: Floats, xx: Floats, yy: Floats, xy: Floats) -> Floats:
    return ratio(n * xy - x * y, np.sqrt(np.maximum((n * xx - x**2) * (n * yy - y**2), 0)).round(9))


@dataclass(frozen=True, eq=False)
class Coefficients:
    """Of the items that have two answers or more."""

    pairs: Pairs
    book: Codebook

    def table(self) -> pl.DataFrame:
        rows = [] if np.isnan(self.pairs.alpha) else list(BY_KIND[self.book.task.kind.name](self))
        return pl.DataFrame(rows, SCHEMA).fill_nan(None).drop_nulls("value")

    def of_single_choices(self) -> Iterator[Row]:
        shard, points = self.pairs.shard, self.pairs.points
        yield from self._categories(item_sums(shard)[0], None)
        yield from self._cohen(
            shard.choice if points is None else points[shard.choice], None, weighted=points is not None
        )
        if points is not None:
            yield from self._ratings(points[shard.choice], None)

    def of_sets(self) -> Iterator[Row]:
        shard = self.pairs.shard
        for label, ticked, ticks in zip(self.book.labels, item_sums(shard)[0].T, shard.task.sets.T, strict=True):
            yield from self._categories(np.column_stack([ticked, shard.counts - ticked]), label)
            yield from self._cohen(ticks[shard.choice], label, weighted=False)

    def of_ratings(self) -> Iterator[Row]:
        for label, values in zip(self.book.labels, self.pairs.shard.vectors().T, strict=True):
            yield from self._cohen(values, label, weighted=True)
            yield from self._ratings(values.astype(float), label)

    def _categories(self, counts: Floats, label: str | None) -> Iterator[Row]:
        items = np.flatnonzero(self.pairs.shard.counts)
        counts, n = counts[items], self.pairs.shard.counts[items]
        sums = self._resampled(
            items, np.ones(len(n)), (counts * (counts - 1)).sum(axis=1) / n / (n - 1), counts / n[:, None]
        )
        yield from self._rows(fleiss_and_gwet(sums[1] / sums[0], (sums[2:] / sums[0]).T), len(items), label)

    def _cohen(self, values: np.ndarray, label: str | None, *, weighted: bool) -> Iterator[Row]:
        if self._team is None:
            return
        grid = np.where(self._team >= 0, values[self._team], np.nan)
        points = np.unique(grid[~np.isnan(grid)])
        if weighted and len(points) > MOST_CATEGORIES:
            return
        apart = np.abs(points[:, None] - points)
        distances = {"cohen_kappa": np.sign(apart)}
        if weighted:
            distances |= {"cohen_kappa_linear": apart, "cohen_kappa_quadratic": apart**2}
        for people in combinations(range(grid.shape[1]), 2):
            items = np.flatnonzero(~np.isnan(grid[:, people]).any(axis=1))
            if len(items) < (FEWEST_UNITS if grid.shape[1] > 2 else 1):
                continue
            ours, theirs = np.searchsorted(points, grid[items][:, people].T)
            first, second = (self._resampled(items, np.eye(len(points))[each]).T for each in (ours, theirs))
            figures = {}
            for name, distance in distances.items():
                expected = ((first @ distance) * second).sum(axis=1) / first.sum(axis=1)
                figures[name] = 1 - ratio(self._resampled(items, distance[ours, theirs])[0], expected)
            names = dict(
                zip(("first", "second"), self.book.annotators.gather(self._members[list(people)]), strict=True)
            )
            yield from (row | names for row in self._rows(figures, len(items), label))

    def _ratings(self, values: Floats, label: str | None) -> Iterator[Row]:
        shard, rated = self.pairs.shard, ~np.isnan(values)
        values = np.where(rated, values - values[rated][:1].sum(), 0)  # so that equal ratings are exactly zero

        def by_item(column: Floats) -> Floats:
            return add_up(shard.item, column, shard.n_items)

        items = np.flatnonzero(by_item(rated) > 1)
        if len(items) < 2:
            return
        n, total, squares = (by_item(column)[items] for column in (rated, values, values**2))
        sums = self._resampled(items, np.ones(len(n)), n, n**2, total, squares, total**2 / n)
        figures = one_way_icc(*sums)
        raters = np.unique(shard.annotator[rated]) if n.min() == n.max() else ()
        if len(raters) == n[0] and not shard.task.anonymous:
            grid = values[rated & np.isin(shard.item, items)].reshape(len(items), -1)
            if (shard.annotator[rated & np.isin(shard.item, items)].reshape(grid.shape) == raters).all():
                figures |= two_way_icc(sums[0], sums[4], sums[5], self._resampled(items, grid).T)
        moments = np.zeros((6, len(items)))
        for half in self._halves:
            x, y = (ratio(by_item(values * side), by_item(rated & side))[items] for side in (half, ~half))
            moments += np.nan_to_num(np.stack([x**0, x, y, x * x, y * y, x * y]) * ~np.isnan(x + y))
        figures["split_half"] = pearson(*self._resampled(items, *moments))
        yield from self._rows(figures, len(items), label)

    @cached_property
    def _resamples(self) -> Resamples:
        answered = self.pairs.shard.counts > 0
        resamples = Resamples.draw(np.flatnonzero(answered), seed=0)
        return resamples._replace(bin=resamples.bin[np.cumsum(answered) - 1])

    def _resampled(self, items: Ints, *columns: Floats) -> Floats:
        """(columns, 1 + resamples) the sums of figures about these items."""
        bins, weights = self._resamples
        return np.asarray(weights @ sum_rows(bins[items], weights.shape[1], np.column_stack(columns))).T

    @cached_property
    def _members(self) -> Ints:
        return np.flatnonzero(np.bincount(self.pairs.shard.annotator))

    @cached_property
    def _team(self) -> Ints | None:
        """(items, members) each member's last answer to each item, or -1. None for a larger crowd."""
        shard = self.pairs.shard
        if not 2 <= len(self._members) <= LARGEST_TEAM:
            return None
        answers = np.full((shard.n_items, len(self._members)), -1)
        answers[shard.item, np.searchsorted(self._members, shard.annotator)] = np.arange(shard.n_answers)
        return answers

    @cached_property
    def _halves(self) -> list[np.ndarray]:
        shard, rng = self.pairs.shard, np.random.default_rng(0)
        splits = int(np.clip(ANSWERS_TO_SPLIT // shard.n_answers, 1, MOST_SPLITS))
        return [shuffled_places(shard, rng) < (shard.counts // 2)[shard.item] for _ in range(splits)]

    @staticmethod
    def _rows(figures: Figures, items: int, label: str | None) -> Iterator[Row]:
        for name, resampled in figures.items():
            ends = with_ends(resampled if items >= FEWEST_UNITS else resampled[:1])
            figure = dict(zip(("value", "low", "high"), map(float, ends), strict=True))
            yield {"coefficient": name, "label": label, "items": items} | figure


BY_KIND: dict[str, Callable[[Coefficients], Iterator[Row]]] = {
    "single": Coefficients.of_single_choices,
    "multi": Coefficients.of_sets,
    "ratings": Coefficients.of_ratings,
}
