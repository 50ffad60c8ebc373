"""`agreement` and `evaluate` on comparisons: split-half reliability, and the tuples that a reliability will take."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import Question
from descant.core.errors import InputError, TooFewAnswers, option
from descant.core.progress import track
from descant.io.result import Result, account_lines
from descant.io.writing import FileContent
from descant.measures.evaluation import Setup
from descant.measures.split_half import (
    CORRELATIONS,
    FARTHEST,
    correlate_halves,
    number_of_splits,
    reliability_by_tuples,
    tuple_codes,
    tuples_needed,
)

USUAL_TARGET = 0.9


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
