"""Sorts rows into partitions of whole documents, and encodes one partition at a time."""

import pickle
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from descant.answers import Account, Answers, Ints
from descant.errors import InputError
from descant.progress import track
from descant.reading.cells import as_text
from descant.reading.checks import one_row_each
from descant.reading.codes import encode_text
from descant.reading.encoding import encode
from descant.reading.files import Loader
from descant.reading.identity import described
from descant.reading.rows import Rows
from descant.reading.side_tables import Setting, parse_items, parse_keys, under_own_ids
from descant.scheme import Scheme
from descant.streaming.plan import BATCH_ROWS, PARTITION_ROWS, Plan

SAMPLE_ROWS = 200_000


@dataclass(frozen=True, eq=False)
class Router:
    """Says which partition an item belongs to. Controls all go to the first."""

    count: int
    setting: Setting
    # The hashes of the listed items in ascending order, and their partitions.
    listed: Ints = field(default_factory=lambda: np.zeros(1, np.uint64))
    partition: Ints = field(default_factory=lambda: np.zeros(1, np.uint32))

    @classmethod
    def of(cls, count: int, setting: Setting) -> "Router":
        items = setting.items
        if items is None or items.is_empty():
            return cls(count, setting)
        homeless = pl.lit("") if "speaker" in items or "position" in items else pl.col("item")
        partition = items.select(pl.coalesce(pl.col("^document$"), homeless, "item").hash() % count).to_series()
        hashes = items["item"].hash().to_numpy()
        order = np.argsort(hashes)
        return cls(count, setting, hashes[order], np.broadcast_to(partition.to_numpy(), len(items))[order].astype("u4"))

    def __call__(self, items: pl.Series) -> Ints:
        hashes = items.hash().to_numpy()
        partition: Ints
        if self.setting.items is None:
            partition = (hashes % np.uint64(self.count)).astype(np.uint32)
        else:  # an item that is not listed lands anywhere, and is refused there
            order, partition = np.argsort(hashes), np.empty(len(items), np.uint32)
            partition[order] = self.partition.take(np.searchsorted(self.listed, hashes[order]), mode="clip")
        if self.setting.controls is not None:
            partition[items.is_in(self.setting.controls["item"].implode()).to_numpy()] = 0
        return partition


def read_share(plan: Plan, share: int, shares: int) -> Iterator[Answers]:
    """Every `shares`-th partition, each with its own codes. The first carries the account of all rows."""
    loader = Loader()
    setting = read_setting(plan, loader)
    route = Router.of(shares * -(-max(plan.rows, 1) // (shares * PARTITION_ROWS)), setting)
    with TemporaryDirectory(prefix="descant-") as scratch:
        paths = {number: Path(scratch, str(number)) for number in range(share, route.count, shares)}
        blank, cells, account = sort_rows(plan, route, paths)
        setting = with_labels(setting, blank, cells)
        listed = {} if setting.items is None else split(setting.items, route(setting.items["item"]))
        for number, path in track(paths.items(), "Encoding"):
            own = replace(setting, controls=None) if number else setting
            if setting.items is not None:
                own = replace(own, items=listed.pop(number, setting.items.clear()))
            table = pl.concat([blank.table, *take_tables(path)], how="diagonal_relaxed")
            if len(table) or (own.items is not None and len(own.items)) or not number:
                yield encode(replace(blank, table=table), own, replace(account, files=loader.files))


def read_setting(plan: Plan, loader: Loader) -> Setting:
    setting = Setting(scheme=plan.request.scheme)
    if plan.controls is not None:
        sheet = loader.load(plan.controls, "controls")
        setting = replace(setting, controls=one_row_each(parse_keys(sheet)), controls_name=sheet.name)
    if plan.items is not None:
        sheet = loader.load(plan.items, "items")
        return replace(setting, items=parse_items(sheet).drop("^(text|media)$"), items_name=sheet.name)
    # The answers' own file may say where each item stands, which must be known before any row is routed.
    tables = []
    for rows in plan.batches():
        if not {"document", "speaker"} & set(rows.table.columns):
            return setting
        tables.append(rows.table.select("^(item|document|position|speaker)$").unique())
    if not tables:
        return setting
    rows = replace(rows, table=pl.concat(tables, how="diagonal_relaxed"))
    return replace(setting, items=described(rows, *encode_text(rows.table["item"])))


def sort_rows(plan: Plan, route: Router, paths: dict[int, Path]) -> tuple[Rows, pl.DataFrame, Account]:
    """Writes the wanted partitions. Returns rows without any, how often each real cell occurs, and the account."""
    read, kept, set_aside = 0, 0, Counter[str]()
    cells = pl.DataFrame(schema={"cell": pl.String, "count": pl.Int64})
    for batch in track(plan.batches(), "Reading", -(-plan.rows // BATCH_ROWS)):
        rows, account = under_own_ids(batch, route.setting.items).settle()
        read, kept, set_aside = read + account.read, kept + account.kept, set_aside + Counter(account.set_aside)
        codes, names = encode_text(rows.table["item"])
        for number, table in split(rows.table, route(names).take(codes)).items():
            if number in paths:
                with paths[number].open("ab") as file:
                    pickle.dump(table.write_ipc(None, compression="lz4").getvalue(), file)
        column = rows.table["label" if "value" in rows.table else "labels"]
        if (controls := route.setting.controls) is not None:
            column = column.filter(~names.is_in(controls["item"].implode()).gather(codes))
        counted = column.alias("cell").value_counts()
        counted = counted.with_columns(as_text(counted["cell"]).fill_null(""))
        cells = pl.concat([cells, counted], how="vertical_relaxed").group_by("cell").sum()
    account = Account(read, kept, dict(sorted(set_aside.items())))
    if cells.is_empty():
        raise InputError(f"{plan.files[0].name}: {account}, and no answer is to a real item. Check the file.")
    return replace(rows, table=rows.table.clear()), cells.sort("cell"), account


def with_labels(setting: Setting, blank: Rows, cells: pl.DataFrame) -> Setting:
    """Fixes the labels and the kind of task for all partitions, from a sample in which every cell has its share."""
    copies = np.ceil(cells["count"].to_numpy() * min(1, SAMPLE_ROWS / cells["count"].sum())).astype(int)
    sample = cells["cell"].gather(np.repeat(np.arange(len(cells)), copies))
    columns = {"label": sample, "value": 0.0} if "value" in blank.table else {"labels": sample}
    table = pl.DataFrame({"item": np.arange(len(sample)), "file": 0, "row": 0} | columns)
    # A label outside the user's scheme is refused later, with its row.
    scheme = setting.scheme
    try:
        found = encode(replace(blank, table=table), Setting(scheme=scheme), Account(0, 0))
    except InputError:
        if scheme is None:
            raise
        return setting
    return replace(setting, scheme=scheme or Scheme(found.labels), kind=found.task.kind)


def split(table: pl.DataFrame, partition: Ints) -> dict[int, pl.DataFrame]:
    parts = table.with_columns(partition=partition).partition_by("partition", as_dict=True, include_key=False)
    return {number: part for (number,), part in parts.items()}


def take_tables(path: Path) -> Iterator[pl.DataFrame]:
    """Reads a partition's file, and removes it."""
    if path.exists():
        with path.open("rb") as file:
            while file.peek(1):
                yield pl.read_ipc(pickle.load(file))
        path.unlink()
