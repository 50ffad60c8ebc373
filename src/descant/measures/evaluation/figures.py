"""What `evaluate` returns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from descant.io.result import Result
from descant.measures.evaluation.planning import REACH

AGAINST = {
    "held-out": "each answer that the model did not see. People disagree, so even a perfect estimate misses some",
    "paper": "the most frequent set of all answers. Those include the model's own, which flatters it, and mv most",
    "truth": "the truth file",
}
HEADINGS = {"f1": "F1", "macro-f1": "Macro-F1", "smc": "SMC", "jaccard": "Jaccard", "exact": "exact", "rmse": "RMSE"}


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Result):
    """Every table starts with `model`. See docs/evaluate.md."""

    scores: pl.DataFrame
    label_scores: pl.DataFrame
    forecast: pl.DataFrame
    plan: pl.DataFrame
    settings: dict[str, Any]
    notes: tuple[str, ...]

    shown = ("scores", "plan")

    @cached_property
    def label_means(self) -> pl.DataFrame:
        """Means over the labels for which a figure is measurable."""
        figures = pl.col("precision", "recall", "f1")
        grouped = self.label_scores.group_by("model", "size", maintain_order=True)
        return grouped.agg(figures.mean(), figures.count().name.suffix("_labels"))

    def facts(self) -> dict[str, Any]:
        return self.settings | {
            "notes": list(self.notes),
            "scores": self.scores.to_dicts(),
            "plan": self.plan.to_dicts(),
        }

    def summary(self) -> str:
        scored = f"Scored {self.settings['items']:,} items against {AGAINST[self.settings['gold']]}."
        # F1 is decided by the common labels, so what becomes of the rare ones is shown beside it.
        metrics = ("f1", "macro-f1") if self.settings["metric"] == "f1" else (self.settings["metric"],)
        tables = [line for metric in metrics for line in ("", *self._scores(metric))]
        return "\n".join([*self.notes, scored, *tables, *self._unmeasurable(), "", *self._plan()])

    def _scores(self, metric: str) -> Iterator[str]:
        rows, baseline = self.scores.filter(metric=metric), self.settings["baseline"]
        yield f"{HEADINGS[metric]} by answers per item (* surely better than {baseline}, ! surely worse, at 95%):"
        if metric == "macro-f1" and self.settings["gold"] == "held-out":
            yield "Each label counts alike, against the majority of the unseen answers. Compare within a column."
        yield " " * 12 + "".join(f"{mean:>8.4g} " for mean in rows.filter(model=baseline)["answers"].round(1))
        for (model,), part in rows.group_by("model", maintain_order=True):
            yield f"{model:12}" + "".join(map(starred, part.iter_rows(named=True)))

    def _unmeasurable(self) -> Iterator[str]:
        never = self.label_scores.group_by("label", maintain_order=True).agg(pl.col("support").sum()).filter(support=0)
        if len(never):
            yield f"Recall is not measurable for {', '.join(never['label'])}: never in the gold."

    def _plan(self) -> Iterator[str]:
        settings, target = self.settings, self.plan["target"][0]
        if target is None:
            yield f"There is no plan, since {HEADINGS[settings['metric']]} is not measurable: no label is ever given."
            return
        source = "" if settings["target"] is not None else f", the best that {settings['baseline']} scored here"
        priced = "" if settings["price"] is None else f", and the cost of {settings['study_items']:,} items"
        yield f"Answers per item to reach {HEADINGS[settings['metric']]} {target:.3f}{source}{priced}:"
        for row in self.plan.iter_rows(named=True):
            if row["answers_per_item"] is None:
                last = self.forecast.filter(model=row["model"]).row(-1, named=True)
                said = f"not reached by {last['answers_per_item']:,}, with {last['score']:.3f} ({last['basis']})"
            else:
                ends = "" if row["low"] is None else f"; 95% interval {row['low']} to {row['high'] or 'out of reach'}"
                cost = "" if row["cost"] is None else f", costing {row['cost']:,.2f}"
                said = f"{row['answers_per_item']:,}{cost} ({row['basis']}{ends})"
            yield f"{row['model']:12}{said}"
        if "extrapolated" in self.plan["basis"]:
            yield f"Extrapolations assume a curve, and stop at {REACH} times the pilot. Intervals leave out that doubt."

    def files(self) -> dict[str, Any]:
        names = ["scores", "forecast", "plan", *(["label_scores", "label_means"] if len(self.label_scores) else [])]
        return {f"{name}.csv": getattr(self, name) for name in names} | {"evaluation.json": self.facts()}

    def input_paths(self) -> Iterable[str]:
        return list(self.settings["inputs"])


def starred(row: dict[str, Any]) -> str:
    if row["score"] is None:
        return f"{'-':>8} "
    above, below = (row["gain_low"] or 0) > 0, (row["gain_high"] or 0) < 0
    return f"{row['score']:>8.3f}" + (" " if above == below else "*" if above != (row["metric"] == "rmse") else "!")
