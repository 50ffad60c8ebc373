"""Where to spend the next answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from typing import Any, Literal

import numpy as np
import polars as pl

from descant import models
from descant.api.aggregation import fit_questions
from descant.api.estimates import Aggregation
from descant.api.next_tuples import NextTuples, next_tuples
from descant.api.pipeline import Answers, Rule, given, read_and_screen, study_folder
from descant.api.scaling import Scaling
from descant.api.sharding import Scheduler
from descant.core.dataset import Account, Dataset, Question
from descant.core.errors import InputError
from descant.core.sampling import random_order
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme
from descant.core.shard import Shard
from descant.io import read_items, read_table
from descant.io.options import Source, Sources, Where, as_list
from descant.io.result import Result, account_lines
from descant.models.contract import Estimate

NAMED_IN_SUMMARY = 5
RANDOM_EVERY = 4


@dataclass(frozen=True, eq=False, repr=False)
class NextItems(Result):
    """`table` is item, worth and done, best first."""

    table: pl.DataFrame
    unanswered: int
    account: Account

    shown = ("table",)

    def facts(self) -> dict[str, Any]:
        open_items = self.table.filter(~pl.col("done"))["item"]
        return {
            "items": len(self.table),
            "unanswered": self.unanswered,
            "done": len(self.table) - len(open_items),
            "first": open_items.head(NAMED_IN_SUMMARY).to_list(),
        }

    def summary(self) -> str:
        facts = self.facts()
        counts = "Ranked {items:,} items: {unanswered:,} unanswered, {done:,} done.".format(**facts)
        advice = (
            f"Ask first: {', '.join(map(str, facts['first']))}"
            if facts["first"]
            else "More answers would change little."
        )
        return "\n".join([*account_lines(self.account), counts, advice])

    def files(self) -> dict[str, pl.DataFrame]:
        return {"next.csv": self.table}

    def input_paths(self) -> Iterable[str]:
        return self.account.files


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
        return what_to_ask(
            *fit_questions(read_and_screen(arguments, [model], may_stream=True), model, arguments).values()
        )
    except InputError:
        if (
            isinstance(answers, Dataset | Question)
            or (waiting := before_any_answer(answers, items, "machines" in arguments)) is None
        ):
            raise
        return waiting


def what_to_ask(*questions: Aggregation) -> NextItems | NextTuples:
    """A study of comparisons has no other questions."""
    return next_tuples(questions) if isinstance(questions[0], Scaling) else rank_items(*questions)


def rank_items(*questions: Aggregation) -> NextItems:
    """Rank the items of a finished aggregation, over all of its questions."""
    sharded = questions[0].screened.sharded
    helped = any(question.beyond is not None for question in questions)
    return ranked(sharded.codebook.typed(item_prices(*questions)), sharded.account, helped)


def item_prices(*questions: Aggregation) -> pl.DataFrame:
    """item, ask, worth, done and answers. One person answers all of an item's questions, so their worths add up.

    A question that is optional, or shown only after some answers, counts as often as people have answered it there.
    """
    first, *others = map(question_prices, questions)
    if not others:
        return first
    if any(question.beyond is not None for question in questions):  # each may have items that only its machines name
        every = pl.concat(table["item", "ask"] for table in (first, *others)).unique("item", maintain_order=True)
        joined = (every.join(table.drop("ask"), "item", "left", maintain_order="left") for table in (first, *others))
        first, *others = (table.fill_null(0).fill_null(False) for table in joined)
    worth, done, answers = (
        np.stack([table[name] for table in (first, *others)]) for name in ("worth", "done", "answers")
    )
    people = answers.max(axis=0)
    chance = np.where(people > 0, answers / np.maximum(people, 1), 1)
    return first.with_columns(
        worth=(chance * worth).sum(axis=0), done=(done | (answers == 0)).all(axis=0), answers=people
    )


def question_prices(result: Aggregation) -> pl.DataFrame:
    """A model that cannot price an answer borrows the prices of its kind's default."""
    fit, screened, task = result.fit, result.screened, result.screened.sharded.codebook.task
    if not fit.estimates.total(has_prices):
        fit = models.fit(task.kind.default_model, screened.shards, task, screened.options)
    table = pl.concat(screened.sharded.items.each(prices, screened.shards, fit.estimates))
    if result.beyond is None:
        return table
    beyond = result.items_beyond.to_frame().with_columns(ask=True, worth=result.beyond.worth, done=False, answers=0)
    return pl.concat([table, beyond], how="vertical_relaxed")


def has_prices(estimate: Estimate) -> bool:
    return estimate.worth is not None and estimate.done is not None


def prices(items: pl.DataFrame, shard: Shard, estimate: Estimate) -> pl.DataFrame:
    return items.with_columns(worth=estimate.worth, done=estimate.done, answers=shard.counts)


def ranked(table: pl.DataFrame, account: Account, by_machines: bool = False) -> NextItems:
    """A first answer is worth more than any other, since it gives an item its row, unless machines predict the item."""
    unanswered, worth = pl.col("answers") == 0, pl.col("worth").cast(pl.Float64)
    # Rounded, so that items with equal evidence stay in reading order.
    worth = (worth if by_machines else worth + unanswered * worth.max().ceil().clip(1)).round(6)
    table = table.filter("ask").with_columns(worth, done=pl.col("done") & ~unanswered)
    table = table.sort("worth", descending=True, maintain_order=True)
    table = with_random_share(table) if by_machines else table
    return NextItems(table.select("item", "worth", "done", "^random$"), len(table.filter(unanswered)), account)


def with_random_share(table: pl.DataFrame) -> pl.DataFrame:
    """Gives every fourth place to the next unanswered item of a fixed random order, which keeps prevalence valid."""
    order = random_order(table["item"])
    drawn = order[table["answers"].to_numpy()[order] == 0]
    place, random = np.arange(len(table), dtype=float), np.zeros(len(table), bool)
    # An item comes at the earlier of its two places.
    by_draw = np.arange(len(drawn)) * (RANDOM_EVERY - 1) - 0.5
    random[drawn], place[drawn] = by_draw < place[drawn], np.minimum(by_draw, place[drawn])
    return table.with_columns(random=random)[np.argsort(place, kind="stable")]


def before_any_answer(answers: Sources, items: Source | None, shuffled: bool) -> NextItems | None:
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
    elif items is not None:
        listed, rows = read_items(items), 0
        started = any(len(read_table(source)) for source in sources)
    else:
        return None
    listed = listed[random_order(listed["item"])] if shuffled else listed
    table = listed.with_columns(worth=0.0, done=False, answers=0)
    return None if started else ranked(table, Account(rows, rows, files=paths))
