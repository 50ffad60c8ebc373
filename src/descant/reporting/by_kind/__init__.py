"""How each kind of answer is reported and released."""

from descant.reporting.by_kind.comparisons import ScaleFindings
from descant.reporting.by_kind.free_text import TextFindings
from descant.reporting.by_kind.highlights import SpanFindings
from descant.reporting.by_kind.labels import MultipleChoiceFindings, RatingFindings, SingleChoiceFindings
from descant.reporting.findings import Findings

FINDINGS: dict[str, type[Findings]] = {
    "single": SingleChoiceFindings,
    "multi": MultipleChoiceFindings,
    "ratings": RatingFindings,
    "highlight": SpanFindings,
    "text": TextFindings,
    "comparison": ScaleFindings,
}
