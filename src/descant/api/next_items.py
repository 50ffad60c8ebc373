"""Where to spend the next answer."""

from collections.abc import Sequence
from os import PathLike, fspath
from typing import Literal

from descant.api.aggregation import fit_questions
from descant.api.next_tuples import NextTuples
from descant.api.pipeline import Answers, Rule, given, read_and_screen, study_folder
from descant.api.ranking import NextItems, ranked
from descant.api.sharding import Scheduler
from descant.core.dataset import Account, Dataset, Question
from descant.core.errors import InputError
from descant.core.sampling import random_order
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme
from descant.io import read_items, read_table
from descant.io.options import Source, Sources, Where, as_list


def next_items(
    answers: Answers,
    items: Source | None = None,
    controls: Source | None = None,
    model: str | None = None,
    *,
    machines: Sources | None = None,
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
) -> NextItems | NextTuples:
    """Rank every item that is asked by what one more answer is worth, unanswered items first.

    Args:
        answers: Files, frames, a study folder, or what `read` returned.
        items: The table of items. See `read`.
        controls: The control items' right answers, on which annotators are screened.
        machines: See `aggregate`. People are then sent where the machines leave most doubt, and to a random share.
        rule, bar: See `screen`. Without controls, nobody is screened by default.
        model, cut, context, start, order, iterations, text, text_model, min_answers, stream, shards, scheduler:
            See `aggregate`.
        item, annotator, answer, question, where, format, separator, encoding: See `read`.
        labels, scheme, scale, known, participants: See `read`.

    Returns:
        `.table`, which has each item's `worth` and whether it is `done`, best first. For comparisons it
        has new tuples, as `item1` to `itemK` and `worth`.

    Example:
        >>> descant.next_items("answers.csv", items="items.csv", controls="controls.csv").table.columns
        ['item', 'worth', 'done']
    """
    arguments = given(next_items, locals())
    try:
        first, *others = fit_questions(read_and_screen(arguments, [model], may_stream=True), model, arguments).values()
    except InputError:
        if (waiting := before_any_answer(answers, items, shuffled="machines" in arguments)) is None:
            raise
        return waiting
    return first.what_to_ask(*others)


def before_any_answer(answers: Answers, items: Source | None, shuffled: bool) -> NextItems | None:
    """All items in their given or a random order, if they are known and nobody has answered one."""
    sources = as_list(answers)
    paths = {fspath(source): "" for source in (*sources, items) if isinstance(source, str | PathLike)}
    if len(sources) == 1 and (folder := study_folder(answers)):
        from descant.study.reading import read_study
        from descant.study.store import database, work

        listed, rows, started = read_items(folder / "items.csv"), 0, False
        if database.exists(folder):
            with database.reading(folder) as db:
                rows, started = len(read_study(folder).answers), work.has_answers(db)
    elif items is not None and not isinstance(answers, Dataset | Question):
        listed, rows = read_items(items), 0
        started = any(len(read_table(source)) for source in sources)
    else:
        return None
    listed = listed[random_order(listed["item"])] if shuffled else listed
    table = listed.with_columns(worth=0.0, done=False, answers=0)
    return None if started else ranked(table, Account(rows, rows, files=paths))
