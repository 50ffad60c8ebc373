"""The report's sections by name. A kind of answer lists those that it has in `report_sections`."""

from collections.abc import Callable, Iterable

from descant.reporting.blocks import Block, Section
from descant.reporting.findings import Findings
from descant.reporting.sections import agreement, annotators, filters, groups, items, labels, more_answers, story


def titled(anchor: str, title: str, blocks: Callable[[Findings], Iterable[Block]]) -> Callable[[Findings], Section]:
    return lambda found: Section(anchor, title, list(blocks(found)))


SECTIONS = {
    "story": story.section,
    "single_choices": titled("labels", "Labels", labels.single_choices),
    "multiple_choices": titled("labels", "Labels", labels.multiple_choices),
    "ratings": titled("labels", "Labels", labels.ratings),
    "items": titled("items", "Items", items.blocks),
    "groups": titled("groups", "Groups", groups.blocks),
    "agreement": titled("agreement", "Agreement", agreement.blocks),
    "more_answers": titled("answers", "More answers", more_answers.blocks),
    "annotators": titled("annotators", "Annotators", annotators.blocks),
    "controls": titled("controls", "Controls", annotators.controls),
    "filters": titled("filters", "Filters", filters.blocks),
}
# People are screened once, so these stand once, whatever the questions.
ON_ANNOTATORS = ("annotators", "controls", "filters")


def build(names: Iterable[str], found: Findings) -> list[Section]:
    """Those of the sections for which the data has something."""
    return [section for name in names if (section := SECTIONS[name](found)).blocks]
