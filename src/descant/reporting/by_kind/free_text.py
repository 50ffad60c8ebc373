"""What people wrote in their own words, which is shown and released only on request."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from descant.core.phrases import count
from descant.reporting.blocks import Block, ReportSection
from descant.reporting.findings import Findings
from descant.reporting.release.columns import ColumnGroup, one_column
from descant.reporting.tables import PROSE, ReportColumn, ReportTable

if TYPE_CHECKING:
    from descant.api.marks import TextExport


class TextFindings(Findings):
    aggregation: "TextExport"
    to_confirm = ("that you have read the free text, and that it identifies nobody",)

    @property
    def withheld(self) -> bool:
        return not self.free_text

    def sections(self) -> Iterator[ReportSection]:
        yield ReportSection("texts", "Free text", [*self._blocks()])

    def methods(self) -> list[str]:
        return [self.data_sentence("answered in their own words"), "These answers were not aggregated."]

    def answer_columns(self) -> list[ColumnGroup]:
        written = one_column("text", "What this person wrote, as they wrote it.", self.aggregation.texts["text"])
        return [*super().answer_columns(), written]

    def _blocks(self) -> Iterator[Block]:
        said = f"People wrote {count(self.kept.shard.n_answers, 'answer')} on {count(len(self.answered), 'item')}."
        if self.withheld:
            yield f"{said} Free text can identify its writer, so it is left off this page. texts.csv has it."
            return
        yield said
        texts = self.aggregation.texts
        columns = [*self.describe(texts["item"]), ReportColumn("What they wrote", texts["text"], PROSE)]
        yield ReportTable("Free text", "Long answers are cut short here, and whole in texts.csv.", columns)
