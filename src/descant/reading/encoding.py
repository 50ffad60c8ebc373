"""Encodes a plain long table as arrays."""

import numpy as np
import polars as pl

from descant.answers import SEPARATOR, Account, Answers, Checks, Codebook, Ints, Kind, Shard, Task
from descant.scheme import Scheme, fold


def natural(name: str) -> list[pl.Expr]:
    """Sort keys that put i2 before i10."""
    return [pl.col(name).str.strip_chars_end("0123456789"), pl.col(name).str.len_bytes(), pl.col(name)]


def distinct(column: pl.Series) -> pl.Series:
    return column.unique().to_frame().sort(natural(column.name)).to_series()


def codes(column: pl.Series, names: pl.Series) -> Ints:
    return column.replace_strict(names, pl.int_range(len(names), eager=True), default=-1).to_numpy().astype(np.int32)


def encode(
    table: pl.DataFrame,
    items: pl.DataFrame | None,
    controls: pl.DataFrame | None,
    scheme: Scheme | None,
    account: Account,
) -> Answers:
    anonymous, rated = "annotator" not in table, "value" in table
    table = table.with_columns(pl.col("^(item|annotator|labels|label)$").cast(pl.String).fill_null(""))
    annotators = pl.Series("annotator", [], pl.String) if anonymous else distinct(table["annotator"])
    table = table.with_columns(who=pl.lit(0, pl.Int32) if anonymous else codes(table["annotator"], annotators))
    table = table.with_columns(pl.col("^(seconds|value)$").cast(pl.Float32), pl.col("^order$").cast(pl.Int32))
    checks = None
    if controls is not None:
        is_control = pl.col("item").is_in(controls["item"].implode())
        asked, table = table.filter(is_control), table.filter(~is_control)
        keys = controls.group_by("item").agg(pl.col("labels").fill_null("")).sort("item")
        given = distinct(asked["labels"])

        def parse(cell: str) -> frozenset[str]:
            return frozenset(fold(option) for option in cell.split(SEPARATOR) if option)

        checks = Checks(
            controls.drop("labels").unique("item").sort("item"),
            tuple(tuple(map(parse, cells)) for cells in keys["labels"]),
            tuple(map(parse, given)),
            codes(asked["item"], keys["item"]),
            asked["who"].to_numpy(),
            codes(asked["labels"], given),
            *(asked[name].to_numpy() if name in asked else None for name in ("seconds", "order")),
        )

    items = table.select(pl.col("item").unique()) if items is None else items
    items = items.with_columns(pl.col("^position$").cast(pl.Float64))
    ask = pl.col("ask").cast(pl.String).str.to_lowercase() != "false" if "ask" in items else pl.lit(True)
    items = items.with_columns(ask=ask.fill_null(True))
    absent = {"document": pl.String, "speaker": pl.String, "position": pl.Float64}
    full = items.with_columns(pl.lit(None, kind).alias(name) for name, kind in absent.items() if name not in items)
    homeless = full.filter(pl.col("document").is_null())
    made_up = homeless["speaker"].is_not_null().any() or homeless["position"].is_not_null().any()
    documents = distinct(full["document"] if made_up else full["document"].drop_nulls())
    speakers = distinct(full["speaker"].drop_nulls())
    full = full.with_columns(doc=codes(full["document"].fill_null(""), documents.fill_null("")))
    full = full.sort("doc", "position", *natural("item"), nulls_last=True)

    cells = distinct(table["label" if rated else "labels"])
    parsed = [frozenset(label for label in cell.split(SEPARATOR) if label) for cell in cells]
    if scheme:
        parsed = [frozenset(scheme.meanings[fold(label)] for label in cell) - {""} for cell in parsed]
    labels = scheme.labels if scheme else tuple(sorted(frozenset().union(*parsed)))
    kind: Kind = "ratings" if rated else "single" if all(len(cell) == 1 for cell in parsed) else "multi"
    found = {"ratings": [frozenset()], "single": [frozenset([label]) for label in labels], "multi": parsed}[kind]
    sets = sorted(set(found), key=lambda cell: (len(cell), sorted(cell)))
    table = table.with_columns(at=codes(table["item"], full["item"]))
    values = None
    if rated:
        wide = table.pivot("label", index=["at", "who"], values="value", aggregate_function="first")
        table = wide.with_columns(choice=pl.lit(0, pl.Int32)).sort("at", "who")
        values = np.ascontiguousarray(table.select(labels).to_numpy())
    else:
        place = {cell: n for n, cell in enumerate(sets)}
        choice = np.array([place[cell] for cell in parsed], np.int32)[codes(table["labels"], cells)]
        table = table.with_columns(choice=choice).sort("at", "who", "choice")
    task = Task(
        kind,
        np.array([[label in cell for label in labels] for cell in sets]),
        np.argsort(np.argsort(labels)),
        max(len(annotators), 1),
        anonymous,
        len(documents),
        len(speakers),
        (0.0, 1.0) if values is None else (float(np.nanmin(values)), float(np.nanmax(values))),
    )
    shard = Shard(
        task,
        *(table[name].to_numpy() for name in ("at", "who", "choice")),
        full["doc"].to_numpy(),
        codes(full["speaker"], speakers),
        full["position"].to_numpy(),
        values,
        *(table[name].to_numpy() if name in table else None for name in ("seconds", "order")),
    )
    return Answers(
        Codebook(task, labels, annotators, documents, speakers), shard, full.select(items.columns), account, checks
    )
