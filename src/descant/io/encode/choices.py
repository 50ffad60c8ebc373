"""Encodes answers that tick labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Ints
from descant.core.errors import InputError, collected_warnings, option, warn
from descant.core.phrases import count, quoted
from descant.core.scheme import Scheme, fold
from descant.core.shard import Task
from descant.io.encode.codes import encode_text, look_up, recode
from descant.io.encode.labels import (
    Mentions,
    alphabetical_rank,
    check_first_cells,
    distinct_sets,
    find_labels,
    ticks_of,
)
from descant.io.encode.tally import first_place, merge_tallies
from descant.io.encode.vocabulary import Clues, Encoded, Vocabulary, extras_of
from descant.io.files.cells import as_numbers, blank, is_one_of
from descant.io.files.sheet import Sheet
from descant.io.files.splitting import BAR, Splitter
from descant.io.layouts.rows import Blank
from descant.io.side_tables import item_column, parse_keys
from descant.kinds import MULTI, SINGLE
from descant.kinds.base import Kind

# Under this share, blanks among single choices are slips.
RARE_BLANKS = 0.01
MISSING_NUMBERS = ("NA", "NaN", "nan", "<NA>", "#N/A")


@dataclass(frozen=True, eq=False)
class ChoiceVocabulary(Vocabulary):
    cells: pl.Series
    choice: Ints  # of each cell
    skips: tuple[str, ...]  # cells that are no answer, in lower case
    known_sheet: Sheet | None
    known_choice: Ints  # of each of its rows

    @classmethod
    def learn(cls, tally: pl.DataFrame, clues: Clues) -> Self:
        rows, known = clues.rows, clues.known
        if clues.scheme is None:
            check_first_cells(tally, rows.pattern, rows.name)
        tally = merge_tallies([tally], "labels")
        skips = skipped_cells(tally, clues)
        tally = tally.filter(~is_one_of(tally["labels"], skips))
        scheme, splitter, mentions = find_labels(tally["labels"], tally["count"], rows.pattern, clues.scheme, rows.name)
        if clues.scheme is None and known is not None:
            scheme = with_known_labels(scheme, known)
        if not scheme.labels:
            raise InputError(f"{rows.name}: every answer is empty. Choose another column with {option('answer')}.")
        ticks = mentions.ticks(scheme, lambda cells: first_place(tally[cells], rows.names))
        kind = clues.declared.kind if clues.declared else SINGLE
        kind = kind if kind.allows(ticks).all() else MULTI
        rank, truths = alphabetical_rank(scheme.labels), known_ticks(known, scheme, kind)
        codes, sets = distinct_sets(np.concatenate([truths, ticks, kind.listed_sets(len(rank))]), rank)
        task = Task(kind, sets, rank, 1)
        given = codes[len(truths) :]
        return cls(task, scheme, splitter, tally["labels"], given, skips, known, codes[: len(truths)])

    def unusable(self, table: pl.DataFrame, is_real: pl.Series) -> pl.Series:
        return is_one_of(table["labels"], self.skips) if self.skips else super().unusable(table, is_real)

    def encode(self, table: pl.DataFrame, item: Ints, annotator: Ints, anonymous: bool) -> Encoded:
        cell, cells = encode_text(table["labels"])
        choice = recode(cell, self.choice.take(look_up(cells, self.cells)))
        return Encoded(item, annotator, choice, extras_of(table))

    def known(self, items: pl.Series) -> Ints | None:
        if (sheet := self.known_sheet) is None:
            return None
        names = parse_keys(sheet)["item"]
        place, known = look_up(names, items), np.full(len(items), -1, np.int32)
        if len(absent := names.filter(place < 0)):
            warn(f"{sheet.name}: {len(absent):,} known items are not in the study, such as {quoted(absent.head(3))}.")
        known[place[place >= 0]] = self.known_choice[place >= 0]
        return known


def skipped_cells(tally: pl.DataFrame, clues: Clues) -> tuple[str, ...]:
    """A blank may mean 'none of these', and NA may be a label. The other cells tell."""
    rows, cells = clues.rows, tally["labels"]
    if rows.blank is Blank.NONE_OF_THESE:
        return ()
    is_blank, skips = blank(cells), []
    if rows.blank is Blank.SKIP_UNLESS_SETS:
        skips = [] if cells.str.contains(BAR).any() else [""]
    elif 0 < (blanks := int(tally.filter(is_blank)["count"].sum())) < RARE_BLANKS * int(tally["count"].sum()):
        answers = tally.filter(~is_blank)
        with collected_warnings():
            mentions = find_labels(answers["labels"], answers["count"], rows.pattern, clues.scheme, rows.name)[2]
        if not (np.bincount(mentions.cell[~blank(mentions.spellings).to_numpy().take(mentions.spelling)]) > 1).any():
            skips = [""]
            warn(
                f"{first_place(tally.filter(is_blank), rows.names)}: {count(blanks, 'blank')} among "
                "single choices counted as skipped. Write [] where you mean 'none of these'."
            )
    is_missing = cells.is_in(MISSING_NUMBERS) & ~is_blank
    words, others = cells.filter(is_missing), cells.filter(~is_missing & ~is_blank)
    if clues.scheme is None and 0 < len(words) < len(cells) - 1 and not as_numbers(others).has_nulls():
        warn(f"{rows.name}: among numbers, {quoted(words)} is no answer. If it is a label, give {option('labels')}.")
        skips += [word.lower() for word in words]
    elif clues.scheme is None and "NA" in cells:
        warn(f"{rows.name}: NA was read as a label. If it is no answer, give {option('where', 'COLUMN!=NA')}.")
    return tuple(skips)


def with_known_labels(scheme: Scheme, known: Sheet) -> Scheme:
    """A right answer may be one that nobody gave."""
    truths = parse_keys(known)["labels"].unique().sort()
    spellings = Mentions.from_cells(truths, Splitter.learn(truths, None, scheme.meanings)).spellings.sort()
    added = {fold(label): label.strip() for label in spellings if fold(label) not in ("", *scheme.meanings)}
    return Scheme(tuple(sorted((*scheme.labels, *added.values()))))


def known_ticks(sheet: Sheet | None, scheme: Scheme, kind: Kind) -> Bools:
    """(the sheet's rows, labels)"""
    if sheet is None:
        return np.zeros((0, len(scheme.labels)), bool)
    keys, item = parse_keys(sheet), item_column(sheet)
    ticks = ticks_of(keys["labels"], scheme, sheet.name, sheet.rows)
    given = keys.with_columns(set=distinct_sets(ticks, np.arange(len(scheme.labels)))[0])
    differs = given.select(pl.col("set") != pl.first("set").over("item")).to_series()
    sheet.refuse(differs, item, "has another known answer above. Give each item one.")
    sheet.refuse(pl.Series(~kind.allows(ticks)), item, "needs exactly one label, as every answer has.")
    return ticks
