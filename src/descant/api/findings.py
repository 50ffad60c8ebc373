"""One question's results, in the form that the report and the release take them."""

from dataclasses import replace

from descant.api.aggregation import fit_question
from descant.api.agreement import AnyAgreement, measure
from descant.api.estimates import Aggregation
from descant.api.marks import SpanAggregation, TextExport
from descant.api.pipeline import Arguments, Screened
from descant.api.scale_reliability import SplitHalf
from descant.api.scaling import Scaling
from descant.measures.agreement import Agreement
from descant.measures.highlights import SpanAgreement
from descant.reporting.findings import Findings
from descant.reporting.label_findings import LabelFindings
from descant.reporting.sections.marks import SpanFindings, TextFindings
from descant.reporting.sections.scale import ScaleFindings


def analyse(question: Screened, arguments: Arguments) -> tuple[Aggregation, AnyAgreement | None]:
    aggregation = fit_question(question, arguments.get("model"), arguments)
    if not question.kept.task.kind.distances:
        return aggregation, None
    agreement = measure(question, arguments.get("distance"), aggregation.model, ordered="labels" in arguments)
    distance = question.distance(arguments.get("distance")) or question.kept.task.kind.distances[0]
    return replace(aggregation, settings=aggregation.settings | {"distance": distance}), agreement


def findings_of(aggregation: Aggregation, agreement: AnyAgreement | None, free_text: bool) -> Findings:
    match aggregation, agreement:
        case SpanAggregation() as spans, SpanAgreement() as alpha:
            return SpanFindings(aggregation=spans, words=spans.words, spans=spans.spans, agreement=alpha)
        case TextExport() as export, None:
            return TextFindings(aggregation=export, texts=export.texts if free_text else None)
        case Scaling() as scaling, SplitHalf() as halves:
            return ScaleFindings(aggregation=scaling, scale=scaling.scale, reliability=halves.reliability)
    assert isinstance(agreement, Agreement)
    return LabelFindings(aggregation=aggregation, agreement=agreement, prevalence=aggregation.prevalence)
