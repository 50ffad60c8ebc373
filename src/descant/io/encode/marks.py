"""Encodes answers whose cells are JSON lists of marks: highlights, and free text."""

import ast
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.errors import InputError, option, warn
from descant.core.phrases import quoted
from descant.core.scheme import Scheme, fold
from descant.io.encode.codes import encode_text, look_up, recode
from descant.io.encode.tally import first_place, merge_tallies
from descant.io.encode.vocabulary import Clues, Encoded, Vocabulary, extras_of, task_without_choices
from descant.io.files.cells import JOINT, blank
from descant.io.files.splitting import BAR, OFFSETS, Splitter
from descant.io.layouts.rows import Rows
from descant.kinds import HIGHLIGHT, TEXT
from descant.kinds.base import Kind

SPANS = pl.List(pl.Struct({"start": pl.Int64, "end": pl.Int64, "label": pl.String}))
TEXTS = pl.List(pl.Struct({"text": pl.String}))
# As descant writes them, which polars can decode without help.
JSON_TEXT = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
OFFSET = r"(?:0|[1-9][0-9]{0,8})"
ONE_SPAN = rf'\{{"start":{OFFSET},"end":{OFFSET},"label":(?:null|{JSON_TEXT})\}}'
ONE_TEXT = rf'\{{"text":{JSON_TEXT}\}}'
OWN_SPANS = rf"^\[(?:{ONE_SPAN}(?:,{ONE_SPAN})*)?\]$"
OWN_TEXT = rf"^\[{ONE_TEXT}(?:,{ONE_TEXT})*\]$"
# What Prodigy, Label Studio and the two versions of Potato call a span's label.
LABEL_KEYS = ("label", "labels", "annotation", "name")
UNLABELLED = "marked"


@dataclass(frozen=True, eq=False)
class MarkVocabulary(Vocabulary):
    cells: pl.Series
    marks: pl.Series  # of each cell

    @classmethod
    def holding(cls, kind: Kind, labels: tuple[str, ...], cells: pl.Series, marks: pl.Series) -> Self:
        return cls(task_without_choices(kind, labels), Scheme(labels), Splitter(BAR), cells, marks)

    @property
    def contents(self) -> pl.Series:
        return self.marks

    def unusable(self, table: pl.DataFrame, is_real: pl.Series) -> pl.Series:
        """An answer that marks nothing is an empty list. An empty cell is no answer."""
        return blank(table["labels"])

    def encode(self, table: pl.DataFrame, item: Ints, annotator: Ints, anonymous: bool) -> Encoded:
        extras = {"content": self.content_of(table)} | extras_of(table)
        return Encoded(item, annotator, np.zeros(len(item), np.int32), extras)

    def content_of(self, table: pl.DataFrame) -> Ints:
        cell, cells = encode_text(table["labels"])
        return recode(cell, look_up(cells, self.cells))


class TextVocabulary(MarkVocabulary):
    @classmethod
    def learn(cls, tally: pl.DataFrame, clues: Clues) -> Self:
        cells = merge_tallies([tally], "labels")["labels"]
        return cls.holding(TEXT, ("text",), cells, cells.set(blank(cells), None).str.json_decode(TEXTS))


class SpanVocabulary(MarkVocabulary):
    @classmethod
    def learn(cls, tally: pl.DataFrame, clues: Clues) -> Self:
        tally = merge_tallies([tally], "labels")
        cells = tally["labels"]
        foreign = (~cells.str.contains(OWN_SPANS)).arg_true()
        rewritten = []
        for row, cell in zip(foreign, cells.gather(foreign), strict=True):
            try:
                rewritten.append(json.dumps(list(spans_in(cell))))
            except (ValueError, TypeError, LookupError, SyntaxError, RecursionError):
                raise InputError(
                    f"{first_place(tally[row], clues.rows.names)}: {quoted([cell])} is no list of highlights, "
                    'such as [[0, 5, "joy"]], with whole numbers for offsets. Correct the cell.'
                ) from None
        spans = cells.clone().scatter(foreign, pl.Series(rewritten, dtype=pl.String)).str.json_decode(SPANS)
        label = pl.element().struct["label"].fill_null("")
        meanings = span_labels(spans.list.eval(label).explode().drop_nulls().unique().sort(), clues)
        spans = spans.list.eval(pl.element().struct.with_fields(label=label.replace(meanings)))
        labels = clues.scheme.labels if clues.scheme and clues.scheme.labels else sorted(set(meanings.values()))
        return cls.holding(HIGHLIGHT, tuple(labels) or (UNLABELLED,), cells, spans)

    def check_items(self, rows: Rows, item: Ints, items: pl.DataFrame) -> None:
        texts = items.get_column("text", default=pl.Series([None] * len(items), dtype=pl.String)).gather(item)
        if (missing := texts.is_null()).any():
            raise InputError(
                f"{rows.where(missing.to_numpy())}: highlights count characters of the item's text, and this item has "
                f"none. Give it in a column `text`, here or in {option('items')}."
            )
        start, end = pl.element().struct["start"], pl.element().struct["end"]
        content = self.content_of(rows.table)
        if (backward := self.marks.list.eval((start < 0) | (end < start)).list.any().gather(content)).any():
            raise InputError(
                f"{rows.where(backward.to_numpy())}: a highlight starts before the text, or ends before it starts. "
                "Offsets count characters from 0, and the end is excluded. Correct them."
            )
        beyond = (self.marks.list.eval(end).list.max().gather(content) > texts.str.len_chars()).fill_null(False)
        if beyond.any():
            warn(
                f"{rows.where(beyond.to_numpy())}: a highlight ends outside the item's text, as in {beyond.sum():,} of "
                f"{len(beyond):,} answers. The part inside is kept. If there are many, check that the text is the one "
                "that people saw, and that offsets count characters, not bytes or UTF-16 units."
            )


def spans_in(cell: str) -> Iterator[dict[str, Any]]:
    """From doccano's triples or the other tools' objects, as JSON or as pandas prints them."""
    if not (cell := cell.strip(JOINT).strip()):
        return
    for span in ast.literal_eval(cell) if cell.startswith(("[{'", "[(")) or cell.endswith("']]") else json.loads(cell):
        if isinstance(span, dict):
            label = next((span[key] for key in LABEL_KEYS if key in span), None)
            span = [span["start"], span["end"], label]
        (start, end), label = span[:2], span[2] if span[2:] else None
        if not all(float(offset).is_integer() and abs(float(offset)) < 2**31 for offset in (start, end)):
            raise ValueError(span)
        for one in (label or [None]) if isinstance(label, list) else [label]:
            yield {"start": int(start), "end": int(end), "label": None if one is None else str(one)}


def span_labels(spellings: pl.Series, clues: Clues) -> dict[str, str]:
    """Each spelling's label. Spellings that differ only in case or spaces are one."""
    if not clues.scheme or not clues.scheme.labels:
        first = {fold(spelling): spelling.strip() or UNLABELLED for spelling in reversed(spellings.to_list())}
        return {spelling: first[fold(spelling)] for spelling in spellings}
    if unknown := [spelling for spelling in spellings if not clues.scheme.meanings.get(fold(spelling))]:
        raise InputError(
            f"{clues.rows.name}: the highlights have the labels {quoted(unknown)}, which are not among "
            f"{quoted(clues.scheme.labels)}. Add them with {option('labels')}."
        )
    return {spelling: clues.scheme.meanings[fold(spelling)] for spelling in spellings}


def holds_marks(rows: pl.DataFrame) -> bool:
    """Whether some answer in these rows is a highlight or free text."""
    if "labels" not in rows or rows["labels"].dtype.is_nested():
        return False
    return rows["labels"].unique().cast(pl.String).str.contains(f"{OWN_TEXT}|{OFFSETS}").any()


def kind_of_marks(cells: pl.Series, are_spans: bool) -> Kind | None:
    """Of a question's distinct cells, if they hold marks."""
    if (lists := cells.filter(cells.str.starts_with("["))).is_empty():
        return None
    if lists.str.contains(OWN_TEXT).sum() == (~blank(cells)).sum():
        return TEXT
    return HIGHLIGHT if are_spans or lists.str.contains(OFFSETS).any() else None
