"""Gives partitions that were encoded apart the same codes. Names are sorted alike everywhere, so no row moves."""

from collections.abc import Sequence, Sized
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import Codebook
from descant.core.errors import InputError, option
from descant.core.shard import Shard, Task
from descant.io.encode.codes import factorise, natural_order, places


class Recoding(NamedTuple):
    """The study's code for each of a partition's own."""

    task: Task
    annotator: Ints
    document: Ints
    speaker: Ints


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
    codes, distinct = factorise(pl.concat(names))
    is_null = distinct.is_null().to_numpy()
    order = np.append(np.flatnonzero(is_null), np.flatnonzero(~is_null).take(natural_order(distinct.drop_nulls())))
    return cut(places(order).take(codes), names), distinct.gather(order)


def cut(codes: Ints, like: Sequence[Sized]) -> list[Ints]:
    return np.split(codes, np.cumsum([len(part) for part in like[:-1]], dtype=int))


def recode(codes: Ints, table: Ints) -> Ints:
    """The code -1 stays, and so do the codes of a partition that has no names."""
    return np.append(table, np.int32(-1)).take(codes) if len(table) else codes


def recode_shard(shard: Shard, recoding: Recoding) -> Shard:
    if shard.task.anonymous and not recoding.task.anonymous and shard.n_answers:
        raise InputError(
            f"Some answers have no annotator, but others have one. Fill them in, or give {option('annotator', 'none')}."
        )
    return replace(
        shard,
        task=recoding.task,
        annotator=recode(shard.annotator, recoding.annotator),
        document=recode(shard.document, recoding.document),
        speaker=recode(shard.speaker, recoding.speaker),
    )
