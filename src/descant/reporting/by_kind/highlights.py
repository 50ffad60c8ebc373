"""Highlights, as shaded text. Spans are released as parallel lists, which every loader can read."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from descant import __version__
from descant.core.arrays import Bools
from descant.core.phrases import count
from descant.measures.agreement.figures import with_interval
from descant.measures.agreement.highlights import SpanAgreement
from descant.reporting.blocks import Block, Card, ReportSection, ShadedTexts, TextSpan
from descant.reporting.findings import Findings
from descant.reporting.release.columns import ColumnGroup, one_column
from descant.reporting.tables import (
    COUNT,
    DECIMAL,
    FINE_SHARE,
    LABELS,
    NAME,
    PROSE,
    SHARE,
    ReportTable,
    columns_from,
    interval,
)

if TYPE_CHECKING:
    from descant.api.marks import SpanAggregation

TEXTS_SHADED = 100
CHARACTERS_SHADED = 3_000
PHRASES_LISTED = 200
MAJORITY_RULE = (
    "A span is a run of words that most of a text's annotators marked; where half did, the word's share decides."
)
OFFSETS = "in characters (Unicode code points) of the text"
SPAN_FIELDS = {
    "start": f"Where each span starts, {OFFSETS}.",
    "end": "Where it ends. The end is excluded.",
    "label": "Its label.",
}
WORD_FIGURES = {"p": ("share", "the share of people who would"), "votes": ("votes", "how many did")}


class SpanFindings(Findings):
    aggregation: "SpanAggregation"
    agreement: SpanAgreement

    def sections(self) -> Iterator[ReportSection]:
        yield ReportSection("highlights", "Highlights", [*self._highlights()])
        yield ReportSection("agreement", "Agreement", [self._alpha_sentence(), *self.paper_tables()])

    def quality(self) -> Card:
        alpha = self.agreement.alpha
        answer = "There is no way to tell yet" if alpha is None else f"Alpha between single people is {alpha:z.2f}"
        return Card("How far do the highlights agree?", answer, [self._alpha_sentence()], "agreement")

    def methods(self) -> list[str]:
        estimate = "Each word's share is that of the text's annotators who marked it."
        if self.aggregation.model == "crowd":
            context = ", on the annotator's other marks in the text, and on the word's length and place"
            estimate = (
                f"The share of a large crowd that would mark each word was estimated with descant {__version__}, by a "
                "logistic regression of other annotators' marks on one annotator's mark"
                f"{context * bool(self.aggregation.method['context'])}, combined over annotators by the Spearman-Brown "
                "formula and blended with the word's own votes."
            )
        task = None if len(self.kept.labels) > 1 else "marked words"
        return [self.data_sentence(task, "text"), estimate, self._span_rule(), self._alpha_sentence()]

    def paper_tables(self) -> Iterator[ReportTable]:
        columns = {
            "label": ("Label", LABELS),
            "prevalence": ("Share of words", FINE_SHARE),
            "positive_agreement": ("Seconded", FINE_SHARE),
            "alpha": ("Alpha", DECIMAL),
            **interval("95%", DECIMAL),
        }
        caption = "Seconded: when one person marks a word, how often another marks it too."
        if self.agreement.alpha is not None:
            yield ReportTable("Agreement on marked words", caption, columns_from(self.agreement.labels, columns))

    def item_columns(self) -> list[ColumnGroup]:
        meanings = SPAN_FIELDS | {"start": f"{SPAN_FIELDS['start']} {self._span_rule()}", "text": "Its words."}
        spans = self._lists_by_item(self.aggregation.spans)
        columns = [one_column(f"span_{name}s", meaning, spans[name]) for name, meaning in meanings.items()]
        words = {label: self._lists_by_item(self.aggregation.words.filter(label=label)) for label in self.kept.labels}
        first = next(iter(words.values()))
        columns += [
            one_column(f"word_{end}s", f"Where each word {end}s, {OFFSETS}.", first[end]) for end in ("start", "end")
        ]
        for prefix, (name, meaning) in WORD_FIGURES.items():
            table = pl.DataFrame({f"{prefix}_{label}": lists[name] for label, lists in words.items()})
            columns.append(ColumnGroup(f"{prefix}_LABEL", f"For each word, {meaning} mark it with the label.", table))
        return [*columns, *super().item_columns()]

    def answer_columns(self) -> list[ColumnGroup]:
        book, shard = self.kept.codebook, self.kept.shard
        assert book.contents is not None
        assert shard.content is not None
        # An empty span says that the person marked nothing.
        mark = pl.element().struct
        marks = book.contents.list.filter(mark["end"] > mark["start"]).gather(shard.content)
        return super().answer_columns() + [
            one_column(f"span_{name}s", meaning, marks.list.eval(mark[name])) for name, meaning in SPAN_FIELDS.items()
        ]

    def strata(self) -> Bools:
        """Whether the item has an agreed span with each label."""
        ids, spans = self.kept.items["item"], self.aggregation.spans
        return np.column_stack([ids.is_in(spans.filter(label=label)["item"].implode()) for label in self.kept.labels])

    def _highlights(self) -> Iterator[Block]:
        spans = self.aggregation.spans
        yield (
            f"There {'is' if len(spans) == 1 else 'are'} {count(len(spans), 'agreed span')}, in "
            f"{spans['item'].n_unique():,} of {count(len(self.answered), 'text')}. {self._span_rule()}"
        )
        yield self._shaded()
        if spans.is_empty():
            return
        label = {"label": ("Label", LABELS)} if len(self.kept.labels) > 1 else {}
        phrases = spans.group_by(pl.col("text").str.to_lowercase(), "label").agg(texts=pl.col("item").n_unique())
        phrases = phrases.filter(pl.col("texts") > 1).sort("texts", "text", "label", descending=[True, False, False])
        if len(phrases):
            layout = {"text": ("Phrase", PROSE), **label, "texts": ("Texts", COUNT)}
            columns = columns_from(phrases.head(PHRASES_LISTED), layout)
            yield ReportTable("Phrases that recur", "The commonest agreed spans, whatever their letter case.", columns)
        layout = {"item": ("Item", NAME), "text": ("Span", PROSE), **label, "share": ("Share", SHARE)}
        yield ReportTable("Every agreed span", "The share is the mean over its words.", columns_from(spans, layout))

    def _shaded(self) -> ShadedTexts:
        """The texts with the most strongly marked words. A word takes the colour of its strongest label."""
        marked = self.aggregation.words.filter(pl.col("votes") > 0)
        best = marked.group_by("item", maintain_order=True).agg(pl.max("share"))
        chosen = best.sort("share", descending=True, maintain_order=True).head(TEXTS_SHADED)["item"]
        words = marked.filter(pl.col("item").is_in(chosen.implode()), pl.col("end") <= CHARACTERS_SHADED)
        words = words.sort("share", descending=True, maintain_order=True).unique(["item", "start"], keep="first")
        by_item = words.sort("start").partition_by("item", as_dict=True)
        shown = self.kept.items[self.rows_of(chosen)].select("item", "text").rows()
        texts = [(item, [*text_spans(text, by_item.get((item,), words.clear()))]) for item, text in shown]
        measure = "estimated share of a large crowd" if self.aggregation.model == "crowd" else "share of its annotators"
        caption = f"Words that someone marked are shaded by the {measure} who would mark them."
        if len(best) > len(chosen):
            caption += f" These are the {len(chosen)} most strongly marked of {len(best):,} texts; words.csv has all."
        return ShadedTexts(caption, self.kept.labels if len(self.kept.labels) > 1 else (), texts)

    def _span_rule(self) -> str:
        if (cut := self.aggregation.method["cut"]) is not None:
            return f"A span is a run of words whose share is at least {cut:.0%}."
        return MAJORITY_RULE

    def _alpha_sentence(self) -> str:
        if (agreement := self.agreement).alpha is None:
            return "Agreement on the marked words could not be measured."
        return (
            f"Krippendorff's alpha (Krippendorff, 2004), with each word as a unit that is marked or not, is "
            f"{with_interval(agreement.alpha, agreement.low, agreement.high)}, over {count(agreement.n_items, 'text')} "
            "with two answers or more."
        )

    def _lists_by_item(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A row of lists for each item. They are empty if it has no such rows, and null if it has no answers."""
        lists = self.by_item(rows.group_by("item").agg(pl.all()))
        answered = pl.Series(self.kept.shard.counts > 0)
        return lists.select(pl.when(answered).then(pl.exclude("item").fill_null([])).name.keep())


def text_spans(text: str, marked_words: pl.DataFrame) -> Iterator[TextSpan]:
    reached = 0
    for word in marked_words.iter_rows(named=True):
        note = f"{word['label']}: {word['share']:.0%}; marked by {word['votes']} of {word['answers']}"
        yield TextSpan(text[reached : word["start"]])
        yield TextSpan(word["word"], word["label"], word["share"], note)
        reached = word["end"]
    yield TextSpan(text[reached:CHARACTERS_SHADED] + "…" * (len(text) > CHARACTERS_SHADED))
