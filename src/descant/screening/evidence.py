"""The default rule. It looks at controls and at impossible speed, and never at what people answered to real items."""

from dataclasses import replace

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints
from descant.core.dataset import Checks, Codebook
from descant.core.errors import InputError, warn
from descant.core.shard import Shard
from descant.engine import Parts
from descant.io.files.sheet import listing
from descant.screening import attention
from descant.screening.attention import FEWEST_MISSES, Record
from descant.screening.controls import control_results, guessing_rates, passing
from descant.screening.verdicts import Verdicts

# Seeing a stimulus and pressing one of two keys takes about this long, with nothing to read.
IMPOSSIBLE_SECONDS = 0.4
FEWEST_TIMES = 5
FIGURES = {"controls": pl.Int32, "missed": pl.Int32, "careless": pl.Float64, "dropped_from": pl.Int32}


def pace(shard: Shard) -> Ints:
    """(annotators, 3) answers without a time, with a possible one, and with an impossible one."""
    kind: Ints | int = 0
    if shard.seconds is not None:  # exports write 0 for a time that is unknown, or under a second
        timed = shard.seconds > 0
        kind = timed.astype(np.int8) + (timed & (shard.seconds < np.float32(IMPOSSIBLE_SECONDS)))
    return np.bincount(3 * shard.annotator + kind, minlength=3 * shard.task.n_annotators).reshape(-1, 3)


def speed_figures(shards: Parts[Shard]) -> pl.DataFrame:
    counts = shards.total(pace)
    timed, too_fast = counts[:, 1:].sum(axis=1), counts[:, 2]
    judged = timed >= FEWEST_TIMES
    if 2 * (judged & (2 * too_fast > timed)).sum() > judged.sum():
        warn(f"Most people's times are under {IMPOSSIBLE_SECONDS} s, so they are hardly seconds. Speed is ignored.")
        timed = too_fast = np.zeros_like(timed)
    return pl.DataFrame({"answers": counts.sum(axis=1), "timed": timed, "too_fast": too_fast})


def lapses(record: Record, onset: Floats) -> pl.Series:
    """(people,) the `order` from which each most likely stopped reading; null if that was the start."""
    if record.order is None:
        return pl.repeat(None, len(record.starts), dtype=pl.Int32, eager=True)
    before = record.so_far(onset) < np.repeat(record.total(onset), record.sizes) / 2
    first = record.starts + np.minimum(record.total(before).astype(int), record.sizes - 1)
    # Attention went somewhere between the last good control and the first bad one.
    halfway = (record.order[first - 1].astype(np.int64) + record.order[first] + 1) // 2
    return pl.Series(halfway, dtype=pl.Int32).set(pl.Series(first == record.starts), None)


def control_figures(checks: Checks, book: Codebook, bar: float) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The figures of those who met a control, and how each control behaved."""
    passed = passing(checks)
    record = Record.of(checks, passed)
    mixture = attention.fit(record, guessing_rates(checks, book.labels))
    onset, fair = attention.onsets(record, mixture), ~mixture.flagged[record.control]
    misses = record.total(record.weight * (fair & ~record.passed)).round(6)
    careless = record.total(onset).clip(0, 1).round(6)
    figures = pl.DataFrame(
        {
            "code": record.annotator,
            "controls": record.total(fair),
            "missed": record.total(fair & ~record.passed),
            "careless": careless,
            "dropped_from": lapses(record, onset),
            "failed": (careless >= bar) & (misses >= FEWEST_MISSES),
        }
    ).cast(pl.Schema(FIGURES))
    results = control_results(checks, passed).with_columns(
        attentive_pass_rate=pl.when(pl.col("answers") > 0).then(pl.Series(mixture.attentive).round(4)),
        flagged=mixture.flagged,
    )
    if len(flagged := results.filter("flagged")["item"]):
        warn(f"Attentive people also fail the controls {listing(flagged)}, which count against nobody. Check the keys.")
    return figures.with_columns(pl.when("failed").then("dropped_from")), results


def judge_evidence(shards: Parts[Shard], checks: Checks | None, book: Codebook, bar: float) -> Verdicts:
    speed, tables = speed_figures(shards), {}
    if checks is None and not speed["timed"].sum():
        raise InputError(
            "The rule evidence needs controls or usable times, and these answers have neither. "
            "Give --controls, or choose --rule majority or threshold, which also drop honest dissenters."
        )
    met = pl.DataFrame(schema={"code": pl.Int64, **FIGURES, "failed": pl.Boolean})
    if checks is not None and len(checks.control):
        met, tables["control_results"] = control_figures(checks, book, bar)
    figures = speed.with_columns(code=pl.int_range(pl.len())).join(met, "code", "left", maintain_order="left")
    figures = figures.with_columns(pl.col("controls", "missed").fill_null(0), pl.col("failed").fill_null(False))

    controls, missed, failed = pl.col("controls"), pl.col("missed"), pl.col("failed")
    rushed = (pl.col("timed") >= FEWEST_TIMES) & (2 * pl.col("too_fast") > pl.col("timed"))
    score = pl.format("passed {} of {} controls", controls - missed, controls)
    reason = (
        pl.when(pl.col("dropped_from").is_not_null())
        .then(pl.format("{}: good at first, then close to guessing from question {} on", score, "dropped_from"))
        .when(failed)
        .then(score + ", which is close to guessing")
        .when(rushed)
        .then(
            pl.format(
                f"gave {{}} of {{}} answers in under {IMPOSSIBLE_SECONDS} s, too fast to read", "too_fast", "timed"
            )
        )
        .when(controls == 0)
        .then(pl.lit("met no control that counts"))
        .when(2 * missed >= controls)
        .then(score + ", which is too little evidence to drop anyone")
        .otherwise(score)
    )
    figures = figures.with_columns(careless=pl.when(controls > 0).then("careless"))
    verdicts = Verdicts.of("evidence", bar, figures, failed | rushed, (controls > 0) | rushed, reason)
    unused = ["code", "failed", *([] if speed["timed"].sum() else ["timed", "too_fast"])]
    return replace(verdicts, annotators=verdicts.annotators.drop(unused), tables=tables)
