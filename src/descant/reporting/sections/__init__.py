"""The report's sections by name. A kind of answer lists those that it has in `report_sections`."""

from collections.abc import Callable, Iterable

from descant.reporting.blocks import Block, Section
from descant.reporting.findings import Findings
from descant.reporting.sections import agreement, annotators, filters, groups, items, labels, more_answers, story

# Each one's anchor, title and contents.
SECTIONS: dict[str, tuple[str, str, Callable[[Findings], Iterable[Block]]]] = {
    "story": ("story", "The story", story.blocks),
    "single_choices": ("labels", "Labels", labels.single_choices),
    "multiple_choices": ("labels", "Labels", labels.multiple_choices),
    "ratings": ("labels", "Labels", labels.ratings),
    "items": ("items", "Items", items.blocks),
    "groups": ("groups", "Groups", groups.blocks),
    "agreement": ("agreement", "Agreement", agreement.blocks),
    "more_answers": ("answers", "More answers", more_answers.blocks),
    "annotators": ("annotators", "Annotators", annotators.blocks),
    "controls": ("controls", "Controls", annotators.controls),
    "filters": ("filters", "Filters", filters.blocks),
}
# People are screened once, so these stand once, whatever the questions.
ON_ANNOTATORS = ("annotators", "controls", "filters")


def build(names: Iterable[str], found: Findings) -> list[Section]:
    """Those of the sections for which the data has something."""
    sections = (
        Section(anchor, title, list(blocks(found))) for anchor, title, blocks in map(SECTIONS.__getitem__, names)
    )
    return [section for section in sections if section.blocks]
