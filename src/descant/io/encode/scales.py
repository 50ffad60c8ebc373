"""Decides which scale each label was rated on, and which values lie off it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil, log10

import numpy as np
import polars as pl

from descant.core.errors import InputError, option, warn
from descant.core.phrases import count, quoted
from descant.core.scale import BIPOLAR_NAMES, Scale, Scales
from descant.core.scheme import Scheme, fold
from descant.io.encode.tally import first_place
from descant.io.files.cells import as_text

# From the narrowest to the widest.
CUSTOMARY = sorted(
    [Scale(0, high) for high in (1, 2, 3, 4, 5, 6, 7, 10, 20, 50, 100)]
    + [Scale(1, high) for high in (3, 4, 5, 6, 7, 9, 10)]
    + [Scale(-high, high) for high in (1, 2, 3, 4, 5, 10, 50, 100)],
    key=lambda scale: (scale.low < 0, scale.high, -scale.low),
)
# It takes this many ratings to show that a slider stops at 20 or 50, and not at 100.
RATINGS_TO_SHOW_SHORT_SLIDER = 1_000
# What statistics packages and survey tools write for no answer.
MISSING_CODES = (-9999, -999, -99, -98, -88, -77, -9, -1, 77, 88, 97, 98, 99, 888, 998, 999, 9999, 99999)
# Slips of the hand are at most this share of the ratings, or one in a small study.
MOST_SLIPS, FEWEST_TO_SHOW_SLIP = 0.01, 20
# A value just past a scale's end is a slip only if the end itself is this many times as common.
END_TO_SLIP = 50


def decide_scales(tally: pl.DataFrame, given: Scales, scheme: Scheme | None, files: Sequence[str]) -> Scales:
    """The scales that were given, and a customary one for the other labels. Says what it assumed and what is stray."""
    meanings = scheme.meanings if scheme else {}
    names = {label: fold(meanings.get(fold(label)) or label) for label in tally["label"].unique()}
    tally = tally.with_columns(pl.col("label").replace(names))
    by_label = {fold(meanings.get(label) or label): scale for label, scale in given.by_label.items()}
    if unknown := by_label.keys() - {"", *names.values()}:
        raise InputError(
            f"{option('scale')} names {quoted(sorted(unknown))}, but the labels are {quoted(sorted(names))}."
        )
    assumed = {} if "" in by_label else assume_scales(tally.filter(~pl.col("label").is_in(list(by_label))))
    scales = Scales(by_label | assumed, bool(assumed))
    if assumed:
        rated = "The ratings" if len(assumed) > 1 else f"The ratings of {quoted(assumed)}"
        warn(f"{rated} were taken to be on {describe_scales(assumed)}. If not, give {option('scale', 'LOW:HIGH')}.")
    name_strays(tally, scales, files)
    # Rows are matched by their own spelling, which may be an alias.
    return replace(scales, by_label={fold(label): scales[name] for label, name in names.items()} | {**scales.by_label})


def assume_scales(tally: pl.DataFrame) -> dict[str, Scale]:
    """One scale for all labels, except that a few bipolar ones, as valence is among emotions, share another."""
    own = {str(label): part for (label,), part in sorted(tally.partition_by("label", as_dict=True).items())}
    signed = {label for label, part in own.items() if (part["value"] < 0).any() and customary(part).low < 0}
    bipolar = set(own) if 2 * len(signed) > len(own) else signed | (own.keys() & BIPOLAR_NAMES)
    scales: dict[str, Scale] = {}
    for labels in filter(None, (sorted(own.keys() - bipolar), sorted(bipolar))):
        scale = customary(pl.concat(own[label] for label in labels))
        scales |= {label: scale.for_label(label) for label in labels}
    return scales


def customary(tally: pl.DataFrame) -> Scale:
    """The narrowest customary scale that holds every value but strays, or else one that ends at a power of ten."""
    totals = tally.group_by("value").agg(pl.sum("count"))
    values, counts = totals["value"].to_numpy(), totals["count"].to_numpy()
    total = counts.sum()
    ends = [10**power for power in range(3, ceil(log10(max(np.abs(values).max(), 1_000))) + 1)]
    wide = [Scale(low, end) for end in ends for low in (0, -end)]

    def fits(scale: Scale) -> bool:
        if scale.high in (20, 50) and total < RATINGS_TO_SHOW_SHORT_SLIDER:
            return False
        inside = (values >= scale.low) & (values <= scale.high)
        if inside.all():
            return True
        if 2 * counts[inside].sum() <= total or inside.sum() < min(2, len(values) - (scale.high >= 100)):
            return False
        distance = np.maximum(scale.low - values, values - scale.high)
        top = values[inside].max()
        is_far = (distance > max((scale.high - scale.low) / 2, 3)) | (scale.high >= 100 and top > scale.high / 2)
        is_far |= (values < 0) & (scale.low >= 0) & (top > 2)
        slips = ~inside & ~(is_far & np.isin(values, MISSING_CODES))
        at_end = np.where(values > scale.high, counts[values == scale.high].sum(), counts[values == scale.low].sum())
        is_cliff = (END_TO_SLIP * counts <= at_end) & (scale.high >= 5)
        are_few = counts[slips].sum() <= max(MOST_SLIPS * total, total >= FEWEST_TO_SHOW_SLIP)
        return bool(are_few and slips.sum() <= inside.sum() and (is_far | is_cliff)[slips].all())

    return next(filter(fits, (*CUSTOMARY, *wide)))


def describe_scales(scales: Mapping[str, Scale]) -> str:
    groups: dict[Scale, list[str]] = {}
    for label, scale in scales.items():
        groups.setdefault(scale, []).append(label)
    usual, *others = sorted(groups, key=lambda scale: -len(groups[scale]))
    return ", and ".join([f"a scale from {usual}", *(f"{quoted(groups[scale])} from {scale}" for scale in others)])


def is_stray(table: pl.DataFrame, scales: Scales) -> pl.Series:
    """Which rows have a value off their label's scale."""
    if len(ends := {scale[:2] for scale in scales.by_label.values()}) == 1:
        low, high = (pl.lit(end) for end in ends.pop())
    else:
        labels = table["label"].unique()
        own = [scales[label] for label in as_text(labels).fill_null("")]
        low, high = (
            pl.col("label").replace_strict(labels, [np.float64(scale[end]) for scale in own]) for end in (0, 1)
        )
    return table.select(~pl.col("value").round(2).is_between(low.round(2), high.round(2)).fill_null(True)).to_series()


def name_strays(tally: pl.DataFrame, scales: Scales, files: Sequence[str]) -> None:
    """Many different values off a scale are no slips: the scale is wrong."""
    strays = tally.filter(is_stray(tally, scales)).sort("place")
    if strays.is_empty():
        return
    totals = dict(tally.group_by("label").agg(pl.sum("count")).rows())
    slips = strays.filter(~pl.col("value").is_in([float(code) for code in MISSING_CODES]))
    for label, slipped in [] if scales.assumed else sorted(slips.group_by("label").agg(pl.sum("count")).rows()):
        if slipped > max(10 * MOST_SLIPS * totals[label], 1):
            given = tally.filter(label=label)["value"].to_numpy()
            raise InputError(
                f"{slipped:,} of the {totals[label]:,} ratings of {label!r} lie off the scale from {scales[label]}: "
                f"they run from {given.min():g} to {given.max():g}. Correct {option('scale')}, or give this label its "
                f"own with {option('scale', f'{label}=LOW:HIGH')}."
            )
    total, shown = int(strays["count"].sum()), strays["value"].unique(maintain_order=True).head(5)
    values = ", ".join(f"{value:g}" for value in shown)
    warn(
        f"{first_place(strays, files)}: {count(total, 'stray value')} ({values}) "
        f"off the scale from {scales[strays['label'][0]]} {'was' if total == 1 else 'were'} set aside."
    )
