"""One page that a researcher can read, trust and cite."""

from typing import Unpack

from descant.api.aggregation import AggregateOptions, aggregate, recorded
from descant.api.next_items import rank_items
from descant.core.dataset import Question
from descant.core.errors import InputError
from descant.io.files import Loader
from descant.io.options import Source, Sources
from descant.measures.agreement import measure
from descant.measures.groups import compare_groups, read_groups
from descant.reporting import analysis
from descant.reporting.findings import Findings, pseudonyms
from descant.reporting.result import Report

__all__ = ["Report", "report"]


def report(
    answers: Sources | Question,
    items: Source | None = None,
    controls: Source | None = None,
    model: str = "crowd",
    *,
    distance: str | None = None,
    annotators: Source | None = None,
    by: str | None = None,
    reference: Source | None = None,
    title: str = "Annotation report",
    show_ids: bool = False,
    **options: Unpack[AggregateOptions],
) -> Report:
    """Aggregate the answers and analyse them.

    `annotators` is a table whose column `by` sorts people into groups to compare. `reference` is a lexicon to score
    the filters against. The page names people by pseudonyms, unless `show_ids`.
    """
    if (annotators is None) != (by is None):
        raise InputError("--annotators and --by go together: a table of people, and the column that groups them.")
    if options.get("stream"):
        raise InputError("A report needs all answers in memory. Leave out --stream, or use descant aggregate.")
    options["stream"] = False
    loader = Loader(options.get("encoding"))
    people = None if annotators is None else loader.load(annotators, "annotators")
    result = aggregate(answers, items, controls, model, **options)
    study, kept = result.answers, result.kept
    agreement = measure(study, kept, distance, model, result.options, bool(options.get("labels")))
    groups = None if people is None or by is None else compare_groups(kept, read_groups(study, people, by), by)
    crowd, filters = analysis.under_crowd(result), analysis.filters(result, reference)
    findings = Findings(
        aggregation=result,
        crowd=crowd,
        agreement=agreement,
        ranking=rank_items(crowd if result.estimate.worth is None else result),
        evaluation=analysis.evaluation(result),
        filters=filters,
        groups=groups,
        pseudonyms=None if show_ids else pseudonyms(study),
    )
    settings = {"distance": agreement.distance, "annotators": annotators, "by": by, "reference": reference}
    run = result.run | {
        "options": result.run["options"] | recorded(settings),
        "inputs": study.account.files | loader.files,
    }
    return Report(findings, run, (*run["inputs"], *(filters.inputs if filters else ())), title)
