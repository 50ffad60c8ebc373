"""From a pilot's scores to the answers that a given quality will take."""

from typing import Any

import numpy as np
import polars as pl

from descant.core.arrays import Floats
from descant.measures.bootstrap import with_ends
from descant.measures.evaluation.experiment import Trial

# A forecast goes at most this many times beyond the largest size measured, and needs so many sizes.
REACH = 3
FEWEST_SIZES = 3
# Larger offsets allow nearly straight curves, which promise too much on real crowds.
OFFSETS = np.array([0, 0.25, 0.5, 1])
LONGEST_CURVE = 200


def curve(answers: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """Whole numbers of answers per item, and the (resamples, numbers) scores expected there.

    Between the measured `answers`, scores are interpolated in 1 / answers. Beyond them, they rise or fall from the
    last as the best fitting `limit - gap / (answers + offset)` does.
    """
    last = np.ceil(answers[-1] - 1e-9)
    top = last * (REACH if len(answers) >= FEWEST_SIZES else 1)
    first = np.ceil(answers[0] - 1e-9)
    wanted = np.unique(np.concatenate([np.arange(first, min(top, first + LONGEST_CURVE) + 1), np.ceil(answers - 1e-9)]))
    between = np.array([np.interp(-1 / wanted, -1 / answers, unit) for unit in np.eye(len(answers))])
    expected = scores @ between
    if top > last:
        shapes = -1 / (answers + OFFSETS[:, None])
        # Larger sizes say more about what lies beyond them.
        weight = answers / answers.sum()
        shapes -= (shapes @ weight)[:, None]
        norms = shapes**2 @ weight
        gaps = scores @ (shapes * weight).T / norms
        best = (gaps**2 * norms).argmax(1)[:, None]
        offset, gap = OFFSETS[best], np.take_along_axis(gaps, best, axis=1)
        expected += gap * (1 / (last + offset) - 1 / (np.maximum(wanted, last) + offset))
    return wanted, expected


def forecast(answers: Floats, scores: Floats, metric: str, cost: float | None) -> tuple[pl.DataFrame, Floats]:
    """The table of a model's curve, and the resampled curves behind it. `cost` buys one answer for every item."""
    answers, first = np.unique(answers, return_index=True)
    power = 2 if metric == "rmse" else 1  # it is the squared error that falls as 1 / answers
    wanted, expected = curve(answers, scores[:, first] ** power)
    expected = expected.clip(0, None if metric == "rmse" else 1) ** (1 / power)
    basis = np.select(
        [np.isin(wanted, answers), wanted <= np.ceil(answers[-1])], ["measured", "interpolated"], "extrapolated"
    )
    ends = dict(zip(("score", "low", "high"), with_ends(expected), strict=True))
    columns = {"answers_per_item": wanted.astype(int)} | ends | {"basis": basis}
    return pl.DataFrame(columns | {"cost": wanted * (np.nan if cost is None else cost)}).fill_nan(None), expected


def needed(table: pl.DataFrame, expected: Floats, targets: Floats, metric: str) -> dict[str, Any]:
    """The first row of a forecast that reaches the target; `targets` has one for each resample."""
    reached = (expected - targets[:, None]) * (-1 if metric == "rmse" else 1) >= -1e-9
    rows = np.where(reached.any(1), reached.argmax(1), np.inf)
    row, low, high = (table.row(int(end), named=True) if np.isfinite(end) else {} for end in with_ends(rows))
    return {
        "target": float(targets[0]),
        "answers_per_item": row.get("answers_per_item"),
        "low": low.get("answers_per_item"),
        "high": high.get("answers_per_item"),
        "basis": row.get("basis", "not reached"),
        "cost": row.get("cost"),
    }


def plans(
    trials: list[Trial], column: int, metric: str, target: float | None, baseline: str, cost: float | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Every model's forecast, and its plan. The default target is the baseline's best measured score."""
    plain = [trial.scores[:, column] for trial in trials if trial.model == baseline]
    best = (min if metric == "rmse" else max)(plain, key=lambda scores: scores[0])
    targets = best if target is None else np.full(len(best), target, float)
    tables, rows = [], []
    for model in dict.fromkeys(trial.model for trial in trials):
        own = [trial for trial in trials if trial.model == model]
        scores = np.column_stack([trial.scores[:, column] for trial in own])
        table, expected = forecast(np.array([trial.answers for trial in own]), scores, metric, cost)
        tables.append(table.select(pl.lit(model).alias("model"), pl.lit(metric).alias("metric"), "*"))
        rows.append({"model": model, "metric": metric} | needed(table, expected, targets, metric))
    kinds = dict.fromkeys(("answers_per_item", "low", "high"), pl.Int64) | {"cost": pl.Float64}
    return pl.concat(tables), pl.DataFrame(rows, schema_overrides=kinds).fill_nan(None)
