"""`descant lexicon`: each term's emotion vector, as a table and in the NRC word-level format."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from descant.api.aggregation import AggregateOptions, Aggregation, aggregate
from descant.core.dataset import Question
from descant.io.options import Source, Sources
from descant.io.result import Result
from descant.io.writing import Content, presentable, write_files


def terms_of(items: pl.DataFrame) -> pl.Series:
    """Each item's text on one line or, without one, its id."""
    terms = items["text"].fill_null(items["item"]) if "text" in items else items["item"]
    return terms.str.replace_all(r"\s+", " ").str.strip_chars().alias("term")


@dataclass(frozen=True, eq=False, repr=False)
class EmotionLexicon(Result):
    aggregation: Aggregation

    shown = ("vectors",)

    @cached_property
    def vectors(self) -> pl.DataFrame:
        """term, then the columns of labels.csv, in alphabetical order."""
        items = self.aggregation.answers.items
        terms = pl.DataFrame([terms_of(items), items["item"]])
        table = terms.join(self.aggregation.labels, "item").sort("term", "item")
        return table if table["confidence"].count() else table.drop("confidence")

    @cached_property
    def word_level(self) -> pl.DataFrame:
        """term, label, and 1 if the label is in the term's set."""
        kept, labels = self.aggregation.kept, self.aggregation.kept.labels
        answered = np.flatnonzero(kept.shard.counts)
        entries = {
            "term": terms_of(kept.items).gather(np.repeat(answered, len(labels))),
            "label": pl.Series(labels).gather(np.tile(np.arange(len(labels)), len(answered))),
            "value": self.aggregation.estimate.chosen[answered].ravel().astype(np.int8),
        }
        return pl.DataFrame(entries).group_by("term", "label").max().sort("term", "label")

    @property
    def run(self) -> dict[str, Any]:
        return self.aggregation.run

    def summary(self) -> str:
        return self.aggregation.summary()

    def write(self, out: str | PathLike[str]) -> Path:
        result = self.aggregation
        files: dict[str, Content] = {
            "lexicon.csv": self.vectors,
            "lexicon.txt": presentable(self.word_level).write_csv(separator="\t", include_header=False),
            "short_items.csv": result.short_items if len(result.short_items) else None,
        }
        return write_files(out, files, result.study.account.files)


def lexicon(
    answers: Sources | Question,
    items: Source | None = None,
    controls: Source | None = None,
    model: str = "mv",
    **options: Unpack[AggregateOptions],
) -> EmotionLexicon:
    """Screen, then give each term its vector: under `mv` the shares of the kept answers, as the paper does."""
    in_memory: Any = options | {"stream": False}
    return EmotionLexicon(aggregate(answers, items, controls, model, **in_memory))
