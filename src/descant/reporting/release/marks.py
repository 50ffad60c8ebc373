"""The released columns of highlights and of free text. Spans are parallel lists, which every loader can read."""

import numpy as np
import polars as pl

from descant.core.arrays import Bools
from descant.reporting.findings import Findings
from descant.reporting.release.columns import ColumnGroup, count_column, one_column
from descant.reporting.sections.marks import SpanFindings, TextFindings, span_rule

OFFSETS = "in characters (Unicode code points) of the text"
SPAN_FIELDS = {
    "start": f"Where each span starts, {OFFSETS}.",
    "end": "Where it ends. The end is excluded.",
    "label": "Its label.",
}


def lists_by_item(found: Findings, rows: pl.DataFrame) -> pl.DataFrame:
    """A row of lists for each item. They are empty if its answers have no such rows, and null if it has no answers."""
    lists = found.kept.items.select("item").join(
        rows.group_by("item").agg(pl.all()), "item", "left", maintain_order="left"
    )
    answered = pl.Series(found.kept.shard.counts > 0)
    return lists.select(pl.when(answered).then(pl.exclude("item").fill_null([])).name.keep())


def span_columns(found: SpanFindings) -> list[ColumnGroup]:
    meanings = SPAN_FIELDS | {"start": f"{SPAN_FIELDS['start']} {span_rule(found)}", "text": "Its words."}
    spans = lists_by_item(found, found.spans)
    columns = [one_column(f"span_{name}s", meaning, spans[name]) for name, meaning in meanings.items()]
    words = {label: lists_by_item(found, found.words.filter(label=label)) for label in found.kept.labels}
    first = next(iter(words.values()))
    columns += [
        one_column(f"word_{end}s", f"Where each word {end}s, {OFFSETS}.", first[end]) for end in ("start", "end")
    ]
    for prefix, name, meaning in (("p", "share", "the share of people who would"), ("votes", "votes", "how many did")):
        table = pl.DataFrame({f"{prefix}_{label}": lists[name] for label, lists in words.items()})
        columns.append(ColumnGroup(f"{prefix}_LABEL", f"For each word, {meaning} mark it with the label.", table))
    return [*columns, count_column(found)]


def span_answers(found: SpanFindings) -> list[ColumnGroup]:
    book, shard = found.kept.codebook, found.kept.shard
    assert book.contents is not None
    assert shard.content is not None
    # An empty span says that the person marked nothing.
    marks = book.contents.list.filter(pl.element().struct["end"] > pl.element().struct["start"]).gather(shard.content)
    return [
        one_column(f"span_{name}s", meaning, marks.list.eval(pl.element().struct[name]))
        for name, meaning in SPAN_FIELDS.items()
    ]


def span_strata(found: SpanFindings) -> Bools:
    """(items, labels) whether the item has an agreed span with the label."""
    ids = found.kept.items["item"]
    return np.column_stack(
        [ids.is_in(found.spans.filter(label=label)["item"].implode()) for label in found.kept.labels]
    )


def text_answers(found: TextFindings) -> list[ColumnGroup]:
    assert found.texts is not None
    return [one_column("text", "What this person wrote, as they wrote it.", found.texts["text"])]
