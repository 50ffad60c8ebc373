"""One question's results, in the form that the report and the release take them."""

from descant.api.aggregation import fit_question
from descant.api.agreement import measure_question
from descant.api.pipeline import Arguments, Screened
from descant.reporting.by_kind import FINDINGS
from descant.reporting.findings import Findings


def findings_of(question: Screened, arguments: Arguments) -> Findings:
    """Ids are text here, whatever the caller's types, so that all tables join."""
    question, agreement = question.with_text_ids(), None
    aggregation = fit_question(question, arguments.get("model"), arguments)
    if question.kind.distances:
        agreement = measure_question(
            question, arguments.get("distance"), aggregation.model, ordered="labels" in arguments
        )
        aggregation.settings["distance"] = agreement.distance
    return FINDINGS[question.kind.name](aggregation, agreement, free_text="free_text" in arguments)
