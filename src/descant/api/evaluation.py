"""`evaluate`: how good each model is on a crowd's own answers, and how many answers a study needs."""

from collections.abc import Sequence
from math import inf
from typing import Literal

import numpy as np

from descant.api.pipeline import Answers, Arguments, Rule, Screened, given, read_and_screen
from descant.api.questions import ByQuestion, by_question
from descant.core.errors import InputError, option
from descant.core.keywords import check_whole
from descant.core.phrases import quoted
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme, choose_scheme
from descant.io.files import Loader
from descant.io.options import Source, Where, several
from descant.measures.evaluation import BASELINES, Evaluation, Setup, compare_models
from descant.measures.evaluation.golds import read_truth
from descant.measures.split_half import TuplePlan
from descant.models import all_models


def evaluate(
    answers: Answers,
    items: Source | None = None,
    controls: Source | None = None,
    *,
    models: str | Sequence[str] = (),
    sizes: int | Sequence[int] = (),
    gold: Literal["held-out", "paper"] | None = None,
    truth: Source | None = None,
    groups: int | None = None,
    metric: str | None = None,
    target: float | None = None,
    price: float | None = None,
    study_items: int | None = None,
    max_answers: int = 100_000,
    seed: int = 0,
    rule: Rule | None = None,
    bar: float | None = None,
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
) -> Evaluation | TuplePlan | ByQuestion[Evaluation | TuplePlan]:
    """Score models on random groups of each item's answers, beside the plain vote and plain shrinkage.

    Args:
        answers: Files, frames, a study folder, or what `read` returned.
        items: The table of items. See `read`.
        controls: The control items' right answers, on which annotators are screened.
        models: By default, every model that suits the answers.
        sizes: The numbers of answers per item to try. By default, as many as the items can fill.
        gold: Score against the answers that a group leaves out ("held-out", the default), or against the most
            frequent set of all answers ("paper").
        truth: A table of `item` and `labels` to score against instead.
        groups: How many groups to draw at each size. By default up to 10.
        metric: The score to print and to plan by: "f1", "macro-f1", "smc", "jaccard", "exact" or "rmse".
            Comparisons are planned by their split-half reliability, "pearson" or "spearman".
        target: The score to plan for. By default, the plain vote's best.
        price: What one answer costs.
        study_items: How many items to cost. By default, as many as here.
        max_answers: Above this many answers, a sample of the documents is used.
        seed: Fixes the groups and the intervals.
        rule, bar: See `screen`. Without controls, nobody is screened by default.
        cut, context, start, order, iterations, text, text_model: See `aggregate`.
        item, annotator, answer, question, where, format, separator, encoding: See `read`.
        labels, scheme, scale, known, participants: See `read`.

    Returns:
        The tables `.scores`, `.label_scores`, `.label_means`, `.forecast` and `.plan`; see docs/evaluate.md.
        With several questions, `result[name]` has those of each.

    Example:
        >>> result = descant.evaluate("answers.csv", controls="controls.csv", models="crowd", sizes=[2, 3], groups=1)
        >>> result.plan["model"].to_list()
        ['crowd', 'vote', 'shrinkage']
    """
    arguments = given(evaluate, locals())
    check_whole(1, groups=groups, study_items=study_items, max_answers=max_answers)
    if gold not in (None, "held-out", "paper"):
        raise InputError(f"There is no gold {gold!r}. Choose held-out or paper, or give {option('truth')}.")
    if gold and truth is not None:
        raise InputError(f"{option('gold')} and {option('truth')} both say what to score against. Give one of them.")
    if not 0 <= (price or 0) < inf or seed < 0:
        raise InputError(f"{option('price')} and {option('seed')} must be numbers, 0 or more.")
    questions = read_and_screen(arguments, [name for name in several(models) or all_models() if name not in BASELINES])
    setup = Setup(
        several(models), np.ravel(sizes).tolist(), gold, groups, metric, target, price, study_items, max_answers, seed
    )
    if truth is not None and len(questions) > 1:
        raise InputError(
            f"{option('truth')} is for one question, and the answers hold {quoted(questions)}. "
            f"Choose one with {option('answer')}."
        )
    return by_question(questions, lambda each: OWN_EVALUATIONS.get(each.kind.name, on_groups)(each, setup, arguments))


def on_groups(question: Screened, setup: Setup, arguments: Arguments) -> Evaluation | TuplePlan:
    answers, truth = question.answers, None
    if "truth" in arguments:
        scheme = choose_scheme(arguments.get("scheme"), arguments.get("labels", ()))
        truth = read_truth(arguments["truth"], answers, scheme, Loader(arguments.get("encoding")))
    setup = setup._replace(models=[name if name in BASELINES else question.model(name) for name in setup.models])
    if not question.alone and setup.metric not in (None, *question.kind.metrics):
        setup = setup._replace(metric=None, target=None)
    return compare_models(answers, question.kept, question.options, setup, truth)


def on_tuples(question: Screened, setup: Setup, arguments: Arguments) -> TuplePlan:
    if unused := [name for name in ("models", "sizes", "gold", "truth", "groups") if name in arguments]:
        raise InputError(f"Comparisons are planned by their reliability alone. Leave out {option(unused[0])}.")
    return TuplePlan(question.kept.evenly_asked(), setup)


# The kinds whose answers are not labels or ratings of whole items.
OWN_EVALUATIONS = {"comparison": on_tuples}
