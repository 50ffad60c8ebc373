"""Simulated crowds, whose truth is known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, Ints
from descant.core.dataset import SEPARATOR, Codebook
from descant.core.errors import InputError
from descant.core.progress import track
from descant.core.scheme import SCHEMES, Scheme, choose_scheme
from descant.core.shard import Task
from descant.io import read_controls, read_items, read_table, read_ticks
from descant.io.limits import MAX_LABELS
from descant.io.options import Source
from descant.io.result import Result
from descant.io.writing import write_files
from descant.kinds import KINDS
from descant.simulation.lines import Lines, intended, invented, numbered
from descant.simulation.people import ROLES, People, assign, felt, large_crowd, obvious, recruit, respond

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
    settings: dict[str, Any]
    inputs: tuple[str, ...] = ()

    shown = ("answers", "items", "truth", "annotators", "controls")

    def facts(self) -> dict[str, Any]:
        return self.settings

    def files(self) -> dict[str, pl.DataFrame]:
        tables = {
            "answers.csv": self.answers,
            "items.csv": self.items,
            "truth.csv": self.truth,
            "truth_annotators.csv": self.annotators,
        }
        return tables if self.controls is None else tables | {"controls.csv": self.controls}

    def summary(self) -> str:
        return (
            "Simulated {answers:,} answers to {items:,} items and {controls:,} controls, with {labels:,} labels, from "
            "{annotators:,} annotators ({dissenters:,} dissenting, {spammers:,} spamming)."
        ).format_map(self.facts())

    def write(self, out: str | PathLike[str]) -> Path:
        return write_files(out, {"controls.csv": None} | self.files(), self.inputs, writer="simulate")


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
    seed: int = 0,
) -> Simulation:
    """A crowd that answers invented stories, or your own items.

    `items` is a count, or an items table whose `labels` column holds the intended labels and whose optional `dissent`
    column holds the dissenters' reading. `controls` is a count or a controls table; everyone answers every control.
    `labels` is a count or names; with neither labels nor a scheme, the scheme is Nakamura's. By default there are
    four times as many annotators as answers to an item, and a document for every 50 items.
    """
    annotators = 4 * answers_per_item if annotators is None else annotators
    counts = {"items": items, "answers_per_item": answers_per_item, "annotators": annotators, "labels": labels}
    check_least(1, counts)
    check_least(0, {"documents": documents, "speakers": speakers, "controls": controls, "seed": seed})
    if answers_per_item > annotators:
        raise InputError(f"{annotators} annotators cannot give an item {answers_per_item} answers. Raise --annotators.")
    if not (spammers >= 0 and dissenters >= 0 and spammers + dissenters <= 1):
        raise InputError("--spammers and --dissenters are shares of the crowd: 0 or more, and at most 1 together.")
    if kind not in KINDS:
        raise InputError(f"There is no kind {kind!r}. Choose one of {', '.join(KINDS)}.")
    if kind == "ratings" and not (isinstance(controls, int) and controls == 0):
        raise InputError("Controls are answered with labels, not ratings. Leave out --controls, or change --kind.")

    rng = np.random.default_rng(seed)
    if (labels if isinstance(labels, int | np.integer) else len(labels)) > MAX_LABELS:
        raise InputError(f"A task has at most {MAX_LABELS:,} labels. Ask for fewer.")
    names = numbered("label", labels).to_list() if isinstance(labels, int | np.integer) else labels
    scheme = choose_scheme(scheme, names) or SCHEMES["nakamura"]
    if any(SEPARATOR in label for label in scheme.labels):
        raise InputError(f"A label cannot hold {SEPARATOR!r}, which joins labels. Repeat --labels for each one.")
    if isinstance(items, int | np.integer):
        check_size(items * answers_per_item + annotators, len(scheme.labels))
        documents = min(-(-items // 50) if documents is None else documents, items)
        lines = invented(items, len(scheme.labels), documents, speakers, rng)
    else:
        lines = given_lines(items, scheme, rng)
    asked = (lines.table.filter("ask") if "ask" in lines.table else lines.table)["item"]
    check_size(annotators * controls if isinstance(controls, int) else 0, len(scheme.labels))
    keys = control_table(controls, scheme, asked)
    check_size(len(asked) * answers_per_item + annotators * (len(keys) + 1), len(scheme.labels))

    people = recruit(annotators, len(scheme.labels), kind, dissenters, spammers, rng)
    task = Task(KINDS[kind], np.empty((0, len(scheme.labels)), bool), np.argsort(np.argsort(scheme.labels)), annotators)
    book = Codebook(task, scheme.labels, numbered("w", annotators), pl.Series(), pl.Series())
    item, who = schedule(len(asked), answers_per_item, len(keys), annotators, rng)
    pulls = obvious(read_ticks(keys["labels"], scheme.labels, scheme, "controls").reshape(-1, task.n_labels), kind)
    questions = Lines(lines.table, np.vstack([lines.pull, pulls]), np.vstack([lines.dissent, pulls]))
    roles = pl.Series(ROLES).gather(people.role)
    facts = {"answers": len(item), "items": len(asked), "controls": len(keys), "labels": task.n_labels}
    facts |= {"annotators": annotators} | {f"{role}s": int((roles == role).sum()) for role in ROLES[1:]}
    return Simulation(
        answer_table(book, pl.concat([asked, keys["item"]]), questions, people, item, who, rng),
        lines.table,
        truth_table(book, asked, large_crowd(lines, people, kind)),
        pl.DataFrame({"annotator": book.annotators, "kind": roles}),
        keys if len(keys) else None,
        scheme,
        facts | {"kind": kind, "seed": seed},
        tuple(str(source) for source in (items, controls) if isinstance(source, str | PathLike)),
    )


def simulate_story(seed: int = 0, answers_per_item: int = 10, annotators: int = 24) -> Simulation:
    """A simulated crowd on the bundled story, "The Last Ferry". Its intended emotions are model-labelled."""
    story, controls = (
        pl.read_csv((files(__name__) / name).read_bytes(), infer_schema=False) for name in ("story.csv", "controls.csv")
    )
    shares: dict[str, Any] = {"spammers": 1 / 8, "dissenters": 1 / 6}
    return simulate(story, answers_per_item, annotators, scheme="nakamura", controls=controls, seed=seed, **shares)


def check_least(least: int, settings: Mapping[str, object]) -> None:
    for name, value in settings.items():
        if isinstance(value, int | np.integer) and value < least:
            raise InputError(f"--{name.replace('_', '-')} is {value}. It must be {least} or more.")


def check_size(answers: int, n_labels: int) -> None:
    if answers * max(n_labels, 20) > MOST_CELLS:
        most = MOST_CELLS // max(n_labels, 20)
        raise InputError(f"One simulation holds at most {most:,} answers with {n_labels} labels. Ask for fewer.")


def given_lines(source: Source, scheme: Scheme, rng: np.random.Generator) -> Lines:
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
    if isinstance(controls, int | np.integer):
        keys = pl.Series(scheme.labels).gather(np.arange(controls) % len(scheme.labels))
        table = pl.DataFrame({"item": numbered("control", controls), "labels": keys})
    else:
        table = read_controls(controls).unique("item", keep="first", maintain_order=True)
    if len(both := table.filter(pl.col("item").is_in(asked.implode()))):
        raise InputError(f"{both['item'][0]!r} is both an item and a control. Rename one of them.")
    return table


def schedule(
    n_items: int, answers_per_item: int, n_controls: int, n_annotators: int, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Each answer's question and annotator. A person reads in story order, and meets controls at random places."""
    item = np.repeat(np.arange(n_items), answers_per_item)
    control = n_items + np.tile(np.arange(n_controls), n_annotators)
    everyone = np.repeat(np.arange(n_annotators), n_controls)
    who = np.concatenate([assign(n_items, answers_per_item, n_annotators, rng).ravel(), everyone])
    order = np.argsort(who * n_items + np.concatenate([item, rng.uniform(0, n_items - 1, len(control))]), kind="stable")
    return np.concatenate([item, control])[order], who[order]


def answer_table(
    book: Codebook, names: pl.Series, lines: Lines, people: People, item: Ints, who: Ints, rng: np.random.Generator
) -> pl.DataFrame:
    table = pl.DataFrame(
        {
            "item": names.gather(item),
            "annotator": book.annotators.gather(who),
            "seconds": (people.pace[who] * rng.lognormal(0, 0.4, len(who))).round(1),
            "order": np.arange(1, len(who) + 1) - np.searchsorted(who, np.arange(len(people.role)))[who],
        }
    )
    batches = [slice(first, first + BATCH) for first in range(0, len(who), BATCH)]
    responses: Any = np.vstack(
        [
            respond(people, who[batch], felt(lines, item[batch], people, who[batch]), book.task.kind.name, rng)
            for batch in track(batches, "Simulating")
        ]
    )
    if book.task.kind.name != "ratings":
        return table.insert_column(2, book.join(responses))
    answer, label = np.indices(responses.shape).reshape(2, -1)
    rated = table[answer].insert_column(2, pl.Series("label", book.labels).gather(label))
    return rated.insert_column(3, pl.Series("value", responses.ravel()))


def truth_table(book: Codebook, items: pl.Series, means: Floats) -> pl.DataFrame:
    """The labels are the favourite of a single choice, and otherwise those that reach the middle of the scale."""
    kind = book.task.kind.name
    chosen: Bools = (
        means == means.max(1, keepdims=True) if kind == "single" else means >= (0.5 if kind == "multi" else 2)
    )
    prefix = "value" if kind == "ratings" else "p"
    columns = {f"{prefix}_{label}": means[:, n] for n, label in enumerate(book.labels)}
    return pl.DataFrame({"item": items, "labels": book.join(chosen)} | columns)
