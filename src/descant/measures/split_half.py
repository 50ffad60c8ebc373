"""The reliability of counting scores, as best-worst studies report it (Kiritchenko and Mohammad, 2017).

`agreement` measures it, and `evaluate` forecasts the tuples that a reliability will take.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any, ClassVar

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints
from descant.core.dataset import Question
from descant.core.errors import InputError, TooFewAnswers, option
from descant.core.progress import track
from descant.core.shard import Shard
from descant.io.result import Result, account_lines
from descant.io.writing import FileContent
from descant.measures.evaluation import Setup
from descant.models.scaling.counting import counting_scores, row_codes

# The more answers there are, the less one split differs from another, so large studies need fewer.
MOST_SPLITS, FEWEST_SPLITS, ANSWERS_TO_SPLIT = 100, 10, 3_000_000
CORRELATIONS = ("pearson", "spearman")
# The parts of the tuples at which reliability is measured for a plan. The splits are shared out among them.
PARTS = (0.25, 0.5, 0.75, 1.0)
# A forecast goes no further than so many times the pilot's tuples.
FARTHEST = 4
USUAL_TARGET = 0.9


def tuple_codes(shard: Shard) -> Ints:
    """(answers,) equal for answers that showed the same items, in whatever order."""
    shown, _ = shard.comparisons
    return row_codes(np.sort(shown, axis=1))


def number_of_splits(shard: Shard) -> int:
    return int(np.clip(ANSWERS_TO_SPLIT // shard.n_answers, FEWEST_SPLITS, MOST_SPLITS))


def correlate_halves(shard: Shard, tuples: Ints, rng: np.random.Generator) -> Floats:
    """Both correlations between the scores from two random halves of each tuple's answers.

    An odd answer goes to either half. Items that one half lacks are left out. There is no Spearman-Brown correction.
    """
    shuffled = np.argsort(tuples + rng.random(len(tuples)))
    first = np.empty(len(tuples), bool)
    first[shuffled] = (np.arange(len(tuples)) + rng.integers(2, size=tuples.max() + 1)[tuples[shuffled]]) % 2
    return correlations(counting_scores(shard.keep(first)), counting_scores(shard.keep(~first)))


def correlations(first: Floats, second: Floats) -> Floats:
    """Pearson's and Spearman's, over the pairs that have no NaN."""
    pairs = pl.DataFrame({"a": first, "b": second}).drop_nans()
    return np.array(pairs.select(pl.corr("a", "b"), spearman=pl.corr("a", "b", method="spearman")).row(0), float)


def reliability_by_tuples(shard: Shard, tuples: Ints, rng: np.random.Generator) -> pl.DataFrame:
    """tuples, answers and both correlations, for random parts of the tuples."""
    count, draws, rows = int(tuples.max()) + 1, number_of_splits(shard) // len(PARTS), []
    for size in track(sorted({max(round(part * count), 1) for part in PARTS}), "Splitting the answers"):
        parts = (rng.permutation(count)[tuples] < size for _ in range(draws))
        measured = np.mean([correlate_halves(shard.keep(part), tuples[part], rng) for part in parts], axis=0)
        rows.append((size, round(size * len(tuples) / count), *measured))
    return pl.DataFrame(rows, ["tuples", "answers", *CORRELATIONS], orient="row").fill_nan(None)


def tuples_needed(tuples: int, reliability: float | None, target: float) -> int | None:
    """By the Spearman-Brown formula, from the reliability of so many tuples. None if that is too far to forecast."""
    if reliability is None or reliability <= 0:
        return None
    times = target / (1 - target) * (1 - reliability) / reliability
    return None if times > FARTHEST else max(ceil(times * tuples), 1)


@dataclass(frozen=True, eq=False, repr=False)
class OnTuples(Result):
    answers: Question  # the even round of the screened answers

    def __post_init__(self) -> None:
        if self.answers.shard.n_answers < 2:
            raise TooFewAnswers("Reliability compares two halves of the answers, and there are too few to split.")

    @cached_property
    def _tuples(self) -> Ints:
        return tuple_codes(self.answers.shard)

    @cached_property
    def sizes(self) -> dict[str, int]:
        shard = self.answers.shard
        items, tuples = int(np.count_nonzero(shard.times_shown)), int(self._tuples.max()) + 1
        return {"answers": shard.n_answers, "tuples": tuples, "items": items}

    def opening(self) -> list[str]:
        which = "" if self.answers.even_round is None else ", in the even round"
        counts = "{answers:,} answers to {tuples:,} tuples of {items:,} items".format(**self.sizes)
        return [*account_lines(self.answers.account), f"{counts}{which}."]

    def input_paths(self) -> Iterable[str]:
        return self.answers.account.files


@dataclass(frozen=True, eq=False, repr=False)
class SplitHalf(OnTuples):
    """`.pearson` and `.spearman` are means over the splits. They are None where the halves' scores do not vary."""

    distance: ClassVar[str] = "split-half"
    figures = ("pearson", "spearman")
    shown = ("reliability",)

    @property
    def splits(self) -> int:
        """How many times the answers were split."""
        return number_of_splits(self.answers.shard)

    @cached_property
    def reliability(self) -> pl.DataFrame:
        """correlation, then its mean and its standard deviation over the splits."""
        rng, splits = np.random.default_rng(0), track(range(self.splits), "Splitting the answers")
        each = np.array([correlate_halves(self.answers.shard, self._tuples, rng) for _ in splits])
        long = pl.DataFrame(each, CORRELATIONS, orient="row").fill_nan(None).unpivot(variable_name="correlation")
        return long.group_by("correlation", maintain_order=True).agg(mean=pl.mean("value"), sd=pl.std("value"))

    @property
    def pearson(self) -> float | None:
        return self._mean("pearson")

    @property
    def spearman(self) -> float | None:
        return self._mean("spearman")

    def _mean(self, correlation: str) -> float | None:
        mean: float | None = self.reliability.filter(correlation=correlation)["mean"].item()
        return mean

    def facts(self) -> dict[str, Any]:
        return {"pearson": self.pearson, "spearman": self.spearman, "splits": self.splits, **self.sizes}

    def summary(self) -> str:
        if self.pearson is None:
            return "\n".join([*self.opening(), "There are too few answers for a split-half reliability."])
        figures = f"Split-half reliability: Pearson {self.pearson:.3f}, Spearman {self.spearman:.3f}."
        method = f"These are means over {self.splits} splits of the counting scores, with no Spearman-Brown correction."
        return "\n".join([*self.opening(), figures, method])

    def files(self) -> dict[str, FileContent]:
        return {"agreement.csv": self.reliability, "agreement.json": self.facts()}


@dataclass(frozen=True, eq=False, repr=False)
class TuplePlan(OnTuples):
    setup: Setup

    shown = ("scores", "plan")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.setup.metric not in (None, *CORRELATIONS):
            raise InputError(f"Comparisons are planned by reliability. Give {option('metric')} pearson or spearman.")
        if (target := self.setup.target) is not None and not 0 < target < 1:
            raise InputError(f"{option('target', target)} is not a reliability. Give one between 0 and 1.")

    @cached_property
    def scores(self) -> pl.DataFrame:
        """tuples, answers, pearson and spearman: the reliability of parts of the pilot."""
        return reliability_by_tuples(self.answers.shard, self._tuples, np.random.default_rng(self.setup.seed))

    @cached_property
    def plan(self) -> pl.DataFrame:
        """One row, for tuples that get as many answers each as the pilot's did."""
        metric, target, pilot = self.setup.metric or CORRELATIONS[0], self.setup.target or USUAL_TARGET, self.sizes
        needed = tuples_needed(pilot["tuples"], self.scores[metric][-1], target)
        items = self.setup.study_items or pilot["items"]
        tuples = (pl.lit(needed, pl.Int64) * items / pilot["items"]).ceil().cast(pl.Int64)
        answers = (tuples * pilot["answers"] / pilot["tuples"]).ceil().cast(pl.Int64)
        basis = "not reached" if needed is None else "extrapolated" if needed > pilot["tuples"] else "interpolated"
        return pl.select(
            metric=pl.lit(metric),
            target=target,
            items=items,
            tuples=tuples,
            tuples_per_item=tuples / items,
            answers=answers,
            basis=pl.lit(basis),
            cost=answers * pl.lit(self.setup.price, pl.Float64),
        )

    def facts(self) -> dict[str, Any]:
        return {**self.sizes, "scores": self.scores.to_dicts(), "plan": self.plan.to_dicts()}

    def summary(self) -> str:
        plan, curve = self.plan.row(0, named=True), self.scores.drop_nulls()
        measured = ", ".join(f"{value:.3f} from {tuples:,}" for tuples, value in curve["tuples", plan["metric"]].rows())
        lines = [*self.opening(), f"Split-half reliability ({plan['metric']}) by tuples: {measured or 'too few'}."]
        if plan["tuples"] is None:
            lines.append(f"{plan['target']:g} is not within reach of {FARTHEST} times the pilot's tuples.")
        else:
            cost = "" if plan["cost"] is None else f" They cost {plan['cost']:,.2f}, before controls."
            lines.append(
                "{target:g} takes about {tuples:,} tuples of {items:,} items ({tuples_per_item:.1f} for each item), "
                "and {answers:,} answers ({basis}).".format(**plan)
                + cost
            )
        return "\n".join(lines)

    def files(self) -> dict[str, FileContent]:
        return {"scores.csv": self.scores, "plan.csv": self.plan, "evaluation.json": self.facts()}
