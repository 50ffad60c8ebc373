"""From distinct cells to labels, ticks and sets."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Ints
from descant.core.errors import InputError, option
from descant.core.phrases import quoted
from descant.core.scheme import Scheme, fold, whole
from descant.io.encode.codes import encode_text, places
from descant.io.encode.odd_labels import notice_free_text, notice_misspellings
from descant.io.files.cells import JOINT
from descant.io.files.splitting import BAR, OFFSETS, TYPED, Splitter, parse_list
from descant.io.limits import MAX_LABELS

# Free text is noticed in this many distinct cells, before the rest are split.
TRIAL_CELLS = 5_000
STRUCTURE = r"""^\s*(?:\[?\s*\{\s*["'][^"']*["']\s*:|\[\s*[\[(]\s*["']?\d+["']?\s*,)"""
# Names the file and row at which any of these distinct cells first occurs.
Where = Callable[[Ints], str]


@dataclass(frozen=True, eq=False)
class Mentions:
    """Every label named in some distinct cells."""

    n_cells: int
    cell: Ints  # for each mention
    spelling: Ints  # for each mention
    spellings: pl.Series

    @classmethod
    def from_cells(cls, cells: pl.Series, splitter: Splitter) -> "Mentions":
        lists = splitter.split(cells)
        cell = np.repeat(np.arange(len(cells)), lists.list.len().to_numpy())
        return cls(len(cells), cell, *encode_text(lists.explode(empty_as_null=False)))

    def check_number(self, name: str) -> None:
        some = self.spellings.head(20 * MAX_LABELS)
        if len(some) > MAX_LABELS and (
            len(some) < len(self.spellings) or len(set(map(fold, some)) - {""}) > MAX_LABELS
        ):
            raise InputError(
                f"{name}: the answers hold more than {MAX_LABELS:,} different labels, which is the limit, such as "
                f"{quoted(some.head(3))}. Is this a column of free text or ids? Choose another with "
                f"{option('answer')}."
            )

    def discover(self, counts: Ints, name: str) -> Scheme:
        """The labels that these cells use, each in its commonest spelling. `counts` are the answers with each cell."""
        self.check_number(name)
        uses = np.bincount(self.spelling, counts.take(self.cell), len(self.spellings))
        best: dict[str, str] = {}
        totals: dict[str, float] = {}
        for used, spelling in sorted(
            zip(-uses, self.spellings, strict=True), key=lambda pair: (pair[0], pair[1].swapcase())
        ):
            if key := fold(spelling):
                best.setdefault(key, whole(" ".join(unicodedata.normalize("NFC", spelling).split())))
                totals[key] = totals.get(key, 0) - used
        by_label = {best[key]: total for key, total in totals.items()}
        notice_free_text(by_label, name)
        notice_misspellings(by_label, name)
        return Scheme(tuple(sorted(best.values())))

    def ticks(self, scheme: Scheme, where: Where) -> Bools:
        """(cells, labels)"""
        column = {label: n for n, label in enumerate(scheme.labels)} | {"": len(scheme.labels)}
        meanings = {"": ""} | scheme.meanings
        columns = np.empty(len(self.spellings), np.int32)
        for n, spelling in enumerate(self.spellings):
            if (key := fold(spelling)) not in meanings:
                close = get_close_matches(key, scheme.meanings, 1)
                hint = f" Is it {meanings[close[0]] or close[0]!r}?" if close else ""
                raise InputError(
                    f"{where(self.cell[self.spelling == n])}: {quoted([spelling.strip()])} is not one "
                    f"of the labels {quoted(scheme.labels)}.{hint} Fix the row, or add it with {option('labels')}."
                )
            columns[n] = column[meanings[key]]
        ticks = np.zeros((self.n_cells, len(column)), bool)
        ticks[self.cell, columns.take(self.spelling)] = True
        return ticks[:, :-1]


def find_labels(
    cells: pl.Series, counts: pl.Series, pattern: str | None, scheme: Scheme | None, name: str
) -> tuple[Scheme, Splitter, Mentions]:
    """The labels of distinct cells, which are those of the scheme if there is one."""
    if scheme is None:
        refuse_structures(cells, name)
    splitter = Splitter.learn(cells, pattern, scheme.meanings if scheme else ())
    mentions = Mentions.from_cells(cells, splitter)
    return scheme or mentions.discover(counts.to_numpy(), name), splitter, mentions


def check_first_cells(tally: pl.DataFrame, pattern: str | None, name: str) -> None:
    """Refuses a long column of free text before all its cells are sorted and split."""
    if len(tally) > TRIAL_CELLS:
        cells = tally.bottom_k(TRIAL_CELLS, by="place").sort("place")["labels"]
        refuse_structures(cells, name)
        Mentions.from_cells(cells, Splitter(pattern or f"{BAR}|{TYPED}")).check_number(name)


def refuse_structures(cells: pl.Series, name: str) -> None:
    """Offsets and records are no labels. A list of labels, or an object of ticks, is."""
    for cell in cells.filter(cells.str.contains(STRUCTURE)).head(TRIAL_CELLS):
        if (are_offsets := re.search(OFFSETS, cell)) or parse_list(cell.strip(JOINT)) is None:
            what = "highlights, with offsets into a text" if are_offsets else "JSON"
            raise InputError(
                f"{name}: the answers are {what}, and not labels: {quoted([cell.strip(JOINT)])}. "
                f"Choose another column with {option('answer')}."
            )


def ticks_of(cells: pl.Series, scheme: Scheme, name: str, rows: pl.Series) -> Bools:
    """(rows, labels) of a side table's labels column."""
    codes, distinct = encode_text(cells)
    mentions = Mentions.from_cells(distinct, Splitter.learn(distinct, None, scheme.meanings))
    return mentions.ticks(scheme, lambda bad: f"{name}, row {rows[int(np.isin(codes, bad).argmax())]}")[codes]


def alphabetical_rank(labels: tuple[str, ...]) -> Ints:
    return places(np.array(sorted(range(len(labels)), key=labels.__getitem__), np.int32))


def distinct_sets(ticks: Bools, rank: Ints) -> tuple[Ints, Bools]:
    """Each row's code, and the distinct rows, ordered by size and then by their labels' names."""
    packed = np.packbits(~ticks[:, np.argsort(rank)], axis=1)
    order = np.lexsort((*packed.T[::-1], ticks.sum(axis=1)))
    packed = packed[order]
    new = np.ones(len(order), bool)
    new[1:] = (packed[1:] != packed[:-1]).any(axis=1)
    return (np.cumsum(new, dtype=np.int32) - 1).take(places(order)), ticks[order[new]]
