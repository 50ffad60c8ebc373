"""What a study's adjudicators decided. Their names and reasons stay off a page that is for sharing."""

from collections.abc import Iterator

from descant.core.phrases import count
from descant.reporting.blocks import Block
from descant.reporting.findings import Findings
from descant.reporting.tables import NO_LABEL, ReportColumn, ReportTable


def sentence(found: Findings) -> list[str]:
    if (decisions := found.aggregation.decisions) is None:
        return []
    return [
        f"An adjudicator decided {count(len(decisions), 'item')}. The decisions stand beside the estimates, and enter "
        "neither those nor the agreement."
    ]


def blocks(found: Findings) -> Iterator[Block]:
    if (decisions := found.aggregation.decisions) is not None:
        yield from sentence(found)
        decided = ReportColumn("Decision", decisions["decision"].replace("", NO_LABEL))
        caption = "decisions.csv says who made each, and why."
        yield ReportTable("Decisions", caption, [*found.describe(decisions["item"]), decided])
