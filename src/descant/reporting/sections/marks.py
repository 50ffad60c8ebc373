"""Highlights, as shaded text, and free text."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from descant import __version__
from descant.measures.agreement.figures import with_interval
from descant.measures.highlights import SpanAgreement
from descant.reporting.blocks import Block, Card, ShadedTexts, TextSpan
from descant.reporting.findings import Findings
from descant.reporting.phrases import count
from descant.reporting.summary import Summary, data_sentence
from descant.reporting.tables import (
    COUNT,
    DECIMAL,
    FINE_SHARE,
    LABELS,
    NAME,
    PROSE,
    SHARE,
    Column,
    Table,
    columns_from,
    interval,
)

TEXTS_SHADED = 100
CHARACTERS_SHADED = 3_000
PHRASES_LISTED = 200


@dataclass(frozen=True, eq=False, kw_only=True)
class SpanFindings(Findings):
    words: pl.DataFrame
    spans: pl.DataFrame
    agreement: SpanAgreement


@dataclass(frozen=True, eq=False, kw_only=True)
class TextFindings(Findings):
    texts: pl.DataFrame | None  # None unless the page was asked to show them


def highlights(found: SpanFindings) -> Iterator[Block]:
    spans = found.spans
    yield (
        f"There {'is' if len(spans) == 1 else 'are'} {count(len(spans), 'agreed span')}, in "
        f"{spans['item'].n_unique():,} of {count(len(found.answered), 'text')}. {span_rule(found)}"
    )
    yield shaded(found)
    if spans.is_empty():
        return
    label = {"label": ("Label", LABELS)} if len(found.kept.labels) > 1 else {}
    phrases = spans.group_by(pl.col("text").str.to_lowercase(), "label").agg(texts=pl.col("item").n_unique())
    phrases = phrases.filter(pl.col("texts") > 1).sort("texts", "text", "label", descending=[True, False, False])
    if len(phrases):
        columns = columns_from(
            phrases.head(PHRASES_LISTED), {"text": ("Phrase", PROSE), **label, "texts": ("Texts", COUNT)}
        )
        yield Table("Phrases that recur", "The commonest agreed spans, whatever their letter case.", columns)
    layout = {"item": ("Item", NAME), "text": ("Span", PROSE), **label, "share": ("Share", SHARE)}
    yield Table("Every agreed span", "The share is the mean over its words.", columns_from(spans, layout))


def span_rule(found: SpanFindings) -> str:
    if (cut := found.aggregation.method["cut"]) is not None:
        return f"A span is a run of words whose share is at least {cut:.0%}."
    return "A span is a run of words that most of a text's annotators marked; where half did, the word's share decides."


def shaded(found: SpanFindings) -> ShadedTexts:
    """The texts with the most strongly marked words. A word takes the colour of its strongest label."""
    marked = found.words.filter(pl.col("votes") > 0)
    strongest = marked.group_by("item", maintain_order=True).agg(pl.max("share"))
    chosen = strongest.sort("share", descending=True, maintain_order=True).head(TEXTS_SHADED)["item"]
    words = marked.filter(pl.col("item").is_in(chosen.implode()), pl.col("end") <= CHARACTERS_SHADED)
    words = words.sort("share", descending=True, maintain_order=True).unique(["item", "start"], keep="first")
    by_item, texts = words.sort("start").partition_by("item", as_dict=True), []
    for item, text in found.kept.items[found.rows_of(chosen)].select("item", "text").rows():
        pieces, reached = [], 0
        for word in by_item.get((item,), words.clear()).iter_rows(named=True):
            note = f"{word['label']}: {word['share']:.0%}; marked by {word['votes']} of {word['answers']}"
            pieces += [
                TextSpan(text[reached : word["start"]]),
                TextSpan(word["word"], word["label"], word["share"], note),
            ]
            reached = word["end"]
        texts.append(
            (item, [*pieces, TextSpan(text[reached:CHARACTERS_SHADED] + "…" * (len(text) > CHARACTERS_SHADED))])
        )
    measure = "estimated share of a large crowd" if found.aggregation.model == "crowd" else "share of its annotators"
    caption = f"Words that someone marked are shaded by the {measure} who would mark them."
    if len(strongest) > len(chosen):
        caption += f" These are the {len(chosen)} most strongly marked of {len(strongest):,} texts; words.csv has all."
    return ShadedTexts(caption, found.kept.labels if len(found.kept.labels) > 1 else (), texts)


def alpha_sentence(agreement: SpanAgreement) -> str:
    if agreement.alpha is None:
        return "Agreement on the marked words could not be measured."
    return (
        f"Krippendorff's alpha (Krippendorff, 2004), with each word as a unit that is marked or not, is "
        f"{with_interval(agreement.alpha, agreement.low, agreement.high)}, over {count(agreement.n_items, 'text')} "
        "with two answers or more."
    )


def agreement_tables(found: SpanFindings) -> Iterator[Table]:
    columns = {
        "label": ("Label", LABELS),
        "prevalence": ("Share of words", FINE_SHARE),
        "positive_agreement": ("Seconded", FINE_SHARE),
        "alpha": ("Alpha", DECIMAL),
        **interval("95%", DECIMAL),
    }
    caption = "Seconded: when one person marks a word, how often another marks it too."
    if found.agreement.alpha is not None:
        yield Table("Agreement on marked words", caption, columns_from(found.agreement.labels, columns))


def agreement(found: SpanFindings) -> Iterator[Block]:
    yield alpha_sentence(found.agreement)
    yield from agreement_tables(found)


def quality(found: SpanFindings) -> Card:
    alpha = found.agreement.alpha
    answer = "There is no way to tell yet" if alpha is None else f"Alpha between single people is {alpha:z.2f}"
    return Card("How far do the highlights agree?", answer, [alpha_sentence(found.agreement)], "agreement")


def span_methods(found: SpanFindings) -> list[str]:
    estimate = "Each word's share is that of the text's annotators who marked it."
    if found.aggregation.model == "crowd":
        context = ", on the annotator's other marks in the text, and on the word's length and place"
        estimate = (
            f"The share of a large crowd that would mark each word was estimated with descant {__version__}, by a "
            "logistic regression of other annotators' marks on one annotator's mark"
            f"{context * bool(found.aggregation.method['context'])}, combined over annotators by the Spearman-Brown "
            "formula and blended with the word's own votes."
        )
    task = None if len(found.kept.labels) > 1 else "marked words"
    return [data_sentence(found, task, "text"), estimate, span_rule(found), alpha_sentence(found.agreement)]


def free_text(found: TextFindings) -> Iterator[Block]:
    said = f"People wrote {count(found.kept.shard.n_answers, 'answer')} on {count(len(found.answered), 'item')}."
    if found.texts is None:
        yield f"{said} Free text can identify its writer, so it is left off this page. texts.csv has it."
        return
    yield said
    columns = [
        *found.describe(found.texts["item"]),
        Column("What they wrote", found.texts["text"], PROSE),
    ]
    yield Table("Free text", "Long answers are cut short here, and whole in texts.csv.", columns)


def text_methods(found: TextFindings) -> list[str]:
    return [data_sentence(found, "answered in their own words"), "These answers were not aggregated."]


HIGHLIGHTS: Summary = Summary(quality, span_methods)
FREE_TEXT: Summary = Summary(None, text_methods)
