"""Documents and speakers: the lines, their arcs, profiles, and what follows what."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints, sum_rows
from descant.core.phrases import count
from descant.measures.tallies import column_means, ratio
from descant.reporting import charts
from descant.reporting.blocks import Block, Figure, Fold, Transcript
from descant.reporting.label_findings import LabelFindings
from descant.reporting.phrases import capital
from descant.reporting.tables import NO_LABEL, shorten

MOST_DOCUMENTS = 5
MOST_LINES = 400
MOST_TEXT_BYTES = 70_000
MOST_PROFILES = 15
LABELS_IN_ARCS = 10
CHARACTERS_IN_ARCS = 4
LABELS_ON_A_LINE = 4
# A label that was not chosen is still shown on its line from this part of its scale up.
NOTABLE = 0.2
FEWEST_LINES = 3
FEWEST_STEPS = 10
# In a longer story, neighbouring lines share a bar.
MOST_BARS = 60


def blocks(found: LabelFindings) -> Iterator[Block]:
    shard, book = found.kept.shard, found.kept.codebook
    placed = found.answered[~np.isnan(shard.position[found.answered])]
    lengths = np.bincount(shard.document[placed])
    stories = np.flatnonzero(lengths >= (1 if "text" in found.kept.items else FEWEST_LINES))
    shown = np.sort(stories[np.argsort(-lengths[stories], kind="stable")[:MOST_DOCUMENTS]])
    if len(shown) < len(stories):
        total = np.count_nonzero(lengths)
        yield f"These are the {len(shown)} longest of the {total:,} documents. The charts after them use all."
    for number, document in enumerate(shown, 1):
        rows = np.flatnonzero((shard.document == document) & ~np.isnan(shard.position))
        parts = list(story(found, rows, "" if len(shown) == 1 else f"-{number}"))
        name = book.documents[int(document)] or "Untitled"
        yield from parts if len(shown) == 1 else [Fold(f"{name} ({count(len(rows), 'line')})", parts, number == 1)]
    yield from profiles(found, shard.speaker, book.speakers, "character")
    yield from profiles(found, shard.document, book.documents, "document")
    yield from transitions(found, placed)


def story(found: LabelFindings, rows: Ints, suffix: str) -> Iterator[Block]:
    shard = found.kept.shard
    lines = np.flatnonzero(shard.counts[rows])
    peaks = np.nan_to_num(np.abs(found.shares[rows[lines]] - found.zeros) / found.reaches).max(axis=0)
    labels = found.shown[np.sort(np.argsort(-peaks[found.shown])[:LABELS_IN_ARCS])]
    lines_in_bar = -(-len(rows) // MOST_BARS)

    def arcs(name: str, title: str, caption: str, panels: dict[str, Ints]) -> Figure:
        drawn = {key: bars(at, found.shares[rows[at]][:, labels], lines_in_bar) for key, at in panels.items()}
        scales = [shard.task.label_scales[label] for label in labels]
        ends = min(scale.low for scale in scales), max(scale.high for scale in scales)
        if lines_in_bar > 1:
            caption += f" A bar is their mean over a stretch of {lines_in_bar} lines."
        if len(labels) < len(found.kept.labels):
            caption += f" These are the {len(labels)} labels that rise highest."
        chart = charts.arcs(drawn, found.legend(labels), ends, found.words.axis_format, capital(found.estimate_name))
        return Figure(name + suffix, title, caption, chart)

    if len(lines) >= FEWEST_LINES:
        yield arcs("arc", "Emotional arc", "The lines that have answers, with gaps at any others.", {"all": lines})
    speakers = shard.speaker[rows[lines]]
    spoken = np.bincount(speakers[speakers >= 0])
    cast = [who for who in np.argsort(-spoken, kind="stable")[:CHARACTERS_IN_ARCS] if spoken[who] >= FEWEST_LINES]
    if len(cast) > 1:
        panels = {found.kept.codebook.speakers[int(who)]: lines[speakers == who] for who in cast}
        caption = "The lines of those who speak most, with gaps at others."
        yield arcs("character-arcs", "Each character's arc", caption, panels)
    if "text" in found.kept.items:
        sizes = found.kept.items[rows[:MOST_LINES]].select(shorten(pl.col("text")).str.len_bytes().fill_null(0))
        fit = int((sizes.to_series().cum_sum() <= MOST_TEXT_BYTES).sum())
        if fit < len(rows):
            yield f"These are the first {fit} of {len(rows):,} lines; “Items” has all that were asked about."
        yield transcript(found, rows[:fit])


def bars(lines: Ints, values: Floats, lines_in_bar: int) -> tuple[Floats, Floats]:
    """The first and last line number of each stretch that holds any of these lines, and their mean values."""
    stretches, stretch = np.unique(lines // lines_in_bar, return_inverse=True)
    ends = [(lines[stretch == n][0] + 1, lines[stretch == n][-1] + 1) for n in range(len(stretches))]
    return np.array(ends, float), group_means(stretch, len(stretches), values)


def group_means(group: Ints, groups: int, values: Floats) -> Floats:
    return ratio(sum_rows(group, groups, np.nan_to_num(values)), sum_rows(group, groups, 1.0 - np.isnan(values)))


def transcript(found: LabelFindings, rows: Ints) -> Transcript:
    lines: list[dict[str, Any]] = []
    items = found.kept.items[rows].with_columns(shorten(pl.col("^(text|speaker)$")).name.keep())
    bipolar = np.isinf(found.kept.task.thresholds)
    for row, item in zip(rows, items.iter_rows(named=True), strict=True):
        shares, chosen = found.shares[row], found.aggregation.estimate.chosen[row]
        answered, strength = found.kept.shard.counts[row] > 0, np.abs(shares - found.zeros) / found.reaches
        notable = np.flatnonzero((chosen | (strength >= np.where(bipolar, 0, NOTABLE))) & answered)
        notable = notable[np.lexsort((-strength[notable], ~chosen[notable]))][: max(LABELS_ON_A_LINE, chosen.sum())]
        lines.append(
            {
                "speaker": item.get("speaker"),
                "text": item["text"],
                "narration": not item["ask"],
                "labels": [(found.kept.labels[n], format(shares[n], found.form), chosen[n]) for n in notable],
                "instead": NO_LABEL if answered else "no answers yet" if item["ask"] else "",
            }
        )
    caption = f"Each figure is the {found.estimate_name}."
    if not bipolar.all():
        caption += " The line's labels are filled in, and other notable ones stand beside them."
    return Transcript(caption, lines)


def profiles(found: LabelFindings, codes: Ints, names: pl.Series, noun: str) -> Iterator[Figure]:
    rows = found.answered[codes[found.answered] >= 0]
    sizes = np.bincount(codes[rows], minlength=len(names))
    largest = np.argsort(-sizes, kind="stable")[: min(MOST_PROFILES, np.count_nonzero(sizes))]
    if len(largest) < 2:
        return
    largest = np.sort(largest) if noun == "document" else largest
    shares = found.shares[rows][:, found.shown]
    means = group_means(codes[rows], len(names), shares)[largest]
    named = [f"{names[int(code)] or 'Untitled'} ({sizes[code]:,})" for code in largest]
    excess = means - column_means(shares)
    titles = capital(found.estimate_name), f"{capital(noun)} (items)"
    chart = charts.matrix(named, found.legend(), means, excess.clip(0), found.form, *titles)
    caption = f"Means over each {noun}'s answered items, whose number is in brackets."
    caption += f" Shading marks what is above the mean of all {noun}s' items."
    if len(largest) < np.count_nonzero(sizes):
        caption += f" These are the {len(largest)} of {np.count_nonzero(sizes):,} with the most items."
    yield Figure(f"{noun}-profiles", f"{noun.capitalize()} profiles", caption, chart)


def transitions(found: LabelFindings, placed: Ints) -> Iterator[Figure]:
    # Plain votes, since a model that borrows from neighbouring lines would find its own smoothing.
    shard, before_labels = found.kept.shard, found.shown[np.isfinite(found.kept.task.thresholds[found.shown])]
    means, document = found.plain_means[placed], shard.document[placed]
    steps = np.flatnonzero(document[1:] == document[:-1])
    if len(steps) < FEWEST_STEPS:
        return
    before = np.nan_to_num((means[steps] - found.zeros) / found.reaches)[:, before_labels]
    after = means[steps + 1][:, found.shown]
    values = ratio(before.T @ np.nan_to_num(after), before.T @ ~np.isnan(after))
    rows = before.sum(axis=0) >= 0.5
    if rows.sum() > 1:
        excess = (values - column_means(after)).clip(0)
        names, unit = list(found.legend(before_labels[rows])), f"The next line's {found.mean_name}"
        chart = charts.matrix(names, found.legend(), values[rows], excess[rows], found.form, unit, "After a line with")
        caption = (
            f"From each answered line to the next, over {len(steps):,} steps. A line counts in a row as far as its "
            "answers gave that label. Shading marks what is above the usual."
        )
        yield Figure("transitions", "What follows what", caption, chart)
