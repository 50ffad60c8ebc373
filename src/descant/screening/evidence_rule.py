"""The default rule. It looks at controls and at impossible speed, and never at what people answered to real items."""

from dataclasses import replace

import numpy as np
import polars as pl

from descant.core.arrays import Floats
from descant.core.dataset import Checks, Codebook
from descant.core.errors import InputError, option, warn
from descant.core.phrases import quoted
from descant.core.shard import Shard
from descant.engine import Parts
from descant.screening.controls import control_results, guessing_rates, passing
from descant.screening.histories import Histories, histories
from descant.screening.mixture import FEWEST_MISSES, attention_posterior, fit_mixture
from descant.screening.speed import IMPOSSIBLE_SECONDS, RUSHED, speed_figures
from descant.screening.verdicts import Verdicts

FIGURES = {"controls": pl.Int32, "missed": pl.Int32, "careless": pl.Float64, "dropped_from": pl.Int32}


def lapses(people: Histories, onset: Floats) -> pl.Series:
    """(people,) the `order` from which each most likely stopped reading; null if that was the start."""
    if people.order is None:
        return pl.repeat(None, len(people.starts), dtype=pl.Int32, eager=True)
    before = people.so_far(onset) < np.repeat(people.total(onset), people.sizes) / 2
    first = people.starts + np.minimum(people.total(before).astype(int), people.sizes - 1)
    # Attention went somewhere between the last good control and the first bad one.
    halfway = (people.order[first - 1].astype(np.int64) + people.order[first] + 1) // 2
    return pl.Series(halfway, dtype=pl.Int32).set(pl.Series(first == people.starts), None)


def control_figures(checks: Checks, book: Codebook, bar: float) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The figures of those who met a control, and how each control behaved."""
    passed = passing(checks, book.labels)
    people = histories(checks, passed)
    mixture = fit_mixture(people, guessing_rates(checks, book.labels))
    onset, fair = attention_posterior(people, mixture).onset, ~mixture.flagged[people.control]
    misses = people.total(people.weight * (fair & ~people.passed)).round(6)
    careless = people.total(onset).clip(0, 1).round(6)
    figures = pl.DataFrame(
        {
            "code": people.annotator,
            "controls": people.total(fair),
            "missed": people.total(fair & ~people.passed),
            "careless": careless,
            "dropped_from": lapses(people, onset),
            "failed": (careless >= bar) & (misses >= FEWEST_MISSES),
        }
    ).cast(pl.Schema(FIGURES))
    results = control_results(checks, passed).with_columns(
        attentive_pass_rate=pl.when(pl.col("answers") > 0).then(pl.Series(mixture.attentive).round(4)),
        flagged=mixture.flagged,
    )
    if len(flagged := results.filter("flagged")["item"]):
        warn(f"Attentive people also fail the controls {quoted(flagged)}, which count against nobody. Check the keys.")
    return figures.with_columns(pl.when("failed").then("dropped_from")), results


def judge_evidence(shards: Parts[Shard], checks: Checks | None, book: Codebook, bar: float) -> Verdicts:
    speed, tables = speed_figures(shards), {}
    if checks is None and not speed["timed"].sum():
        raise InputError(
            "The rule evidence needs controls or usable times, and these answers have neither. "
            f"Give {option('controls')}, or choose {option('rule', 'majority')} or threshold, "
            "which also drop honest dissenters."
        )
    met = pl.DataFrame(schema={"code": pl.Int64, **FIGURES, "failed": pl.Boolean})
    if checks is not None and len(checks.control):
        met, tables["control_results"] = control_figures(checks, book, bar)
    figures = speed.with_columns(code=pl.int_range(pl.len())).join(met, "code", "left", maintain_order="left")
    figures = figures.with_columns(pl.col("controls", "missed").fill_null(0), pl.col("failed").fill_null(False))

    controls, missed, failed = pl.col("controls"), pl.col("missed"), pl.col("failed")
    shows_attention = (controls > 0) & ((missed == 0) | (pl.col("careless") <= 1 - bar))
    rushed = RUSHED & ~shows_attention
    score = pl.format("passed {} of {} controls", controls - missed, controls)
    too_fast = pl.format(f"gave {{}} of {{}} answers in under {IMPOSSIBLE_SECONDS} s", "too_fast", "timed")
    reason = (
        pl.when(pl.col("dropped_from").is_not_null())
        .then(pl.format("{}: good at first, then close to guessing from question {} on", score, "dropped_from"))
        .when(failed)
        .then(score + ", which is close to guessing")
        .when(rushed)
        .then(too_fast + ", too fast to read")
        .when(controls == 0)
        .then(pl.lit("met no control that counts"))
        .when(2 * missed >= controls)
        .then(score + ", which is too little evidence to drop anyone")
        .otherwise(score)
    )
    figures = figures.with_columns(careless=pl.when(controls > 0).then("careless"))
    verdicts = Verdicts.from_figures("evidence", bar, figures, failed | rushed, (controls > 0) | rushed, reason)
    unused = ["code", "failed", *([] if speed["timed"].sum() else ["timed", "too_fast"])]
    return replace(verdicts, annotators=verdicts.annotators.drop(unused), tables=tables)
