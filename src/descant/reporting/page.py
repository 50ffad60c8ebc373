"""The report's cards, sections and charts, and the page that holds them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from descant.core.phrases import count
from descant.reporting import drawing, rendering
from descant.reporting.blocks import Block, Card, Chart, Figure, Fold, ReportSection, figures
from descant.reporting.findings import Findings, answer_totals
from descant.reporting.sections import annotators, decisions, filters, methods


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ReportPage:
    questions: Mapping[str, Findings]  # by name
    title: str
    # Shown under the title, for what every reader must know.
    notice: str | None = None

    @property
    def findings(self) -> Findings:
        """The first question's, which also hold what concerns the whole study: its people, and what to ask next."""
        return next(iter(self.questions.values()))

    @cached_property
    def cards(self) -> list[Card]:
        cards, first, several = [], self.findings, len(self.questions) > 1
        for (anchor, name), found in zip(self._anchors.items(), self.questions.values(), strict=True):
            if card := found.quality():
                cards.append(replace(card, heading=f"{name}: {card.heading}", section=anchor) if several else card)
        # One question's figures would mislead as advice on several.
        advice = [] if several else first.advice()
        return [*cards, annotators.who_was_left_out(self.questions.values()), first.next_step(advice)]

    @cached_property
    def sections(self) -> list[ReportSection]:
        """One question's sections stand by themselves. Several questions each have one, with theirs folded inside."""
        own = [
            with_blocks([*found.sections(), ReportSection("decisions", "Decisions", [*decisions.blocks(found)])])
            for found in self.questions.values()
        ]
        folded = [
            ReportSection(anchor, name, [folded_section(section, name, section is parts[0]) for section in parts])
            for parts, (anchor, name) in zip(own, self._anchors.items(), strict=True)
        ]
        people = with_blocks(on_annotators(self.findings))
        if len(own) > 1:
            note = f"Counts and figures here are for the first question, “{next(iter(self.questions))}”."
            people = [replace(section, blocks=[note, *section.blocks]) for section in people]
        return [
            *(folded if len(own) > 1 else own[0]),
            *people,
            ReportSection("methods", "Methods", list(methods.blocks(self.questions))),
        ]

    @property
    def _anchors(self) -> dict[str, str]:
        return {f"question-{number}": name for number, name in enumerate(self.questions, 1)}

    @property
    def charts(self) -> dict[str, Chart]:
        """The page's Altair charts by name. With several questions, a name starts with its question's."""
        return {figure.name: figure.chart for section in self.sections for figure in figures(section.blocks)}

    def svg(self, name: str) -> str:
        return drawing.draw([self.charts[name]])[0]

    @cached_property
    def html(self) -> str:
        colours = {label: colour for found in self.questions.values() for label, colour in found.colours.items()}
        with drawing.start_renderer() as renderer:  # it gets ready while the sections are worked out
            return rendering.render(
                renderer, self.sections, colours, self.notice, title=self.title, facts=self._facts(), cards=self.cards
            )

    def _facts(self) -> list[str]:
        every, book = self.questions.values(), self.findings.kept.codebook
        used, removed = answer_totals(every)
        labels = len(self.findings.colours)
        one = [*[count(labels, "label")] * bool(labels), f"model: {self.findings.aggregation.model}"]
        return [
            count(len({row for found in every for row in found.answered.tolist()}), "answered item"),
            count(used + removed, "answer") + f", {used:,} after screening" * bool(removed),
            "no annotator ids" if book.task.anonymous else count(len(book.annotators), "annotator"),
            *(one if len(every) == 1 else [count(len(every), "question")]),
        ]


def on_annotators(found: Findings) -> Iterator[ReportSection]:
    """People are screened once, so these stand once, whatever the questions."""
    yield ReportSection("annotators", "Annotators", [*annotators.blocks(found)])
    yield ReportSection("controls", "Controls", [*annotators.controls(found)])
    yield ReportSection("filters", "Filters", [*filters.blocks(found)])


def with_blocks(sections: Iterable[ReportSection]) -> list[ReportSection]:
    return [section for section in sections if section.blocks]


def folded_section(section: ReportSection, question: str, is_open: bool) -> Fold:
    def named(block: Block) -> Block:
        if isinstance(block, Figure):
            return replace(block, name=f"{question}-{block.name}")
        return replace(block, blocks=[*map(named, block.blocks)]) if isinstance(block, Fold) else block

    return Fold(section.title, [*map(named, section.blocks)], is_open)
