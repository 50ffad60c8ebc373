"""Simulated crowds, whose truth is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from descant.core.arrays import Bools
from descant.core.dataset import SEPARATOR, Codebook
from descant.core.errors import InputError, option
from descant.core.keywords import check_whole, refuse_given
from descant.core.progress import track
from descant.core.scheme import SCHEMES, Scheme, choose_scheme
from descant.core.shard import Task
from descant.io import read_controls, read_items, read_table, read_ticks
from descant.io.limits import MAX_LABELS
from descant.io.options import Source, several
from descant.io.result import Result
from descant.kinds import KINDS
from descant.kinds.comparison import LARGEST_TUPLE, USUAL_TUPLE
from descant.simulation.comparisons import compared
from descant.simulation.lines import ItemRates, intended, invented, numbered
from descant.simulation.people import dissenting_share, recruit, schedule, turns, waits
from descant.simulation.responses import RESPONSES, Ticks

COUNT = (int, np.integer)
BATCH = 25_000
MOST_CELLS = 2_000_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Result):
    # item, annotator, labels (or label and value), seconds, order; person by person, controls mixed in.
    answers: pl.DataFrame
    items: pl.DataFrame
    # item, labels, then p_<label> (or value_<label>): the mean answer of an endless crowd without spammers.
    truth: pl.DataFrame
    # annotator, kind: honest, dissenter or spammer.
    annotators: pl.DataFrame
    controls: pl.DataFrame | None
    scheme: Scheme
    kind: str
    seed: int
    n_answers: int  # an answer of ratings has a row for each label
    inputs: tuple[str, ...] = ()

    shown = ("answers", "items", "truth", "annotators", "controls")
    writer = "simulate"

    def facts(self) -> dict[str, Any]:
        roles = self.annotators["kind"]
        return {
            "answers": self.n_answers,
            "items": len(self.truth),
            "controls": 0 if self.controls is None else len(self.controls),
            "labels": len(self.scheme.labels),
            "kind": self.kind,
            "seed": self.seed,
            "annotators": len(roles),
            **{f"{role}s": (roles == role).sum() for role in ("dissenter", "spammer")},
        }

    def files(self) -> dict[str, pl.DataFrame | None]:
        return {
            "answers.csv": self.answers,
            "items.csv": self.items,
            "truth.csv": self.truth,
            "truth_annotators.csv": self.annotators,
            "controls.csv": self.controls,
        }

    def summary(self) -> str:
        labels = ", with {labels:,} labels," if self.scheme.labels else ""
        return (
            "Simulated {answers:,} answers to {items:,} items and {controls:,} controls" + labels + " from "
            "{annotators:,} annotators ({dissenters:,} dissenting, {spammers:,} spamming)."
        ).format_map(self.facts())


def simulate(
    items: int | Source = 200,
    answers_per_item: int = 10,
    annotators: int | None = None,
    *,
    documents: int | None = None,
    speakers: int = 4,
    labels: int | Sequence[str] = (),
    scheme: str | Scheme | None = None,
    kind: str = "multi",
    spammers: float = 0.1,
    dissenters: float = 0.1,
    controls: int | Source = 0,
    tuple_size: int | None = None,
    seed: int = 0,
) -> Simulation:
    """Simulate a crowd that answers invented stories, or your own items.

    Args:
        items: A count, or a table whose `labels` column holds the intended labels and whose optional `dissent` column
            holds the dissenters' reading.
        answers_per_item: Each from a different annotator.
        annotators: How many; by default four times `answers_per_item`.
        documents: How many, or 0 for none; by default one for every 50 items.
        speakers: How many, or 0 for none.
        labels: A count, or names.
        scheme: A scheme or its name. With neither this nor `labels`, it is Nakamura's.
        kind: "multi", "single", "ratings" (0 to 4) or "comparison". Comparisons are of balanced tuples, each of
            which gets `answers_per_item`; they take only counts of items and controls, and no labels.
        spammers: The share of annotators who do not read.
        dissenters: The share who honestly read some items otherwise.
        controls: A count, or a table of controls. Everyone answers all of them.
        tuple_size: For comparisons, from 2 to 8; by default 4.
        seed: Fixes every draw.

    Returns:
        The answers, the items, and the truth about items and annotators.

    Example:
        >>> descant.simulate(20, 3, scheme="ekman").answers.height
        60
    """
    annotators = 4 * answers_per_item if annotators is None else annotators
    check_whole(1, items=items, answers_per_item=answers_per_item, annotators=annotators, labels=labels)
    check_whole(0, documents=documents, speakers=speakers, controls=controls, seed=seed)
    if answers_per_item > annotators:
        raise InputError(f"{answers_per_item} answers to an item take as many people. Raise {option('annotators')}.")
    if not (spammers >= 0 and dissenters >= 0 and spammers + dissenters <= 1):
        raise InputError(f"{option('spammers')} and {option('dissenters')} are shares: 0 or more, at most 1 together.")
    rng = np.random.default_rng(seed)
    if kind == "comparison":
        if labels or scheme or not isinstance(items, COUNT) or not isinstance(controls, COUNT):
            raise InputError("Simulated comparisons take a count of items and of controls, and no labels or scheme.")
        if (size := USUAL_TUPLE if tuple_size is None else tuple_size) not in range(2, LARGEST_TUPLE + 1):
            raise InputError(f"{option('tuple_size')} is {size}. It must be from 2 to {LARGEST_TUPLE}.")
        check_size(4 * items * answers_per_item + annotators * (controls + 1), size)
        people = recruit(annotators, 1, 0, dissenters, spammers, rng)
        answers, truth, keys = compared(items, size, answers_per_item, controls, people, rng)
        return Simulation(answers, truth[["item"]], truth, people.table(), keys, Scheme(()), kind, seed, len(answers))
    if kind not in RESPONSES:
        raise InputError(f"There is no kind {kind!r} to simulate. Choose one of {', '.join(RESPONSES)}, comparison.")
    refuse_given(f"is for {option('kind', 'comparison')}. Give that, or leave it out.", tuple_size=tuple_size)

    response = RESPONSES[kind]
    if (labels if isinstance(labels, COUNT) else len(labels)) > MAX_LABELS:
        raise InputError(f"A task has at most {MAX_LABELS:,} labels. Ask for fewer.")
    names = numbered("label", labels).to_list() if isinstance(labels, COUNT) else several(labels)
    scheme = choose_scheme(scheme, names) or SCHEMES["nakamura"]
    if any(SEPARATOR in label for label in scheme.labels):
        raise InputError(f"A label cannot hold {SEPARATOR!r}, which joins labels. Give each one by itself.")
    if isinstance(items, COUNT):
        check_size(items * answers_per_item + annotators + speakers, len(scheme.labels))
        documents = min(-(-items // 50) if documents is None else documents, items)
        lines = invented(items, len(scheme.labels), documents, speakers, rng)
    else:
        lines = given_lines(items, scheme, rng)
    asked = (lines.table.filter("ask") if "ask" in lines.table else lines.table)["item"]
    check_size(annotators * controls if isinstance(controls, COUNT) else 0, len(scheme.labels))
    keys = control_table(controls, scheme, asked)
    check_size(len(asked) * answers_per_item + annotators * (len(keys) + 1), len(scheme.labels))

    people = recruit(annotators, len(scheme.labels), response.common_reluctance, dissenters, spammers, rng)
    task = Task(KINDS[kind], np.empty((0, len(scheme.labels)), bool), np.argsort(np.argsort(scheme.labels)), annotators)
    book = Codebook(task, scheme.labels, numbered("w", annotators), pl.Series(), pl.Series())
    item, who = schedule(len(asked), answers_per_item, len(keys), annotators, rng)
    rates = response.control_rates(
        read_ticks(keys["labels"], scheme.labels, scheme, "controls").reshape(-1, task.n_labels)
    )
    questions = ItemRates(lines.table, np.vstack([lines.rate, rates]), np.vstack([lines.dissent, rates]))
    table = turns(pl.concat([asked, keys["item"]]), people, item, who, rng)
    batches = track([slice(first, first + BATCH) for first in range(0, len(who), BATCH)], "Simulating")
    responses = [response.respond(waits(questions, item[batch], people, who[batch], rng)) for batch in batches]
    answers = response.with_answers(table, np.vstack(responses), book)
    truth = truth_table(book, asked, lines, dissenting_share(people), response)
    inputs = tuple(str(source) for source in (items, controls) if isinstance(source, str | PathLike))
    return Simulation(
        answers, lines.table, truth, people.table(), keys if len(keys) else None, scheme, kind, seed, len(item), inputs
    )


def simulate_story(seed: int = 0, answers_per_item: int = 10, annotators: int = 24) -> Simulation:
    """A simulated crowd on the bundled story, "The Last Ferry". Its intended emotions are model-labelled.

    Args:
        seed: Fixes every draw.
        answers_per_item: Each from a different annotator.
        annotators: How many.

    Returns:
        The crowd, as from `simulate`.

    Example:
        >>> descant.simulation.simulate_story().annotators.height
        24
    """
    story, controls = (
        pl.read_csv((files(__name__) / name).read_bytes(), infer_schema=False) for name in ("story.csv", "controls.csv")
    )
    shares: dict[str, Any] = {"spammers": 1 / 8, "dissenters": 1 / 6}
    return simulate(story, answers_per_item, annotators, scheme="nakamura", controls=controls, seed=seed, **shares)


def check_size(answers: int, n_labels: int) -> None:
    if answers * max(n_labels, 20) > MOST_CELLS:
        most = MOST_CELLS // max(n_labels, 20)
        raise InputError(f"One simulation holds at most {most:,} answers with {n_labels} labels. Ask for fewer.")


def given_lines(source: Source, scheme: Scheme, rng: np.random.Generator) -> ItemRates:
    name = str(source) if isinstance(source, str | PathLike) else "items"
    table, cells = read_items(source), read_table(source)
    if "labels" not in cells:
        raise InputError(f"{name} has no column 'labels'. Add one with each item's intended labels, joined by '|'.")
    if not table["ask"].any():
        raise InputError(f"{name} has no item to ask. Set 'ask' to true for at least one.")

    def ticks(column: str) -> Bools:
        return read_ticks(cells[column].fill_null(""), scheme.labels, scheme, name).compress(table["ask"], axis=0)

    return intended(table, ticks("labels"), ticks("dissent") if "dissent" in cells else None, rng)


def control_table(controls: int | Source, scheme: Scheme, asked: pl.Series) -> pl.DataFrame:
    if isinstance(controls, COUNT):
        keys = pl.Series(scheme.labels).gather(np.arange(controls) % len(scheme.labels))
        table = pl.DataFrame({"item": numbered("control", controls), "labels": keys})
    else:
        table = read_controls(controls).unique("item", keep="first", maintain_order=True)
    if len(both := table.filter(pl.col("item").is_in(asked.implode()))):
        raise InputError(f"{both['item'][0]!r} is both an item and a control. Rename one of them.")
    return table


def truth_table(book: Codebook, items: pl.Series, lines: ItemRates, dissenting: float, response: Ticks) -> pl.DataFrame:
    means = (1 - dissenting) * response.expected(lines.rate) + dissenting * response.expected(lines.dissent)
    columns = {f"{book.task.kind.prefix}_{label}": means[:, n] for n, label in enumerate(book.labels)}
    return pl.DataFrame({"item": items, "labels": book.join(response.true_labels(means))} | columns)
