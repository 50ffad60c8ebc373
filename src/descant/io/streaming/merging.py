"""Gives partitions that were encoded apart the same codes. Names are sorted alike everywhere, so no row moves."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import Checks, Codebook
from descant.core.errors import InputError, option
from descant.core.shard import Shard, Task
from descant.io.encode.codes import encode_names


class Recoding(NamedTuple):
    """The study's code for each of a partition's own."""

    task: Task
    annotator: Ints
    document: Ints
    speaker: Ints

    def recode_checks(self, checks: Checks) -> Checks:
        return replace(checks, annotator=translate(checks.annotator, self.annotator))

    def recode_shard(self, shard: Shard) -> Shard:
        if shard.task.anonymous and not self.task.anonymous and shard.n_answers:
            raise InputError(
                "Some answers have no annotator, but others have one. "
                f"Fill them in, or give {option('annotator', 'none')}."
            )
        return replace(
            shard,
            task=self.task,
            annotator=translate(shard.annotator, self.annotator),
            document=translate(shard.document, self.document),
            speaker=translate(shard.speaker, self.speaker),
        )


def translate(codes: Ints, table: Ints) -> Ints:
    """The code -1 stays, and so do the codes of a partition that has no names."""
    return np.append(table, np.int32(-1)).take(codes) if len(table) else codes


def merge(books: Sequence[Codebook]) -> tuple[Codebook, list[Recoding]]:
    first = books[0]
    who, annotators = union([book.annotators for book in books])
    document, documents = union([book.documents for book in books])
    speaker, speakers = union([book.speakers for book in books])
    task = first.task.counting(len(annotators), len(documents), len(speakers))
    recodings = [Recoding(task, *own) for own in zip(who, document, speaker, strict=True)]
    return replace(first, task=task, annotators=annotators, documents=documents, speakers=speakers), recodings


def union(names: list[pl.Series]) -> tuple[list[Ints], pl.Series]:
    """The places of each list's names among the distinct ones, which are in natural order after any null."""
    codes, distinct = encode_names(pl.concat(names))
    return np.split(codes, np.cumsum([len(own) for own in names])[:-1]), distinct.replace("", None)
