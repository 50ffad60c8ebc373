"""Documents and speakers: the lines, their arcs, profiles, and what follows what."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from descant.core.arrays import Floats, Ints
from descant.measures.tallies import ratio, sum_rows
from descant.reporting import charts
from descant.reporting.blocks import MOST_TEXT, Block, Figure, Fold, Script, count, shorten
from descant.reporting.findings import Findings

MOST_DOCUMENTS = 5
MOST_LINES = 400
MOST_PROFILES = 15
LABELS_IN_ARCS = 10
CHARACTERS_IN_ARCS = 4
LABELS_ON_A_LINE = 4
# A label that was not chosen is still shown on its line from this share up.
NOTABLE = 0.2
FEWEST_LINES = 3
FEWEST_STEPS = 10
# Longer arcs are smoothed to this many points.
POINTS = 60


def blocks(found: Findings) -> Iterator[Block]:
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


def story(found: Findings, rows: Ints, suffix: str) -> Iterator[Block]:
    shard = found.kept.shard
    lines = np.flatnonzero(shard.counts[rows])
    labels = found.shown[np.sort(np.argsort(-found.shares[rows[lines]][:, found.shown].max(axis=0))[:LABELS_IN_ARCS])]

    def arcs(name: str, title: str, caption: str, panels: dict[str, Ints]) -> Figure:
        drawn = {key: smooth(at + 1.0, found.shares[rows[at]][:, labels]) for key, at in panels.items()}
        values = np.concatenate([values for _, values in drawn.values()])
        bottom, top = min(float(np.nanmin(values)), max(shard.task.scale[0], 0)), float(np.nanmax(values))
        caption += f" A strip runs from {bottom:{found.form}} to {top:{found.form}}."
        if max(map(len, panels.values())) > POINTS:
            caption += " Neighbouring lines are averaged."
        if len(labels) < len(found.kept.labels):
            caption += f" These are the {len(labels)} labels that rise highest."
        return Figure(name + suffix, title, caption, charts.arcs(drawn, found.legend(labels), (bottom, top)))

    if len(lines) >= FEWEST_LINES:
        yield arcs("arc", "Emotional arc", f"Line by line, {found.meaning}.", {"all": lines})
    speakers = shard.speaker[rows[lines]]
    spoken = np.bincount(speakers[speakers >= 0])
    cast = [who for who in np.argsort(-spoken, kind="stable")[:CHARACTERS_IN_ARCS] if spoken[who] >= FEWEST_LINES]
    if len(cast) > 1:
        panels = {found.kept.codebook.speakers[int(who)]: lines[speakers == who] for who in cast}
        yield arcs(
            "character-arcs", "Each character's arc", "Those who speak most, with a dot at each line of theirs.", panels
        )
    if "text" in found.kept.items:
        sizes = found.kept.items[rows[:MOST_LINES]].select(shorten(pl.col("text")).str.len_bytes().fill_null(0))
        fit = int((sizes.to_series().cum_sum() <= MOST_TEXT // MOST_DOCUMENTS).sum())
        if fit < len(rows):
            yield f"These are the first {fit} of {len(rows):,} lines; labels.csv has all."
        yield script(found, rows[:fit])


def smooth(lines: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Means over POINTS stretches of about equally many lines."""
    if len(lines) <= POINTS:
        return lines, values
    stretch = np.arange(len(lines)) * POINTS // len(lines)
    means = sum_rows(stretch, POINTS, np.c_[lines, np.nan_to_num(values)]) / np.bincount(stretch)[:, None]
    return means[:, 0], means[:, 1:]


def script(found: Findings, rows: Ints) -> Script:
    lines: list[dict[str, Any]] = []
    items = found.kept.items[rows].with_columns(shorten(pl.col("^(text|speaker)$")).name.keep())
    bottom, top = found.kept.task.scale
    for row, item in zip(rows, items.iter_rows(named=True), strict=True):
        shares, chosen = found.shares[row], found.aggregation.estimate.chosen[row]
        answered = found.kept.shard.counts[row] > 0
        notable = np.flatnonzero((chosen | (shares >= bottom + NOTABLE * (top - bottom))) & answered)
        notable = notable[np.lexsort((-shares[notable], ~chosen[notable]))][: max(LABELS_ON_A_LINE, chosen.sum())]
        lines.append(
            {
                "speaker": item.get("speaker"),
                "text": item["text"],
                "narration": not item["ask"],
                "labels": [(code, format(shares[code], found.form), chosen[code]) for code in notable],
                "instead": "no label" if answered else "no answers yet" if item["ask"] else "",
            }
        )
    return Script(lines)


def profiles(found: Findings, codes: Ints, names: pl.Series, noun: str) -> Iterator[Figure]:
    rows = found.answered[codes[found.answered] >= 0]
    sizes = np.bincount(codes[rows], minlength=len(names))
    largest = np.argsort(-sizes, kind="stable")[: min(MOST_PROFILES, np.count_nonzero(sizes))]
    if len(largest) < 2:
        return
    largest = np.sort(largest) if noun == "document" else largest
    shares = found.shares[rows][:, found.shown]
    means = sum_rows(codes[rows], len(names), shares)[largest] / sizes[largest, None]
    named = [f"{names[int(code)] or 'Untitled'} ({sizes[code]:,})" for code in largest]
    chart = charts.matrix(named, found.legend(), means, means - shares.mean(axis=0), found.form, ("", ""))
    caption = f"Mean {'rating' if found.rated else 'percentage'} over each {noun}'s items, whose number is in brackets."
    caption += " Shading marks what is above the usual."
    if len(largest) < np.count_nonzero(sizes):
        caption += f" These are the {len(largest)} of {np.count_nonzero(sizes):,} with the most items."
    yield Figure(f"{noun}-profiles", f"{noun.capitalize()} profiles", caption, chart)


def transitions(found: Findings, placed: Ints) -> Iterator[Figure]:
    # Plain votes, since a model that borrows from neighbouring lines would find its own smoothing.
    votes, document = found.votes[placed][:, found.shown], found.kept.shard.document[placed]
    steps = np.flatnonzero(document[1:] == document[:-1])
    if len(steps) < FEWEST_STEPS:
        return
    before, after = np.nan_to_num(votes[steps] - found.kept.task.scale[0]), votes[steps + 1]
    known = ~np.isnan(after)
    values = ratio(before.T @ np.nan_to_num(after), before.T @ known)
    rows = before.sum(axis=0) >= 0.5
    if rows.sum() > 1:
        titles = (
            "After a line with",
            "Mean rating of the next line" if found.rated else "% of answers to the next line",
        )
        excess = values - ratio(np.nansum(after, axis=0), known.sum(axis=0))
        names = list(found.legend(found.shown[rows]))
        chart = charts.matrix(names, found.legend(), values[rows], excess[rows], found.form, titles)
        caption = (
            f"From each answered line to the next, over {len(steps):,} steps. Shading marks what is above the usual."
        )
        yield Figure("transitions", "What follows what", caption, chart)
