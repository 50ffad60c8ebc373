"""The report's sections by name. A kind of answer lists those that it has in `report_sections`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from descant.reporting.blocks import Block, ReportSection
from descant.reporting.findings import Findings
from descant.reporting.sections import (
    agreement,
    annotators,
    decisions,
    filters,
    groups,
    items,
    label_summary,
    labels,
    machines,
    marks,
    more_answers,
    prevalence,
    scale,
    story,
)
from descant.reporting.summary import Summary
from descant.reporting.tables import Table


def titled(anchor: str, title: str, blocks: Callable[[Any], Iterable[Block]]) -> Callable[[Any], ReportSection]:
    return lambda found: ReportSection(anchor, title, list(blocks(found)))


# Each takes the findings of the kinds that name it.
SECTIONS: dict[str, Callable[[Any], ReportSection]] = {
    "story": story.section,
    "single_choices": titled("labels", "Labels", labels.single_choices),
    "multiple_choices": titled("labels", "Labels", labels.multiple_choices),
    "ratings": titled("labels", "Labels", labels.ratings),
    "prevalence": titled("prevalence", "Prevalence", prevalence.blocks),
    "machines": titled("machines", "Machines", machines.blocks),
    "items": titled("items", "Items", items.blocks),
    "groups": titled("groups", "Groups", groups.blocks),
    "agreement": titled("agreement", "Agreement", agreement.blocks),
    "more_answers": titled("answers", "More answers", more_answers.blocks),
    "highlights": titled("highlights", "Highlights", marks.highlights),
    "span_agreement": titled("agreement", "Agreement", marks.agreement),
    "free_text": titled("texts", "Free text", marks.free_text),
    "decisions": titled("decisions", "Decisions", decisions.blocks),
    "scale": titled("scale", "Scale", scale.blocks),
    "split_half": titled("agreement", "Reliability", scale.reliability),
    "annotators": titled("annotators", "Annotators", annotators.blocks),
    "controls": titled("controls", "Controls", annotators.controls),
    "filters": titled("filters", "Filters", filters.blocks),
}
# The tables of those sections that have any for a paper.
FOR_PAPERS: dict[str, Callable[[Any], Iterable[Table]]] = {
    "single_choices": labels.frequencies,
    "multiple_choices": labels.frequencies,
    "ratings": labels.frequencies,
    "prevalence": prevalence.tables,
    "agreement": agreement.tables,
    "machines": machines.tables,
    "span_agreement": marks.agreement_tables,
    "split_half": scale.reliability_tables,
}
LABELS = Summary(label_summary.quality, label_summary.methods, label_summary.advice)
SUMMARIES = {
    "single": LABELS,
    "multi": LABELS,
    "ratings": LABELS,
    "highlight": marks.HIGHLIGHTS,
    "text": marks.FREE_TEXT,
    "comparison": scale.SCALE,
}
# People are screened once, so these stand once, whatever the questions.
ON_ANNOTATORS = ("annotators", "controls", "filters")


def summary(found: Findings) -> Summary:
    return SUMMARIES[found.kept.task.kind.name]


def build(names: Iterable[str], found: Findings) -> list[ReportSection]:
    """Those of the sections for which the data has something."""
    return [section for name in names if (section := SECTIONS[name](found)).blocks]


def by_question(questions: Mapping[str, Findings], tables: Callable[[Findings], Iterable[Table]]) -> list[Table]:
    """With several questions, each table's title names its own."""
    return [
        replace(table, title=f"{table.title} ({name})") if len(questions) > 1 else table
        for name, found in questions.items()
        for table in tables(found)
    ]


def paper_tables(questions: Mapping[str, Findings]) -> list[Table]:
    """The tables that a paper would print. None of them names an item or a person."""

    def tables(found: Findings) -> Iterator[Table]:
        for name in found.kept.task.kind.report_sections:
            if name in FOR_PAPERS:
                yield from FOR_PAPERS[name](found)

    return by_question(questions, tables)
