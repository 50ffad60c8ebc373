"""`report`: the labels and the whole analysis, on one page."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from html import escape
from textwrap import fill
from typing import Any, Literal

import numpy as np

from descant import models
from descant.api.aggregation import gathered
from descant.api.agreement import AnyAgreement
from descant.api.estimates import Aggregation
from descant.api.findings import analyse, findings_of
from descant.api.grouping import annotator_groups
from descant.api.lexicons import compare_filters
from descant.api.machines import USUAL_EPSILON, alt_test_on, scores_on
from descant.api.next_tuples import NextTuples
from descant.api.pipeline import Answers, Rule, Screened, given, read_and_screen, study_folder
from descant.api.questions import Aggregations, ByQuestion, each_question
from descant.api.ranking import NextItems
from descant.api.scale_reliability import SplitHalf
from descant.api.sharding import Scheduler
from descant.core.dataset import Question
from descant.core.errors import InputError, collected_warnings, option, warn
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme
from descant.io.files import Loader
from descant.io.options import Source, Sources, Where
from descant.io.result import Result
from descant.measures.agreement import Distance
from descant.measures.bootstrap import FEWEST_UNITS
from descant.measures.evaluation import Evaluation, Setup, compare_models, usual_models
from descant.measures.filters import FilterComparison
from descant.measures.groups import compare_groups, read_groups
from descant.reporting.findings import pseudonyms
from descant.reporting.label_findings import LabelFindings, MachineFindings
from descant.reporting.page import ReportPage
from descant.reporting.sections import paper_tables
from descant.reporting.typesetting import paper_files

ANSWERS_TO_EVALUATE = 20_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report(ReportPage, Result):
    """The page, and the results behind it."""

    aggregation: Aggregation | Aggregations
    agreement: AnyAgreement | ByQuestion[AnyAgreement]
    ranking: NextItems | NextTuples
    run: dict[str, Any]  # the contents of run.json
    inputs: tuple[str, ...]

    figures = ("title",)
    shown = ("html", "charts", "aggregation", "agreement")

    def facts(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self.run | {"agreement": self.agreement.facts(), "next": self.ranking.facts()}

    def summary(self) -> str:
        cards = (
            fill(f"{card.heading} {card.answer}. {card.details[0]}", 110, subsequent_indent="  ") for card in self.cards
        )
        return "\n".join([self.aggregation.summary(), "", *cards])

    def files(self) -> dict[str, Any]:
        files: dict[str, Any] = self.aggregation.files() | {"report.html": self.html, "next.csv": self.ranking.table}
        if tables := paper_tables(self.questions):
            files |= paper_files(tables)
        if (pseudonyms := self.findings.pseudonyms) is not None and len(pseudonyms):
            files["pseudonyms.csv"] = pseudonyms
        del files["run.json"]
        return files | {"run.json": self.run | {"files": list(files)}}

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        return (
            f'<iframe title="{escape(self.title)}" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 80vh; border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )


def report(
    answers: Answers,
    items: Source | None = None,
    controls: Source | None = None,
    model: str | None = None,
    *,
    machines: Sources | None = None,
    distance: Distance | None = None,
    annotators: Source | None = None,
    by: str | None = None,
    reference: Source | None = None,
    title: str | None = None,
    show_ids: bool = False,
    free_text: bool = False,
    rule: Rule | None = None,
    bar: float | None = None,
    cut: float | None = None,
    context: bool = True,
    start: Literal["tree", "votes"] = "tree",
    order: int = 2,
    iterations: int | None = None,
    text: bool = False,
    text_model: str | None = None,
    min_answers: int | None = None,
    stream: bool | None = None,
    shards: int | None = None,
    scheduler: Scheduler | None = None,
    item: str | Sequence[str] = (),
    annotator: str | None = None,
    answer: str | Sequence[str] = (),
    question: str | None = None,
    where: Where | None = None,
    labels: Sequence[str] = (),
    scheme: str | Scheme | None = None,
    scale: ScaleOption | None = None,
    format: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    known: Source | None = None,
    participants: Source | None = None,
) -> Report:
    """Aggregate the answers, and analyse them on one page. docs/report.md describes its sections.

    Args:
        answers: Files, frames, a study folder, or what `read` returned.
        items: The table of items. See `read`.
        controls: The control items' right answers, on which annotators are screened.
        distance: See `agreement`.
        annotators: A table of annotators, with the column `by`.
        by: What sorts people into the groups to compare, such as "language": a column of `annotators`, or a question
            of the study's questionnaire. Or a column of the items, to compare groups of those.
        reference: A lexicon to score the screening rules against.
        title: The page's title. By default, the study's.
        show_ids: Show real annotator ids on the page, in place of pseudonyms.
        free_text: Show free-text answers on the page. They can identify their writers.
        rule, bar: See `screen`. Without controls, nobody is screened by default.
        model, machines, cut, context, start, order, iterations, text, text_model, min_answers, stream, shards,
        scheduler: See `aggregate`. A report cannot be streamed.
        item, annotator, answer, question, where, format, separator, encoding: See `read`.
        labels, scheme, scale, known, participants: See `read`.

    Returns:
        The page as `.html`, its `.charts`, and the `.aggregation` and `.agreement` behind it.

    Example:
        >>> result = descant.report("answers.csv", controls="controls.csv", title="Pilot")
        >>> result.aggregation.model
        'crowd'
    """
    arguments = given(report, locals())
    if annotators is not None and by is None:
        raise InputError(f"{option('annotators')} needs {option('by')}: its column that sorts people into groups.")
    if stream:
        raise InputError(f"A report needs all answers in memory. Leave out {option('stream')}, or use aggregate.")
    loader = Loader(encoding)
    people = annotator_groups(arguments, loader)
    for_items = {name: value for name, value in arguments.items() if name != "by" or people is None}
    typed = read_and_screen(arguments, [model])
    questions = {name: question.with_text_ids() for name, question in typed.items()}  # for the page

    analyses = each_question(questions, lambda question: analyse(question, for_items))
    if by:  # run.json records it, also where it groups people
        analyses = {
            name: (replace(own, settings=own.settings | {"by": by}), alpha) for name, (own, alpha) in analyses.items()
        }
    crowds = {name: under_crowd(aggregation) for name, (aggregation, _) in analyses.items()}
    priced, *others = (crowds[name] if own.estimate.worth is None else own for name, (own, _) in analyses.items())
    ranking = priced.what_to_ask(*others)
    first = questions[next(iter(analyses))].answers
    membership = None if people is None or by is None else read_groups(first, people, by)
    names = None if show_ids else pseudonyms(first)
    to_ask = ranking if isinstance(ranking, NextItems) else None
    findings = {
        name: replace(findings_of(*analysis, free_text), ranking=to_ask, pseudonyms=names)
        for name, analysis in analyses.items()
    }
    labelled = {name: found for name, found in findings.items() if isinstance(found, LabelFindings)}
    on_labels = next(iter(findings)) in labelled
    if by and not labelled:
        warn(f"Only labels and ratings are compared between groups, so {option('by')} changes nothing.")
    if reference is not None and not on_labels:
        warn(f"The first question has no labels or ratings, so {option('reference')} changes nothing.")
    filters = filter_comparison(first, reference) if on_labels else None
    for name, found in labelled.items():
        findings[name] = replace(
            found,
            crowd=crowds[name],
            evaluation=learning_curves(questions[name], found.aggregation.model),
            filters=filters if found.aggregation.answers is first else None,
            groups=None if membership is None or by is None else compare_groups(found.kept, membership, by),
            machines=machine_findings(questions[name]),
        )

    results = {name: in_callers_types(typed[name], *analysis) for name, analysis in analyses.items()}
    aggregation = gathered({name: aggregation for name, (aggregation, _) in results.items()})
    agreements = {name: agreement for name, (_, agreement) in results.items() if agreement is not None}
    run = aggregation.run | {"inputs": aggregation.run["inputs"] | loader.files}
    return Report(
        questions=findings,
        title=title or study_title(answers),
        aggregation=aggregation,
        agreement=ByQuestion(agreements) if len(typed) > 1 or not agreements else next(iter(agreements.values())),
        ranking=replace(ranking, table=next(iter(typed.values())).answers.codebook.typed(ranking.table)),
        run=run,
        inputs=(*run["inputs"], *(filters.inputs if filters else ())),
    )


def study_title(answers: Answers) -> str:
    if folder := study_folder(answers):
        from descant.study.settings import load_settings  # slow to import

        return load_settings(folder).title
    return "Annotation report"


def in_callers_types(
    question: Screened, aggregation: Aggregation, agreement: AnyAgreement | None
) -> tuple[Aggregation, AnyAgreement | None]:
    """The same results, with ids typed as in `question`."""
    if not (book := question.answers.codebook).id_types:
        return aggregation, agreement
    if agreement is not None and not isinstance(agreement, SplitHalf):  # which names no item
        agreement = replace(agreement, answers=replace(agreement.answers, codebook=book))
    return replace(aggregation, screened=question), agreement


def under_crowd(aggregation: Aggregation) -> Aggregation:
    """Only `crowd` prices an answer and gives biases with intervals, so other models borrow those."""
    if aggregation.model == "crowd" or aggregation.kept.task.kind.name not in models.find("crowd").kinds:
        return aggregation
    return replace(aggregation, model="crowd", fit=aggregation.screened.fit("crowd"))


def learning_curves(screened: Screened, model: str) -> Evaluation | None:
    """A curve takes two sizes and an answer to hold out, on most items."""
    shard = screened.kept.shard
    counts = shard.counts[(shard.counts > 1) & (True if shard.known is None else shard.known < 0)]
    if len(counts) < FEWEST_UNITS or np.quantile(counts, 0.25, method="higher") < 3:
        return None
    setup = Setup([model, *usual_models(shard.task.kind.name, None)], max_answers=ANSWERS_TO_EVALUATE)
    with collected_warnings():  # aggregating has given them
        return compare_models(screened.answers, screened.kept, screened.options, setup)


def machine_findings(question: Screened) -> MachineFindings | None:
    """As much as the answers allow. The page says what they do not."""
    scores = alt_test = None
    with suppress(InputError):
        scores = scores_on(question)
        alt_test = alt_test_on(question, USUAL_EPSILON).table
    return (
        None if scores is None else MachineFindings(scores.scores, scores.worth, scores.bias, alt_test, USUAL_EPSILON)
    )


def filter_comparison(study: Question, reference: Source | None) -> FilterComparison | None:
    if reference is not None:
        return compare_filters(study, reference)
    if len(study.codebook.annotators) < 3 or (study.checks is None and "majority" not in study.task.kind.rules):
        return None
    with collected_warnings():  # aggregating has given them
        return compare_filters(study)
