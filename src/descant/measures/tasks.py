"""What a task was like for its crowd, before any filter: workloads, times, controls and emotions."""

import numpy as np
import polars as pl

from descant.core.dataset import Question
from descant.io.lexicon import Lexicon
from descant.measures.tallies import mean_answers, ratio
from descant.screening.controls import OptionSet, closest_key, mark, passing


def workloads(task: Question) -> pl.DataFrame:
    """For each annotator: real answers, controls met, their share, and the median seconds of a real answer."""
    shard, names = task.shard, task.codebook.annotators
    met = np.zeros(0, int) if task.checks is None else task.checks.annotator
    table = pl.DataFrame({"annotator": names}).with_columns(
        pl.Series(name, np.bincount(who, minlength=len(names))[: len(names)])
        for name, who in (("answers", shard.annotator), ("controls", met))
    )
    seconds = pl.Series(dtype=pl.Float64).clear(len(names))
    if shard.seconds is not None and len(names):
        times = (
            pl.DataFrame({"who": shard.annotator, "seconds": shard.seconds}, nan_to_null=True).group_by("who").median()
        )
        seconds = seconds.scatter(times["who"], times["seconds"])
    return table.with_columns(
        control_share=pl.col("controls") / (pl.col("controls") + pl.col("answers")), median_seconds=seconds
    )


def overview(task: Question, people: pl.DataFrame) -> pl.DataFrame:
    """One row. `people` is the task's workloads."""
    passed = pl.Series([] if task.checks is None else passing(task.checks, task.labels), dtype=pl.Boolean)
    seconds = pl.Series([] if task.shard.seconds is None else task.shard.seconds).cast(pl.Float64).fill_nan(None)
    counts = {"terms": int((task.shard.counts > 0).sum()), "annotators": len(people), "answers": task.shard.n_answers}
    figures = {
        "control_ratio": len(passed) / (len(passed) + task.shard.n_answers),
        "controls_passed": passed.mean(),
        "median_control_share": people["control_share"].median(),
        "mean_seconds": seconds.mean(),
        "median_seconds": seconds.median(),
        "mean_workload": people["answers"].mean(),
        "median_workload": people["answers"].median(),
    }
    return pl.DataFrame([counts | figures], schema_overrides=dict.fromkeys(figures, pl.Float64))


def control_f1(task: Question) -> pl.DataFrame:
    """Each label's F1 on the controls, and how many answers were to controls that have it as their key."""

    def ticks(response: OptionSet, keys: tuple[OptionSet, ...]) -> list[list[bool]]:
        key = closest_key(response, keys)
        return [[label in ticked for label in task.labels] for ticked in (key, response, key & response)]

    if task.checks is None or not len(task.checks.control):
        return pl.DataFrame(schema={"label": pl.String, "answers": pl.Int64, "f1": pl.Float64})
    right, given, both = mark(task.checks, ticks).sum(axis=0)
    f1 = ratio(2.0 * both, np.where(right > 0, right + given, 0.0))
    return pl.DataFrame({"label": task.labels, "answers": right, "f1": f1}, nan_to_null=True)


def distribution(task: Question, reference: Lexicon | None, rows: pl.Series) -> pl.DataFrame:
    """Each label's share of the answers and, on the terms in common (`rows`), its mean share in the reference."""
    share, error = mean_answers(task.shard)
    table = pl.DataFrame({"label": task.labels, "share": share, "standard_error": error}, nan_to_null=True)
    if reference is None:
        return table
    vectors = reference.vectors[rows.drop_nulls().to_numpy()]
    shares = pl.DataFrame(vectors[vectors.any(axis=1)], reference.labels, orient="row").mean().row(0)
    theirs = pl.DataFrame({"label": reference.labels, "reference_share": pl.Series(shares, dtype=pl.Float64)})
    return table.join(theirs, "label", "left", maintain_order="left")
