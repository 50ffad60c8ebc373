"""Answers that are no labels of the item: marked words, and free text.

Each is a row of `codebook.contents`, a list of marks, and `shard.content` says which.
"""

from typing import ClassVar

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats
from descant.core.dataset import as_cells
from descant.core.scale import Scale
from descant.core.shard import Task
from descant.kinds.base import Kind, Words


class Marks(Kind):
    fields: ClassVar[tuple[str, ...]]  # of a mark
    prefix = "p"
    plain_model = "vote"
    fewest_labels = 0
    report_metrics = metrics = repeated = rules = ()

    def answer_rows(self, responses: pl.DataFrame, scale: Scale | None) -> pl.DataFrame:
        own = pl.col("marks").list.eval(pl.struct(pl.element().struct.field(*self.fields)))
        return responses.with_columns(as_cells(own)).rename({"marks": "labels"})

    def plain_labels(self, shares: Floats, task: Task) -> tuple[Bools, Bools]:
        return shares >= 0.5, np.zeros(len(shares), bool)


class Highlight(Marks):
    name = "highlight"
    words = Words("highlights", "for marked words", "marked words with", "highlights", "share of words", "prevalence")
    fields = ("start", "end", "label")
    distances = ("nominal",)
    report_sections = ("highlights", "span_agreement")


class FreeText(Marks):
    name = "text"
    words = Words("free text", "free text", "wrote about", "texts", "share of answers", "prevalence")
    fields = ("text",)
    distances = ()
    report_sections = ("free_text",)
