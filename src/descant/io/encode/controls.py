"""Encodes control items and the answers given to them."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import SEPARATOR, Checks
from descant.core.scheme import Scheme, fold
from descant.io.encode.codes import encode_text, natural_order
from descant.io.files.cells import JOINT, as_text
from descant.io.files.splitting import BAR, TYPED, Splitter
from descant.io.layouts.rows import ALTERNATIVE, Rows
from descant.kinds.comparison import MEMBERS, both_places


def platform_controls(rows: Rows) -> pl.DataFrame | None:
    """The platform's own gold, as a controls table."""
    if "gold" not in rows.table or not rows.counted()["gold"].count():
        return None
    table = rows.counted().drop_nulls("gold").select("item", pl.col("gold").alias("labels"), "^text$")
    table = table.with_columns(as_text(table["item"]), pl.col("labels").str.split(ALTERNATIVE)).unique()
    return table.explode("labels").sort(pl.all())


def one_row_each(controls: pl.DataFrame) -> pl.DataFrame:
    """In natural order, with a list of the acceptable answers."""
    others = pl.exclude("item", "labels").drop_nulls().min()
    table = controls.group_by("item").agg(pl.col("labels").unique().sort(), others)
    return table[natural_order(table["item"])]


def encode_checks(
    controls: pl.DataFrame, answers: pl.DataFrame, scheme: Scheme, splitter: Splitter, lowest: float = 0.0
) -> Checks:
    """`controls` has one row each. `answers` has their codes in control and who, and what else `Rows` has."""
    if "size" in answers and answers["size"].count():
        controls, answers = as_extremes(controls, answers)
    typed = Splitter(f"{BAR}|{TYPED}", frozenset(scheme.meanings))

    def options(parts: Iterable[str]) -> frozenset[str]:
        return frozenset(scheme.meanings.get(key, key) for key in map(fold, parts)) - {""}

    def key(cell: str) -> frozenset[str]:
        """'joy, fear' is two of the task's labels, but 'Yes, I am' is one option."""
        parts = typed.split_one(cell)
        are_labels = all(fold(part) in scheme.meanings for part in parts)
        return options(parts if are_labels else Splitter(BAR, typed.whole).split_one(cell))

    keys = tuple(tuple(dict.fromkeys(map(key, cells))) for cells in controls["labels"].to_list())
    whole = splitter.whole | {fold(option) for accepted in keys for answer in accepted for option in answer}
    answers = as_choices(answers, lowest) if "value" in answers else answers
    codes, cells = encode_text(answers["labels"])
    given = list(map(options, Splitter(splitter.pattern, whole).split(cells).to_list()))
    responses = sorted(set(given), key=lambda response: (len(response), sorted(response)))
    place = {response: n for n, response in enumerate(responses)}
    response: Ints = np.array([place[answer] for answer in given], np.int32).take(codes)
    extras = [name for name in ("order", "seconds") if name in answers]
    answers = answers.with_columns(response=response).sort("control", "who", *extras, "response")
    return Checks(
        controls.drop("labels"),
        keys,
        tuple(responses),
        answers["control"].to_numpy(),
        answers["who"].to_numpy(),
        answers["response"].to_numpy(),
        **{name: answers[name].to_numpy() for name in extras},
    )


def as_choices(answers: pl.DataFrame, lowest: float) -> pl.DataFrame:
    """Where a control was rated, the response is the label rated highest, or none if all stayed at the lowest."""
    value = pl.col("value")
    top = (value == value.max()) & ((value > lowest) | (pl.len() == 1))
    sitting = ["control", "who", *(name for name in ("order", "sitting") if name in answers)]
    rated = answers.with_columns(as_text(answers["label"])).drop_nulls("value").group_by(sitting)
    chosen = rated.agg(pl.col("^seconds$").max(), labels=pl.col("label").filter(top).str.join(JOINT) + JOINT)
    return pl.concat([chosen, answers.filter(value.is_null())], how="diagonal_relaxed")


def as_extremes(controls: pl.DataFrame, answers: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Among comparisons, the key BEST|WORST and each answer become options that say which end they are."""
    ends = pl.element().str.split(SEPARATOR)
    key = pl.concat_str(
        "best: " + ends.list.first(),
        "worst: " + ends.list.get(1, null_on_oob=True),
        separator=SEPARATOR,
        ignore_nulls=True,
    )
    members = pl.concat_list(name for name in MEMBERS if name in answers)
    best, worst = (members.list.get(place) for place in both_places())
    response = pl.concat_str("best: " + best, "worst: " + worst, separator=JOINT, ignore_nulls=True) + JOINT
    return controls.with_columns(pl.col("labels").list.eval(key)), answers.with_columns(labels=response)
