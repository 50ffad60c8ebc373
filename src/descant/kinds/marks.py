"""Answers that are no labels of the item: marked words, and free text.

Each is a row of `codebook.contents`, a list of marks, and `shard.content` says which.
"""

from typing import ClassVar

import polars as pl

from descant.core.arrays import Floats, Ints
from descant.core.dataset import Question
from descant.core.scale import Scale
from descant.core.shard import Shard
from descant.kinds.base import Kind, Words, share_uncommon, with_labels


def as_cells(marks: pl.Expr) -> pl.Expr:
    """Lists of marks as JSON, which is how a table's cell holds them."""
    return marks.list.eval(pl.element().struct.json_encode()).list.join(",").str.replace(r"(?s)^.*$", "[$0]")


class Marks(Kind):
    fields: ClassVar[tuple[str, ...]]  # of a mark
    prefix = "p"
    plain_model = "vote"
    fewest_labels = 0
    report_metrics = metrics = repeated = rules = ()

    def answer_rows(self, responses: pl.DataFrame, scale: Scale | None) -> pl.DataFrame:
        own = pl.col("marks").list.eval(pl.struct(pl.element().struct.field(*self.fields)))
        return responses.with_columns(as_cells(own)).rename({"marks": "labels"})

    def given(self, shard: Shard) -> Ints:
        assert shard.content is not None
        return shard.content

    def dissent(self, shard: Shard) -> Floats:
        return share_uncommon(shard, self.given(shard))

    def answer_table(self, question: Question, about: pl.DataFrame) -> pl.DataFrame:
        contents, content = question.codebook.contents, self.given(question.shard)
        assert contents is not None
        return with_labels(
            about, contents.to_frame("marks").select(as_cells(pl.col("marks"))).to_series().gather(content)
        )


class Highlight(Marks):
    name = "highlight"
    words = Words("highlights", "for marked words", "marked words with", "highlights", "share of words", "prevalence")
    fields = ("start", "end", "label")
    context_is_text = True  # each word's length and place
    distances = ("nominal",)


class FreeText(Marks):
    name = "text"
    words = Words("free text", "free text", "wrote about", "texts", "share of answers", "prevalence")
    fields = ("text",)
    distances = ()
