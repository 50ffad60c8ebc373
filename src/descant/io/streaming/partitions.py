"""Sorts rows into partitions of whole documents, and encodes one partition at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import Account, Question
from descant.core.errors import InputError
from descant.core.progress import track
from descant.core.scheme import Scheme
from descant.core.threads import in_parallel
from descant.io.encode import encode
from descant.io.encode.codes import encode_text
from descant.io.encode.controls import one_row_each
from descant.io.encode.identity import described
from descant.io.files import Loader
from descant.io.files.cells import as_text
from descant.io.layouts.rows import Rows
from descant.io.scales import decide_scales, tally_values, without_strays
from descant.io.side_tables import ALIAS, Setting, under_own_ids
from descant.io.streaming.plan import BATCH_ROWS, PARTITION_ROWS, Plan
from descant.io.streaming.routing import Router
from descant.io.streaming.scratch import Bins

SAMPLE_ROWS = 200_000


def read_share(plan: Plan, share: int, shares: int) -> Iterator[Question]:
    """Every `shares`-th partition, each with its own codes and the account of all rows. Controls are in the first."""
    loader = Loader()
    setting = read_setting(plan, loader)
    route = Router.of(shares * -(-max(plan.rows, 1) // (shares * PARTITION_ROWS)), setting.items)
    wanted = range(share, route.count, shares)
    with TemporaryDirectory(prefix="descant-") as scratch:
        items, answers = Bins(Path(scratch, "items"), wanted), Bins(Path(scratch, "answers"), wanted)
        setting = sort_items(setting, route, items)
        blank, cells, tally, account = sort_rows(plan, setting, route, answers)
        setting = with_labels(setting, blank, cells)
        if tally is not None:
            setting = replace(setting, scales=decide_scales(tally, setting.scales, setting.scheme, blank.names))
        for number in track(wanted, "Encoding"):
            own = replace(setting, controls=None) if number else setting
            if setting.items is not None:
                own = replace(own, items=items.take(number, setting.items.clear()))
            table = answers.take(number, blank.table)
            if len(table) or (own.items is not None and len(own.items)) or not number:
                rows, counted = replace(blank, table=table), replace(account, files=loader.files)
                if tally is not None:
                    rows, counted = without_strays(rows, counted, setting.scales, own.controls)
                yield encode(rows, own, counted)


def read_setting(plan: Plan, loader: Loader) -> Setting:
    setting = Setting(scheme=plan.request.scheme, scales=plan.request.scales).with_tables(
        loader, plan.items, plan.controls
    )
    if setting.controls is not None:
        setting = replace(setting, controls=one_row_each(setting.controls))
    if setting.items is not None:
        return replace(setting, items=setting.items.drop("^(text|media)$"))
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


def destinations(items: pl.Series, route: Router, controls: pl.DataFrame | None) -> tuple[Ints, pl.Series]:
    """Each item's partition, and whether it is a real one."""
    names = as_text(items).fill_null("")
    if controls is None:
        return route(names), pl.Series([True])
    is_real = ~names.is_in(controls["item"].implode())
    return route(names) * is_real.to_numpy(), is_real


def sort_items(setting: Setting, route: Router, bins: Bins) -> Setting:
    """Stores the items table. What is left of it only turns a designed study's ids into the items' own."""
    if setting.items is None:
        return setting

    def pack(items: pl.DataFrame) -> dict[int, bytes]:
        return bins.pack(items, destinations(items["item"], route, setting.controls)[0])

    for packed in in_parallel(pack, setting.items.iter_slices(BATCH_ROWS)):
        bins.store(packed)
    return setting if ALIAS in setting.items else replace(setting, items=pl.DataFrame(schema=setting.items.schema))


def sort_rows(
    plan: Plan, setting: Setting, route: Router, bins: Bins
) -> tuple[Rows, pl.DataFrame, pl.DataFrame | None, Account]:
    """Stores the answers. Returns rows without any, how often each real cell occurs, and the account."""

    tallies: list[pl.DataFrame] = []

    def pack(settled: tuple[Rows, Account]) -> tuple[dict[int, bytes], Rows, pl.DataFrame, Account]:
        rows, account = settled
        partition, is_real = destinations(rows.table["item"], route, setting.controls)
        if "value" in rows.table:
            tallies.append(tally_values(rows.table.filter(is_real)))
        counted = (
            rows.table["label" if "value" in rows.table else "labels"].filter(is_real).alias("cell").value_counts()
        )
        counted = counted.with_columns(as_text(counted["cell"]).fill_null(""))
        return bins.pack(rows.table, partition), replace(rows, table=rows.table.clear()), counted, account

    read, kept, set_aside = 0, 0, Counter[str]()
    cells = pl.DataFrame(schema={"cell": pl.String, "count": pl.Int64})
    batches = in_parallel(pack, (under_own_ids(batch, setting.items).settle() for batch in plan.batches()))
    for done in track(batches, "Reading", -(-plan.rows // BATCH_ROWS)):
        packed, blank, counted, account = done
        bins.store(packed)
        read, kept, set_aside = read + account.read, kept + account.kept, set_aside + Counter(account.set_aside)
        cells = pl.concat([cells, counted], how="vertical_relaxed").group_by("cell").sum()
    account = Account(read, kept, dict(sorted(set_aside.items())))
    if cells.is_empty():
        raise InputError(f"{plan.files[0].name}: {account}, and no answer is to a real item. Check the file.")
    return blank, cells.sort("cell"), pl.concat(tallies) if tallies else None, account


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
    return replace(setting, scheme=scheme or Scheme(found.labels), kind=found.task.kind.name)
