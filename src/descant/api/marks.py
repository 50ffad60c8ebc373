"""What `aggregate` returns for highlights and for free text."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from descant.api.estimates import Aggregation
from descant.api.pipeline import Screened
from descant.core.dataset import SEPARATOR
from descant.core.errors import InputError, option, warn
from descant.engine import InMemory
from descant.models.contract import Estimate, Fitted

HIGHLIGHT_MODELS = ("crowd", "vote")
# One more answer counts as worth nothing once a text has this many.
ENOUGH_ANSWERS = 3


class MarkAggregation(Aggregation):
    """Items get no labels of their own here, so the figures on those are left out."""

    @cached_property
    def method(self) -> dict[str, Any]:
        return {"cut": None, "context": [], "text": False, "uninformative": 0}

    @cached_property
    def labels(self) -> pl.DataFrame:
        table = self.kept.items.select("item", answers=self.kept.shard.counts)
        return self._joined([self._with_decisions(table.filter(pl.col("answers") > 0))])

    def _item_facts(self) -> dict[str, Any]:
        return {"items": self.tally.items}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SpanAggregation(MarkAggregation):
    """The share of a crowd that would mark each word, and the spans that people agree on."""

    shares: pl.DataFrame  # `words`, with ids as text
    agreed: pl.Series  # for each of its rows

    shown = ("words", "spans", "labels", "annotators")

    @cached_property
    def words(self) -> pl.DataFrame:
        """words.csv: item, start, end, label, share, word, votes and answers, for every word and label."""
        return self._joined([self.shares])

    @cached_property
    def spans(self) -> pl.DataFrame:
        """spans.csv: each run of agreed words under one label, with their mean share and its text."""
        words = self.words.with_columns(agreed=self.agreed, run=pl.struct("item", "label", self.agreed).rle_id())
        runs = words.filter("agreed").group_by("run", maintain_order=True)
        spans = runs.agg(pl.first("item", "start"), pl.last("end"), pl.first("label"), pl.mean("share")).drop("run")
        spans = spans.join(self._joined([self.kept.items.select("item", "text")]), "item", maintain_order="left")
        spans = spans.with_columns(pl.col("text").str.slice("start", pl.col("end") - pl.col("start")))
        return spans.sort(pl.col("item").rle_id(), "start", maintain_order=True)

    @cached_property
    def labels(self) -> pl.DataFrame:
        """A row for each item that has answers, with the text of its agreed spans."""
        label = pl.lit("") if len(self.kept.labels) == 1 else pl.format(" ({})", "label")
        said = self.spans.group_by("item").agg(spans=(pl.col("text") + label).str.join(SEPARATOR))
        return (
            super().labels.join(said, "item", "left", maintain_order="left").with_columns(pl.col("spans").fill_null(""))
        )

    @cached_property
    def method(self) -> dict[str, Any]:
        options = self.screened.options
        return super().method | {"cut": options.cut, "context": ["words"] * (self.model == "crowd" and options.context)}

    def _item_files(self) -> dict[str, Any]:
        return {"words": self.words, "spans": self.spans, "labels": self.labels}

    def _done(self) -> str:
        words = len(self.words) // len(self.kept.labels)
        return f"Estimated {words:,} words of {self.tally.items:,} texts with {self.model}"

    def _label_lines(self) -> list[str]:
        return [f"Agreed spans, listed in spans.csv: {len(self.spans):,}, in {self.spans['item'].n_unique():,} texts."]


class TextExport(MarkAggregation):
    """Free text is passed on as it was written, and never made into labels."""

    shown = ("texts", "annotators")

    @cached_property
    def texts(self) -> pl.DataFrame:
        """texts.csv: item, annotator and text, for the answers that screening keeps."""
        shard, book = self.kept.shard, self.kept.codebook
        assert book.contents is not None and shard.content is not None
        table = self.kept.table().select("item", "^annotator$")
        return self._joined([table.with_columns(text=book.contents.gather(shard.content).list.first().struct["text"])])

    def _item_files(self) -> dict[str, Any]:
        return {"texts": self.texts}

    def _done(self) -> str:
        return f"Listed the free text on {self.tally.items:,} items in texts.csv"

    def _label_lines(self) -> list[str]:
        return []


def fit_highlights(screened: Screened, model: str, settings: dict[str, Any]) -> Aggregation:
    if model not in HIGHLIGHT_MODELS:
        raise InputError(
            f"These answers are highlights, which {model} cannot model. Give {option('model')} crowd or vote."
        )
    from descant.models.highlights import MarkedWords, estimate_shares  # scipy is slow to import

    marked, options = MarkedWords(screened.kept), screened.options
    if wordless := len(marked.spans.filter(pl.col("first") >= pl.col("last"))):
        warn(f"Highlights that touch no word, such as a lone comma, count for nothing. There are {wordless:,}.")
    words = marked.words.with_columns(item=screened.kept.items["item"].gather(marked.item), answers=marked.answers)
    tables, spread = [], np.zeros(len(words))
    for label in screened.kept.labels:
        votes = marked.votes(marks := marked.marks(label))
        share = estimate_shares(marked, marks, options.context) if model == "crowd" else votes / marked.answers
        tables.append(words.with_columns(label=pl.lit(label), share=share.astype(np.float32), votes=votes))
        spread += share * (1 - share)
    table = pl.concat(tables).sort("row", maintain_order=True) if len(tables) > 1 else tables[0]

    # A word is agreed on if most people marked it. Where half did, its share decides.
    lead, estimate = 2 * pl.col("votes") - pl.col("answers"), pl.col("share")
    rule = estimate >= options.cut if options.cut else (lead > 0) | ((lead == 0) & (estimate >= 0.5))
    # One more answer shrinks the variance of a word's mean from 1 / n to 1 / (n + 1) of its spread.
    counts = screened.kept.shard.counts
    mean_spread = np.bincount(marked.item, spread, len(counts)) / np.maximum(np.diff(marked.first_word), 1)
    fit = prices_as_fit(screened, mean_spread / np.maximum(counts * (counts + 1), 1), counts >= ENOUGH_ANSWERS)
    columns = table.select("item", "start", "end", "label", "share", "word", "votes", "answers")
    agreed = table.select(agreed=rule).to_series()
    return SpanAggregation(model, screened, fit, settings | {"text": False}, shares=columns, agreed=agreed)


def export_text(screened: Screened, model: str, settings: dict[str, Any]) -> Aggregation:
    items = screened.kept.shard.n_items
    return TextExport("none", screened, prices_as_fit(screened, np.zeros(items), np.ones(items, bool)), settings)


def prices_as_fit(screened: Screened, worth: Any, done: Any) -> Fitted:
    """A fit that says of each item only what one more answer is worth, in the shards of `screened`."""
    ends = np.cumsum([shard.n_items for shard in screened.shards])[:-1]
    labels, estimates = len(screened.kept.labels), []
    for own_worth, own_done in zip(np.split(worth, ends), np.split(done, ends), strict=True):
        none = np.zeros((len(own_worth), labels), bool)
        estimates.append(Estimate(none.astype(np.float32), none, none[:, 0], worth=own_worth, done=own_done))
    return Fitted(InMemory(estimates))
