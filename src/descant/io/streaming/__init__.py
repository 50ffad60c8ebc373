"""Encodes a long table that is larger than memory, as partitions of whole documents.

One pass tallies the reader's batches and sorts their rows into `scratch` files, which are then encoded one at a time.
`merging` gives every partition the same codes for annotators, documents and speakers.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import Account, Question
from descant.core.progress import track
from descant.core.scratch import SCRATCH_PREFIX
from descant.core.threads import in_parallel
from descant.io.encode import learn
from descant.io.encode.codes import encode_text
from descant.io.encode.identity import items_from_answers
from descant.io.encode.tally import merge_tallies, tally_rows
from descant.io.files.cells import as_text
from descant.io.layouts.rows import Rows
from descant.io.options import Request
from descant.io.reader import Reader
from descant.io.side_tables import ALIAS, is_real
from descant.io.streaming.scratch import Bins

BATCH_ROWS = 500_000
PARTITION_ROWS = 3_000_000
# Input of more rows is streamed unless the user says otherwise.
HUGE_ROWS = 12_000_000
# A CSV file's rows are reckoned from its size, which no reordering of them changes.
CSV_ROW_BYTES = 32


def estimated_rows(reader: Reader) -> int:
    def rows_in(path: Path) -> int:
        try:
            return int(pl.scan_parquet(path, glob=False).select(pl.len()).collect().item())
        except pl.exceptions.PolarsError:
            return path.stat().st_size // CSV_ROW_BYTES

    paths = [reader.loader.locate(source) for source in reader.sources if isinstance(source, str | PathLike)]
    return sum(rows_in(path) for path in paths if path.is_file())


def read_share(reader: Reader, request: Request, share: int, shares: int) -> Iterator[Question]:
    """Every `shares`-th partition, each with its own codes and account. Controls are in the first."""
    n_rows, controls = estimated_rows(reader), reader.setting.controls
    count = shares * -(-max(n_rows, 1) // (shares * PARTITION_ROWS))
    wanted, items = range(share, count, shares), items_of(reader, request)
    route = router(items, count)

    def store(bins: Bins, batch: int, table: pl.DataFrame) -> None:
        bins.store(batch, table, route(as_text(table["item"]).fill_null("")) * is_real(table, controls).to_numpy())

    def store_and_tally(numbered: tuple[int, Rows]) -> tuple[Rows, pl.DataFrame]:
        batch, rows = numbered
        store(answer_bins, batch, rows.table)
        return rows, tally_rows(rows, controls)

    with TemporaryDirectory(prefix=SCRATCH_PREFIX) as scratch:
        item_bins, answer_bins = Bins(Path(scratch, "items"), wanted), Bins(Path(scratch, "answers"), wanted)
        if items is not None:
            list(in_parallel(lambda numbered: store(item_bins, *numbered), enumerate(items.iter_slices(BATCH_ROWS))))
            # All that the reader still needs of them is a designed study's other ids.
            reader.setting = replace(reader.setting, items=items if ALIAS in items else None)
            items = pl.DataFrame(schema=items.schema)
        tallies: list[pl.DataFrame] = []
        unlisted = Account(0, 0)
        batches = in_parallel(store_and_tally, enumerate(reader.batches(request, BATCH_ROWS)))
        for rows, tally in track(batches, "Reading", -(-n_rows // BATCH_ROWS)):
            tallies, unlisted = [merge_tallies([*tallies, tally])], unlisted + rows.unlisted()
        vocabularies = learn(merge_tallies(tallies), rows, reader.request, reader.setting)
        for number in track(wanted, "Encoding"):
            table = answer_bins.take(number, rows.table.clear())
            own_items = None if items is None else item_bins.take(number, items)
            setting = replace(reader.setting, items=own_items, controls=None if number else controls)
            if len(table) or (own_items is not None and len(own_items)) or not number:
                question = reader.encode(rows.holding(table), setting, vocabularies).only_question()
                yield question if number else replace(question, account=question.account + unlisted)


def items_of(reader: Reader, request: Request) -> pl.DataFrame | None:
    """The answers' own file may say where each item stands, which must be known before any row is routed."""
    if reader.setting.items is not None:
        return reader.setting.items.drop("^(text|media)$")
    tables = []
    for rows in reader.batches(request, BATCH_ROWS):
        if not {"document", "speaker"} & set(rows.table.columns):
            return None
        counted = rows.counted()
        counted = counted.filter(is_real(counted, reader.setting.controls))
        tables.append(counted.select("^(item|document|position|speaker)$").unique())
    rows = replace(rows, table=pl.concat(tables, how="diagonal_relaxed"))
    return items_from_answers(rows, *encode_text(rows.table["item"]))


def router(items: pl.DataFrame | None, count: int) -> Callable[[pl.Series], Ints]:
    """Gives each item the partition of its document. One that is not listed lands anywhere, and is refused there."""
    if items is None or items.is_empty() or not {"document", "speaker", "position"} & set(items.columns):
        return lambda names: (names.hash() % count).cast(pl.Int32).to_numpy()
    without_document = pl.lit("") if "speaker" in items or "position" in items else pl.col("item")
    partition = (pl.coalesce(pl.col("^document$"), without_document).hash() % count).cast(pl.Int32)
    # A join would index all the items again for every batch.
    index = items.select(key=pl.col("item").hash(), partition=partition).sort("key")
    keys, partitions = index["key"].to_numpy(), index["partition"].to_numpy()

    def route(names: pl.Series) -> Ints:
        wanted = names.hash().to_numpy()
        order, found = np.argsort(wanted), np.empty(len(names), np.int32)
        found[order] = partitions.take(np.searchsorted(keys, wanted.take(order)), mode="clip")
        return found

    return route
