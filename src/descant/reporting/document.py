"""The report's cards, sections and charts, and the page that holds them."""

from dataclasses import dataclass
from functools import cached_property

from descant.reporting import drawing, page
from descant.reporting.blocks import Card, Chart, Section, figures
from descant.reporting.findings import Findings
from descant.reporting.sections import (
    agreement,
    annotators,
    filters,
    groups,
    items,
    labels,
    methods,
    opening,
    quality,
    story,
)
from descant.reporting.wording import count


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Document:
    findings: Findings
    title: str
    # Shown under the title, for what every reader must know.
    notice: str | None = None

    @cached_property
    def cards(self) -> list[Card]:
        return opening.cards(self.findings)

    @cached_property
    def sections(self) -> list[Section]:
        """Those for which the data has something."""
        speech = self.findings.kept.task.n_speakers > 0
        contents = (
            ("story", "The story" if speech else "Documents", story.blocks),
            ("labels", "Labels", getattr(labels, self.findings.kept.task.kind.report_sections[1])),
            ("items", "Items", items.blocks),
            ("groups", "Groups", groups.blocks),
            ("agreement", "Agreement", agreement.blocks),
            ("annotators", "Annotators", annotators.blocks),
            ("controls", "Controls", annotators.controls),
            ("answers", "More answers", quality.blocks),
            ("filters", "Filters", filters.blocks),
            ("methods", "Methods", methods.blocks),
        )
        sections = (Section(name, title, list(blocks(self.findings))) for name, title, blocks in contents)
        return [section for section in sections if section.blocks]

    @property
    def charts(self) -> dict[str, Chart]:
        """The page's Altair charts by name."""
        return {figure.name: figure.chart for section in self.sections for figure in figures(section.blocks)}

    def svg(self, name: str) -> str:
        return drawing.draw([self.charts[name]])[0]

    @cached_property
    def html(self) -> str:
        given, kept, book = (
            self.findings.aggregation.answers.shard,
            self.findings.kept.shard,
            self.findings.kept.codebook,
        )
        screened = f", {kept.n_answers:,} after screening" * (kept.n_answers < given.n_answers)
        facts = [
            count(len(self.findings.answered), "answered item"),
            count(given.n_answers, "answer") + screened,
            "no annotator ids" if book.task.anonymous else count(len(book.annotators), "annotator"),
            count(len(book.labels), "label"),
            f"model: {self.findings.aggregation.model}",
        ]
        return page.render(
            self.sections, self.findings.colours, title=self.title, facts=facts, notice=self.notice, cards=self.cards
        )
