"""The comparison of Haralabopoulos et al. (2020): every filter across its settings, for several tasks side by side."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from descant.core.dataset import Question
from descant.core.errors import InputError, collected_warnings, option
from descant.core.phrases import quoted
from descant.core.progress import track
from descant.core.scheme import Scheme
from descant.core.shard import Shard
from descant.engine import InMemory
from descant.io.files import Loader
from descant.io.lexicon import Lexicon, read_lexicon
from descant.io.options import Source
from descant.io.result import Result
from descant.measures import tasks as describe
from descant.measures.lexicon import adjusted_score, diversity, regress, spearman, terms_of
from descant.measures.tallies import item_sums, ratio
from descant.screening import ON_CONTROLS, RULES, judge
from descant.screening.verdicts import DROP_ALL

BARS = {
    "threshold": (0.2, 0.3, 0.4, 0.5),
    "majority": (0.6, 0.7, 0.8, 0.9, 1.0),
    "f1": (0.8, 0.9, 1.0),
    "evidence": (0.5, 0.9, 0.99),
}
LINE = {"reference_diversity": pl.Int64, "fitted": pl.Float64, "low": pl.Float64, "high": pl.Float64}
HEADINGS = {
    "terms_left": "terms",
    "mean_rho": "rho",
    "adjusted_score": "adjusted",
    "diversity": "diversity",
    "redundancy": "redundancy",
    "exclusion": "exclusion",
}


@dataclass(frozen=True, eq=False, repr=False)
class FilterComparison(Result):
    """Every table starts with `task`; the first three go on with `rule` and `bar`. See docs/lexicons.md."""

    filters: pl.DataFrame
    terms: pl.DataFrame
    diversity: pl.DataFrame
    tasks: pl.DataFrame
    workloads: pl.DataFrame
    control_f1: pl.DataFrame
    distribution: pl.DataFrame
    inputs: tuple[str, ...]

    shown = ("filters", "tasks")

    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name).to_dicts() for name in ("tasks", "filters", "control_f1", "distribution")}

    def summary(self) -> str:
        parts, shown = [], {name: heading for name, heading in HEADINGS.items() if name in self.filters}
        for task in self.tasks.iter_rows(named=True):
            lines = [
                f"{task['task']}: {task['terms']:,} terms, {task['annotators']:,} annotators, "
                f"{task['answers']:,} answers; controls were {task['control_ratio']:.0%} of the questions.",
                *self._remarks(task),
                f"{'rule':10}{'bar':>5}" + "".join(f"{heading:>12}" for heading in shown.values()),
            ]
            for row in self.filters.filter(task=task["task"]).iter_rows(named=True):
                bar = "" if row["bar"] is None else f"{row['bar']:g}"
                lines.append(f"{row['rule']:10}{bar:>5}" + "".join(f"{cell(row[name]):>12}" for name in shown))
            parts.append("\n".join(lines))
        return "\n\n".join(parts)

    def _remarks(self, task: dict[str, Any]) -> Iterator[str]:
        if task["median_workload"] is not None:
            yield f"Median answers per annotator: {task['median_workload']:,g}."
        if task["median_seconds"] is not None:
            yield f"Median seconds per answer: {task['median_seconds']:.1f}."
        if scores := self.control_f1.filter(task=task["task"]).drop_nulls()["label", "f1"].rows():
            yield "F1 on the controls: " + ", ".join(f"{label} {f1:.2f}" for label, f1 in scores) + "."

    def files(self) -> dict[str, pl.DataFrame]:
        names = {"terms": "filter_terms", "diversity": "filter_diversity"}
        tables = {name: table for name, table in vars(self).items() if isinstance(table, pl.DataFrame)}
        return {f"{names.get(name, name)}.csv": table for name, table in tables.items()}


def cell(figure: float | None) -> str:
    return "-" if figure is None else f"{figure:,}" if isinstance(figure, int) else f"{figure:.3f}"


def applicable_filters(task: Question) -> Iterator[tuple[str, float | None]]:
    """The filters that can apply to a task."""
    yield "none", None
    has_controls = task.checks is not None and len(task.checks.control) > 0
    for rule, bars in BARS.items():
        if not task.task.anonymous and rule in task.task.kind.rules and (has_controls or rule not in ON_CONTROLS):
            yield from ((rule, bar) for bar in bars)


def score_filter(
    task: Question, kept: Shard, terms: pl.Series, reference: Lexicon | None, rows: pl.Series
) -> dict[str, pl.DataFrame]:
    """One filter's rows of the tables. `rows` has each item's row of the reference."""
    answered, left = task.shard.counts > 0, kept.counts > 0
    vectors = ratio(*item_sums(kept)) - task.task.scale[0]
    table = pl.DataFrame({"term": terms, "answers": kept.counts, "diversity": diversity(vectors)})
    counts = {"terms_left": int(left.sum())}
    figures = {
        "diversity": table["diversity"].filter(left).mean(),
        "redundancy": kept.n_answers / answered.sum(),
        "exclusion": 1 - kept.n_answers / task.shard.n_answers,
    }
    line = pl.DataFrame(schema=LINE)
    if reference is not None:
        both = np.flatnonzero(left & rows.is_not_null().to_numpy())
        ours = np.nan_to_num(vectors[both][:, [task.labels.index(label) for label in reference.labels]])
        theirs = reference.vectors[rows.gather(both).to_numpy()]
        rho = pl.Series("rho", spearman(ours, theirs), nan_to_null=True)
        columns = rho, pl.Series("reference_diversity", diversity(theirs))
        table = table.with_columns(column.clear(len(table)).scatter(both, column) for column in columns)
        counts |= {"compared": rho.count(), "constant": rho.null_count()}
        mean, median = rho.to_frame().select(mean=pl.mean("rho"), median=pl.median("rho")).row(0)
        fit = regress(diversity(theirs), diversity(ours))
        figures |= {
            "mean_rho": mean,
            "median_rho": median,
            "adjusted_score": mean and adjusted_score(mean, counts["terms_left"], int(answered.sum())),
            "median_adjusted_score": median and adjusted_score(median, counts["terms_left"], int(answered.sum())),
            "diversity_slope": fit and fit.slope,
            "diversity_intercept": fit and fit.intercept,
        }
        line = pl.DataFrame([fit.x, fit.fitted, fit.low, fit.high], LINE, orient="col") if fit else line
    row = pl.DataFrame([counts | figures], schema_overrides=dict.fromkeys(figures, pl.Float64))
    return {"filters": row, "terms": table.filter(answered), "diversity": line}


def sweep_task(task: Question, reference: Lexicon | None, name: str) -> Iterator[tuple[str, pl.DataFrame]]:
    """Pieces of the tables, by the table's name."""
    if not task.shard.n_answers:
        raise InputError(f"{name} has no answers to real items, so there is nothing to compare.")
    terms = terms_of(task.items)
    rows = pl.Series() if reference is None else reference.rows_of(terms).set(pl.Series(task.shard.counts == 0), None)
    if reference is not None and not rows.count():
        raise InputError(
            f"None of the terms of {name}, such as {quoted(terms.head(3))}, is in {reference.name}. "
            f"If those are ids, give the words in the column `text` of {option('items')}."
        )
    people = describe.workloads(task)
    yield "tasks", describe.overview(task, people)
    yield "workloads", task.codebook.typed(people)
    yield "control_f1", describe.control_f1(task)
    yield "distribution", describe.distribution(task, reference, rows)
    shards = InMemory(task.shard.split())
    scored: dict[bytes, dict[str, pl.DataFrame]] = {}
    for rule, bar in track(list(applicable_filters(task)), f"Filtering {name}"):
        # A rule's warnings do not depend on its bar, so they are given at its default only.
        with collected_warnings() if bar and bar != RULES[rule][1] else nullcontext():
            verdicts = judge(shards, task.checks, task.codebook, rule, bar)
        # Neighbouring bars often drop the very same people.
        if (outcome := verdicts.cutoff.tobytes()) not in scored:
            scored[outcome] = score_filter(task, task.shard.keep(verdicts.kept(task.shard)), terms, reference, rows)
        pieces = dict(scored[outcome])
        pieces["filters"] = pieces["filters"].with_columns(annotators_dropped=int((verdicts.cutoff == DROP_ALL).sum()))
        for table, piece in pieces.items():
            yield table, leading(piece, rule=pl.lit(rule), bar=pl.lit(bar, pl.Float64))


def leading(table: pl.DataFrame, **columns: pl.Expr) -> pl.DataFrame:
    return table.with_columns(**columns).select(*columns, *table.columns)


def sweep_filters(tasks: Mapping[str, Question], references: Mapping[str, Source], loader: Loader) -> FilterComparison:
    """Every filter on every task. With several references, a task appears as 'task against reference' for each."""
    pieces = defaultdict(list)

    @cache
    def lexicon(name: str | None, labels: tuple[str, ...]) -> Lexicon | None:
        return None if name is None else read_lexicon(references[name], Scheme(labels), loader)

    names: list[str | None] = [*references] if references else [None]
    for reference, (name, task) in product(names, tasks.items()):
        title = f"{name} against {reference}" if len(references) > 1 else name
        loader.files |= task.account.files
        for table, piece in sweep_task(task, lexicon(reference, task.labels), title):
            pieces[table].append(leading(piece, task=pl.lit(title)))
    tables = {table: pl.concat(parts, how="vertical_relaxed") for table, parts in pieces.items()}
    if references:
        best = pl.col("adjusted_score") == pl.col("adjusted_score").max().over("task", "rule")
        tables["filters"] = tables["filters"].with_columns(best=best.fill_null(False))
    return FilterComparison(**tables, inputs=tuple(loader.files))
