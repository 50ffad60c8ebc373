"""The items of a simulated study, and the rate at which each brings each label to mind."""

from typing import NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats

# Standard deviations of what makes up a line's log rate.
PREVALENCE, TENDENCY, PERSONALITY, MOOD, OWN = 0.5, 0.7, 0.8, 1.2, 1.0
CARRY_OVER = 0.7
# How much of its neighbour in the scheme each label takes on.
KINSHIP = 0.4
CONTESTED = 0.5
FAINT, CLEAR = 0.035, 1.7


class ItemRates(NamedTuple):
    """A rate of r gets a label ticked by 1 - exp(-r) of a crowd; in a single choice, labels win in proportion to it."""

    table: pl.DataFrame
    rate: Floats  # (asked items, labels)
    dissent: Floats  # the dissenters' rates


def invented(count: int, n_labels: int, documents: int, speakers: int, rng: np.random.Generator) -> ItemRates:
    """Stories in which documents have tendencies, speakers have personalities and moods carry over."""

    def draw(rows: int, spread: float) -> Floats:
        return rng.standard_normal((rows, n_labels), np.float32) * np.float32(spread)

    table = pl.DataFrame({"item": numbered("i", count)})
    feeling = draw(1, PREVALENCE) + draw(count, OWN)
    if documents:
        document = np.arange(count) * documents // count
        position = np.arange(count) - np.searchsorted(document, document)
        feeling += draw(documents, TENDENCY)[document] + carried(draw(count, MOOD), position)
        table = table.with_columns(document=numbered("d", documents).gather(document), position=position + 1)
    if speakers:
        speaker = rng.integers(speakers, size=count)
        feeling += draw(speakers, PERSONALITY)[speaker]
        table = table.with_columns(speaker=numbered("s", speakers).gather(speaker))
    rate = np.exp(feeling + np.float32(KINSHIP) * np.roll(feeling, 1, axis=1))
    rate *= rng.lognormal(0.9, 0.35, (count, 1)) / rate.sum(1, keepdims=True)
    return ItemRates(table, rate, contested(rate, rng))


def intended(table: pl.DataFrame, meant: Bools, other: Bools | None, rng: np.random.Generator) -> ItemRates:
    """Given items with high rates for the labels `meant`, and for dissenters for any `other` labels."""
    scatter = rng.lognormal(0, 1, meant.shape).astype(np.float32)
    faint, clear = np.minimum(FAINT * scatter, 0.4), CLEAR * scatter**0.15
    rate = np.where(meant, clear, faint)
    if other is None:
        return ItemRates(table, rate, contested(rate, rng))
    return ItemRates(table, rate, np.where(other.any(1, keepdims=True), np.where(other, clear, faint), rate))


def contested(rate: Floats, rng: np.random.Generator) -> Floats:
    """On some items, dissenters all read each label as the one half way round the scheme."""
    return np.where(rng.random((len(rate), 1)) < CONTESTED, np.roll(rate, rate.shape[1] // 2, axis=1), rate)


def carried(shocks: Floats, position: np.ndarray) -> Floats:
    """An autoregression within each document, summed by doubling; lines further back than 32 no longer matter."""
    mood = shocks * np.float32(np.sqrt(1 - CARRY_OVER**2))
    for lag in (1, 2, 4, 8, 16):
        mood[lag:] += mood[:-lag] * (np.float32(CARRY_OVER**lag) * (position[lag:, None] >= lag))
    return mood


def numbered(prefix: str, count: int) -> pl.Series:
    return prefix + pl.int_range(1, count + 1, eager=True).cast(pl.String)
