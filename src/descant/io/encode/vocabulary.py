"""What a question's cells mean. It is learnt once, from the tally of all rows, and then encodes any of them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descant.core.arrays import Ints
from descant.core.scheme import Scheme
from descant.core.shard import Task
from descant.io.encode.labels import alphabetical_rank
from descant.io.files.sheet import Sheet
from descant.io.files.splitting import Splitter
from descant.io.layouts.rows import SKIPPED, Rows
from descant.io.options import Request
from descant.io.side_tables import Declared
from descant.kinds.base import Kind

# What an answer may have besides its content.
EXTRAS = {"order": pl.Int32, "seconds": pl.Float32, "even_round": pl.Boolean}


class Clues(NamedTuple):
    """What is known of a question besides its tally."""

    rows: Rows  # any batch, for the files' names and conventions
    request: Request
    declared: Declared | None
    known: Sheet | None

    @property
    def scheme(self) -> Scheme | None:
        return self.declared.scheme if self.declared else self.request.scheme


class Encoded(NamedTuple):
    item: Ints
    annotator: Ints
    choice: Ints
    extras: dict[str, NDArray[Any]]  # fields of `Shard`, with one entry for each answer


def extras_of(table: pl.DataFrame) -> dict[str, NDArray[Any]]:
    return {name: table[name].to_numpy() for name in EXTRAS if name in table}


def task_without_choices(kind: Kind, labels: tuple[str, ...]) -> Task:
    """Its only set is the empty one."""
    return Task(kind, np.zeros((1, len(labels)), bool), alphabetical_rank(labels), 1)


@dataclass(frozen=True, eq=False)
class Vocabulary(ABC):
    task: Task  # as yet without annotators, documents and speakers
    scheme: Scheme
    splitter: Splitter

    why_unusable: ClassVar[str] = SKIPPED

    @classmethod
    @abstractmethod
    def learn(cls, tally: pl.DataFrame, clues: Clues) -> Self: ...

    def unusable(self, table: pl.DataFrame, is_real: pl.Series) -> pl.Series:
        """The rows to set aside, where only the whole tally could tell."""
        return pl.repeat(False, len(table), eager=True)

    @abstractmethod
    def encode(self, table: pl.DataFrame, item: Ints, annotator: Ints, anonymous: bool) -> Encoded: ...

    @property
    def contents(self) -> pl.Series | None:
        """`Codebook.contents`."""
        return None

    def check_items(self, rows: Rows, item: Ints, items: pl.DataFrame) -> None:  # noqa: B027
        """Refuses answers that do not fit their items. `item` has the row of `items` for each."""

    def known(self, items: pl.Series) -> Ints | None:
        """`Shard.known` for these items."""
        return None
