"""`report`: the labels and the whole analysis, on one page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from textwrap import fill
from typing import Any, Literal

from descant.api.aggregation import gathered
from descant.api.estimates import Aggregation
from descant.api.findings import findings_of
from descant.api.grouping import annotator_groups
from descant.api.next_tuples import NextTuples
from descant.api.pipeline import Answers, Rule, Screened, given, read_and_screen, study_folder
from descant.api.questions import Aggregations, ByQuestion, each_question
from descant.api.ranking import NextItems
from descant.api.sharding import Scheduler
from descant.core.errors import InputError, option, warn
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme
from descant.io.files import Loader
from descant.io.options import Source, Sources, Where
from descant.io.result import Result
from descant.measures.agreement import AnyAgreement, Distance
from descant.measures.groups import read_groups
from descant.reporting.findings import Findings, paper_tables, pseudonyms
from descant.reporting.page import ReportPage
from descant.reporting.typesetting import latex_file, markdown_file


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
            files |= {"tables.md": markdown_file(tables), "tables.tex": latex_file(tables)}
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
    questions = read_and_screen(arguments, [model])
    for_items = {name: value for name, value in arguments.items() if name != "by" or people is None}
    findings = each_question(questions, lambda question: findings_of(question, for_items))
    if by:  # run.json records it, also where it groups people
        for found in findings.values():
            found.aggregation.settings["by"] = by

    first, *others = (found.aggregation for found in findings.values())
    ranking = first.what_to_ask(*others)
    membership = None if people is None else read_groups(first.answers, people, arguments["by"])
    names = None if show_ids else pseudonyms(first.answers)
    on_page = tuple({label for question in questions.values() for label in question.codebook.labels})
    findings = {
        name: replace(
            found, ranking=ranking, labels_on_page=on_page, pseudonyms=names, membership=membership, reference=reference
        )
        for name, found in findings.items()
    }
    compared = [name for name, found in findings.items() if found.groups or found.aggregation.prevalence]
    if by and not compared:
        warn(f"Only labels and ratings are compared between groups, so {option('by')} changes nothing.")
    filters = next(iter(findings.values())).filters
    if reference is not None and filters is None:
        warn(f"The first question has no labels or ratings, so {option('reference')} changes nothing.")

    results = {name: in_callers_types(found, questions[name]) for name, found in findings.items()}
    aggregation = gathered({name: found.aggregation for name, found in results.items()})
    agreements = {name: found.agreement for name, found in results.items() if found.agreement}
    run = aggregation.run | {"inputs": aggregation.run["inputs"] | loader.files}
    return Report(
        questions=findings,
        title=title or study_title(answers),
        aggregation=aggregation,
        agreement=ByQuestion(agreements) if len(questions) > 1 or not agreements else next(iter(agreements.values())),
        ranking=replace(ranking, table=next(iter(questions.values())).codebook.typed(ranking.table)),
        run=run,
        inputs=(*run["inputs"], *(filters.inputs if filters else ())),
    )


def study_title(answers: Answers) -> str:
    if folder := study_folder(answers):
        from descant.study.settings import load_settings  # slow to import

        return load_settings(folder).title
    return "Annotation report"


def in_callers_types(found: Findings, question: Screened) -> Findings:
    """The same results, with ids typed as in `question`."""
    if not question.codebook.id_types:
        return found
    if agreement := found.agreement:
        agreement = replace(agreement, answers=replace(agreement.answers, codebook=question.codebook))
    return replace(found, aggregation=replace(found.aggregation, screened=question), agreement=agreement)
