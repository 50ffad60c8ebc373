"""`aggregate`: from answers to labels."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Literal

from descant import models
from descant.api.estimates import Aggregation
from descant.api.machine_evidence import fit_with_machines
from descant.api.pipeline import Answers, Arguments, Rule, Screened, as_json, given, read_and_screen
from descant.api.prevalence import estimate_prevalence
from descant.api.questions import Aggregations, each_question
from descant.api.sharding import Scheduler
from descant.api.tally import count_items
from descant.core.errors import InputError, TooFewAnswers, option, warn
from descant.core.phrases import quoted
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme
from descant.io.options import Source, Sources, Where
from descant.models.contract import Fitted

# The kinds whose results are not labels or ratings of whole items. Each fit is imported only when it is used.
OWN_FITS = {
    "highlight": "descant.api.marks:fit_highlights",
    "text": "descant.api.marks:export_text",
    "comparison": "descant.api.scaling:fit_scale",
}


def aggregate(
    answers: Answers,
    items: Source | None = None,
    controls: Source | None = None,
    model: str | None = None,
    *,
    machines: Sources | None = None,
    by: str | None = None,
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
) -> Aggregation | Aggregations:
    """Estimate each item's labels, after screening the annotators if there are controls.

    Args:
        answers: Files, frames, a study folder, or what `read` returned.
        items: The table of items. See `read`.
        controls: The control items' right answers, on which annotators are screened.
        model: "crowd" (the default) where honest people can disagree, "truth" where one answer is right, "vote" or
            "mean", or one of "mv", "ol", "ec", "ec+" and "dawid-skene". docs/aggregate.md compares them.
            Comparisons take "scaling" (their default) or "counting".
        machines: Language models' or classifiers' answers: tables of answers, or of `item`, `annotator` and a
            probability `p_<label>` for each label. Under "crowd" they inform the estimates as far as people's answers
            bear them out, and predict the items that nobody answered. They never count as people.
        by: A column of the items, between whose groups the labels' prevalence is compared.
        rule, bar: See `screen`. Without controls, nobody is screened by default.
        cut: Give the labels whose share is at least this, in place of the model's own rule.
        context: Whether an item's neighbours, speaker and document may shape its estimate.
        start: Whether "ol", "ec" and "ec+" start from a tree over the labels, or from the votes.
        order: The lines in an "ec+" history, from 2 to 6.
        iterations: Run exactly this many iterations, if the model iterates.
        text: Let "crowd" use the items' text as evidence.
        text_model: Add sentence embeddings from this Hugging Face model or folder.
        min_answers: List the items that have fewer answers left. By default the median number, up to 3.
        stream: Whether to work through scratch files. By default, only for huge input.
        shards: How many parts to work in. By default, by size.
        scheduler: The address or client of a Dask cluster to run on.
        item, annotator, answer, question, where, format, separator, encoding: See `read`.
        labels, scheme, scale, known, participants: See `read`.

    Returns:
        The tables `.labels`, `.intervals`, `.annotators`, `.short_items`, `.predicted` and `.parameters`, and the
        record `.run`. `.save(file)` keeps the fit for `predict`.
        With several questions, `result[name]` has those of each, and `.labels` joins them. Comparisons give `.scale`.

    Example:
        >>> result = descant.aggregate("answers.csv", items="items.csv", controls="controls.csv")
        >>> result.labels.columns[:7]
        ['item', 'labels', 'answers', 'confidence', 'tied', 'votes', 'differs']
        >>> folder = result.write("out")
    """
    arguments = given(aggregate, locals())
    results = fit_questions(read_and_screen(arguments, [model], may_stream=True), model, arguments)
    if by and not any(result.prevalence for result in results.values()):
        warn(f"Only labels and ratings are compared between groups, so {option('by')} changes nothing.")
    return gathered(results)


def gathered(results: Mapping[str, Aggregation]) -> Aggregation | Aggregations:
    first = next(iter(results.values()))
    return first if first.screened.alone else Aggregations(results)


def fit_questions(questions: Mapping[str, Screened], model: str | None, arguments: Arguments) -> dict[str, Aggregation]:
    return each_question(questions, lambda screened: fit_question(screened, model, arguments))


def fit_question(screened: Screened, model: str | None, arguments: Arguments) -> Aggregation:
    model = screened.model(model)
    answered, answered_twice = screened.shards.total(count_items)
    if not answered:
        if not screened.alone:
            raise TooFewAnswers("It has no answers, or none that screening keeps.")
        raise InputError(f"{screened.account}, but no answer to a real item is left. Give those answers too.")
    settings = {name: as_json(value) for name, value in arguments.items() if name not in ("answers", "model")}
    settings["text"] = screened.whole is not None and screened.whole.shard.text is not None
    if own_fit := OWN_FITS.get(screened.kind.name):
        result: Aggregation = resolve_name(own_fit)(screened, model, settings)
    else:
        fit, machine_only = fit_with_machines(model, screened)
        warn_of_labels(screened, model, fit, arguments)
        if not answered_twice:
            warn("No item has two answers, so nothing shows how far people agree.")
        result = Aggregation(model, screened, fit, settings, estimate_prevalence(screened, arguments), machine_only)
    if not result.fit.convergence.converged and not screened.options.iterations:
        warn(f"{model} stopped at its cap of {result.fit.convergence.iterations} iterations before it settled.")
    return result


def warn_of_labels(screened: Screened, model: str, fit: Fitted, arguments: Arguments) -> None:
    if "known" in arguments and not models.find(model).one_right_answer:
        users = " and ".join(name for name, each in models.all_models().items() if each.one_right_answer)
        warn(f"Only {users} use right answers, so {option('known')} changes nothing under {model}.")
    if fit.copies:
        names, others = screened.codebook.annotators.gather(fit.copies[0]), len(fit.copies) - 1
        warn(
            f"The annotators {quoted(names)} gave exactly the same answers to the same items"
            f"{f', and {others:,} more groups did likewise' if others else ''}. Each still counts as a person. "
            f"If they are one person, keep one. If they are a machine, give its answers with {option('machines')}."
        )
