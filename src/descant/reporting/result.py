"""What `report` returns."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from textwrap import fill
from typing import Any

from descant.api.aggregation import Aggregation
from descant.api.result import earlier_tables
from descant.io.writing import write_files
from descant.measures.agreement import Agreement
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


@dataclass(frozen=True, eq=False)
class Report:
    findings: Findings
    run: dict[str, Any]  # the contents of run.json
    inputs: tuple[str, ...]
    title: str
    # Shown under the title, for what every reader must know.
    notice: str | None = None

    @property
    def aggregation(self) -> Aggregation:
        return self.findings.aggregation

    @property
    def agreement(self) -> Agreement:
        return self.findings.agreement

    @cached_property
    def cards(self) -> list[Card]:
        return opening.cards(self.findings)

    @cached_property
    def sections(self) -> list[Section]:
        """Those for which the data has something."""
        speech = self.findings.kept.task.n_speakers > 0
        contents = (
            ("story", "The story" if speech else "Documents", story.blocks),
            ("labels", "Labels", labels.blocks),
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
        given, kept, book = self.aggregation.answers.shard, self.findings.kept.shard, self.findings.kept.codebook
        screened = f", {kept.n_answers:,} after screening" * (kept.n_answers < given.n_answers)
        facts = [
            count(len(self.findings.answered), "answered item"),
            count(given.n_answers, "answer") + screened,
            "no annotator ids" if book.task.anonymous else count(len(book.annotators), "annotator"),
            count(len(book.labels), "label"),
            f"model: {self.run['model']}",
        ]
        return page.render(
            self.sections, self.findings.colours, title=self.title, facts=facts, notice=self.notice, cards=self.cards
        )

    def facts(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self.run | {"agreement": self.agreement.facts(), "next": self.findings.ranking.facts()}

    def summary(self) -> str:
        cards = (
            fill(f"{card.question} {card.answer}. {card.details[0]}", 110, subsequent_indent="  ")
            for card in self.cards
        )
        return "\n".join([self.aggregation.summary(), "", *cards])

    def files(self) -> dict[str, Any]:
        files = self.aggregation.files() | {"report.html": self.html, "next.csv": self.findings.ranking.table}
        if (pseudonyms := self.findings.pseudonyms) is not None and len(pseudonyms):
            files["pseudonyms.csv"] = pseudonyms
        del files["run.json"]
        return files | {"run.json": self.run | {"files": list(files)}}

    def write(self, out: str | PathLike[str]) -> Path:
        return write_files(out, earlier_tables(out) | self.files(), self.inputs)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        return (
            f'<iframe title="{escape(self.title)}" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 80vh; border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )
