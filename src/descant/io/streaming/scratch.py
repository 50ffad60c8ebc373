"""Tables that wait in scratch files, sorted by partition."""

import shutil
from pathlib import Path

import polars as pl

from descant.core.arrays import Ints


class Bins:
    """A folder for each wanted partition, with a file for each batch. The rows of other partitions are let go."""

    def __init__(self, folder: Path, wanted: range) -> None:
        self.folders = {number: folder / str(number) for number in wanted}
        for own in self.folders.values():
            own.mkdir(parents=True)

    def store(self, batch: int, table: pl.DataFrame, partition: Ints) -> None:
        parts = as_strings(table).with_columns(partition=partition)
        for (number,), part in parts.partition_by("partition", as_dict=True, include_key=False).items():
            if number in self.folders:
                part.write_ipc(self.folders[number] / f"{batch:09}", compression="lz4")

    def take(self, number: int, blank: pl.DataFrame) -> pl.DataFrame:
        """Reads a partition's rows, and removes their files."""
        parts = (pl.scan_ipc(path, glob=False) for path in sorted(self.folders[number].iterdir()))
        table = pl.concat([as_strings(blank).lazy(), *parts], how="diagonal_relaxed").collect()
        shutil.rmtree(self.folders[number])
        return table


def as_strings(table: pl.DataFrame) -> pl.DataFrame:
    """A Parquet file's categories may differ by batch."""
    return table.cast({pl.Categorical: pl.String})
