"""Tables that wait in scratch files, sorted by partition."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from descant.core.arrays import Ints


@dataclass(frozen=True)
class Bins:
    stem: Path
    wanted: range  # the rows of other partitions are let go

    def pack(self, table: pl.DataFrame, partition: Ints) -> dict[int, bytes]:
        """The slow half of storing a table, which any thread may do."""
        table = table.cast({pl.Categorical: pl.String})  # a Parquet file's categories may differ by batch
        parts = table.with_columns(partition=partition).partition_by("partition", as_dict=True, include_key=False)
        return {
            n: part.write_ipc(None, compression="lz4").getvalue() for (n,), part in parts.items() if n in self.wanted
        }

    def store(self, packed: dict[int, bytes]) -> None:
        for number, data in packed.items():
            with self.path(number).open("ab") as file:
                pickle.dump(data, file)

    def take(self, number: int, blank: pl.DataFrame) -> pl.DataFrame:
        """Reads a partition's rows, and removes their file."""
        return pl.concat(
            [blank.cast({pl.Categorical: pl.String}), *self.tables(self.path(number))], how="diagonal_relaxed"
        )

    def path(self, number: int) -> Path:
        return self.stem.with_suffix(f".{number}")

    @staticmethod
    def tables(path: Path) -> Iterator[pl.DataFrame]:
        if path.exists():
            with path.open("rb") as file:
                while file.peek(1):
                    yield pl.read_ipc(pickle.load(file))
            path.unlink()
