"""Gives partitions that were encoded apart the same codes. Names are sorted alike everywhere, so no row moves."""

from dataclasses import replace

import numpy as np
import polars as pl

from descant.answers import Checks, Codebook, Ints, Shard
from descant.errors import InputError
from descant.reading.codes import natural_order
from descant.reading.hashing import look_up
from descant.reading.labels import distinct_sets


def merge(first: Codebook, second: Codebook) -> Codebook:
    if first.labels != second.labels:
        raise InputError(
            "Only some items are rated on neutral, so the input cannot be streamed. Give --labels neutral."
        )
    one, other = first.task, second.task
    annotators = union(first.annotators, second.annotators)
    documents, speakers = union(first.documents, second.documents), union(first.speakers, second.speakers)
    task = replace(
        one,
        sets=distinct_sets(np.concatenate([one.sets, other.sets]), one.rank)[1],
        n_annotators=max(len(annotators), 1),
        anonymous=annotators.is_empty(),
        n_documents=len(documents),
        n_speakers=len(speakers),
        scale=(min(one.scale[0], other.scale[0]), max(one.scale[1], other.scale[1])),
    )
    return Codebook(task, first.labels, annotators, documents, speakers)


def union(first: pl.Series, second: pl.Series) -> pl.Series:
    names = pl.concat([first, second]).unique()
    named = names.drop_nulls()
    return pl.concat([names.clear(names.null_count()), named.gather(natural_order(named))], rechunk=True)


def recode(codes: Ints, own: pl.Series, merged: pl.Series) -> Ints:
    if own.is_empty():
        return codes
    return np.append(look_up(own, merged), np.int32(-1)).take(codes)


def recode_shard(shard: Shard, own: Codebook, merged: Codebook) -> Shard:
    if own.task.anonymous and not merged.task.anonymous and shard.n_answers:
        raise InputError("Some answers have no annotator, but others have one. Fill them in, or give --annotator none.")
    task = merged.task
    return replace(
        shard,
        task=task,
        annotator=recode(shard.annotator, own.annotators, merged.annotators),
        choice=distinct_sets(np.concatenate([own.task.sets, task.sets]), task.rank)[0].take(shard.choice),
        document=recode(shard.document, own.documents, merged.documents),
        speaker=recode(shard.speaker, own.speakers, merged.speakers),
    )


def recode_checks(checks: Checks, own: Codebook, merged: Codebook) -> Checks:
    return replace(checks, annotator=recode(checks.annotator, own.annotators, merged.annotators))
