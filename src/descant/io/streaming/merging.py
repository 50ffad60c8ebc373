"""Gives partitions that were encoded apart the same codes. Names are sorted alike everywhere, so no row moves."""

from collections.abc import Sequence, Sized
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import Codebook
from descant.core.errors import InputError
from descant.core.shard import Shard, Task
from descant.io.encode.codes import natural_order, places
from descant.io.encode.hashing import factorise
from descant.io.encode.labels import distinct_sets


class Recoding(NamedTuple):
    """The study's code for each of a partition's own."""

    task: Task
    annotator: Ints
    choice: Ints
    document: Ints
    speaker: Ints


def merge(books: Sequence[Codebook]) -> tuple[Codebook, list[Recoding]]:
    first = books[0]
    if any(book.labels != first.labels for book in books):
        raise InputError(
            "Only some items are rated on neutral, so the input cannot be streamed. Give --labels neutral."
        )
    who, annotators = union([book.annotators for book in books])
    document, documents = union([book.documents for book in books])
    speaker, speakers = union([book.speakers for book in books])
    own_sets = [book.task.sets for book in books]
    choice, sets = distinct_sets(np.concatenate(own_sets), first.task.rank)
    task = replace(first.task, sets=sets, n_annotators=max(len(annotators), 1), anonymous=annotators.is_empty())
    task = replace(task, n_documents=len(documents), n_speakers=len(speakers))
    recodings = [Recoding(task, *own) for own in zip(who, cut(choice, own_sets), document, speaker, strict=True)]
    return Codebook(task, first.labels, annotators, documents, speakers), recodings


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
        raise InputError("Some answers have no annotator, but others have one. Fill them in, or give --annotator none.")
    return replace(
        shard,
        task=recoding.task,
        annotator=recode(shard.annotator, recoding.annotator),
        choice=recode(shard.choice, recoding.choice),
        document=recode(shard.document, recoding.document),
        speaker=recode(shard.speaker, recoding.speaker),
    )
