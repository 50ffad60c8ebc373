"""`agreement`: how far annotators agree, and how well the aggregated labels repeat."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Literal

from descant.api.pipeline import Answers, Rule, Screened, given, read_and_screen
from descant.api.questions import ByQuestion, by_question
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme
from descant.io.options import Source, Where
from descant.measures.agreement import AnyAgreement, Distance, measure_agreement


def agreement(
    answers: Answers,
    items: Source | None = None,
    controls: Source | None = None,
    distance: Distance | None = None,
    model: str | None = None,
    rule: Rule | None = None,
    bar: float | None = None,
    *,
    cut: float | None = None,
    context: bool = True,
    start: Literal["tree", "votes"] = "tree",
    order: int = 2,
    iterations: int | None = None,
    text: bool = False,
    text_model: str | None = None,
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
) -> AnyAgreement | ByQuestion[AnyAgreement]:
    """Measure Krippendorff's alpha among the annotators who pass screening. docs/agreement.md explains the figures.

    Args:
        answers: Files, frames, a study folder, or what `read` returned.
        items: The table of items. See `read`.
        controls: The control items' right answers, on which annotators are screened.
        distance: How far apart two answers are. By default "nominal" for single choices, "masi" for sets of labels
            and "interval" for ratings.
        model: The model whose results are compared between two halves of the answers.
        rule, bar: See `screen`. Without controls, nobody is screened by default.
        cut, context, start, order, iterations, text, text_model: See `aggregate`.
        item, annotator, answer, question, where, format, separator, encoding: See `read`.
        labels, scheme, scale, known, participants: See `read`.

    Returns:
        `.alpha` with its 95% interval `.low` to `.high`, `.raw_agreement`, and the tables `.labels`, `.items`,
        `.annotators`, `.coefficients` and `.reliability`. With several questions, `result[name]` has those of each.

    Example:
        >>> result = descant.agreement("answers.csv", controls="controls.csv", distance="jaccard")
        >>> result.low < result.alpha < result.high
        True
    """
    questions = read_and_screen(given(agreement, locals()), [model])
    return by_question(
        questions,
        lambda each: measure_question(each, distance, each.model(model), ordered=bool(labels)),
        attrgetter("distances"),
    )


def measure_question(question: Screened, distance: str | None, model: str, *, ordered: bool) -> AnyAgreement:
    kept, distance = question.kept, question.distance(distance)
    return measure_agreement(question.answers, kept, distance, model, question.options, ordered)
