"""A study that is read partition by partition, into scratch files or on a cluster's workers."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from functools import partial
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from descant.api.sharding import Scheduler, Sharded, with_items
from descant.core.dataset import Account, Checks, Codebook, Dataset, Question
from descant.core.errors import collected_warnings, option, warn
from descant.core.shard import Shard
from descant.engine import InMemory, Parts
from descant.engine.disk import OnDisk
from descant.io import streaming
from descant.io.options import ReadOptions, Request, Source, Sources
from descant.io.reader import Reader
from descant.io.stored import Stored
from descant.io.streaming.merging import Recoding, merge


class Preface(NamedTuple):
    """What a partition has to report, apart from its answers."""

    codebook: Codebook
    checks: Checks | None
    account: Account
    warnings: list[str]


class Piece(NamedTuple):
    shard: Shard
    items: pl.DataFrame
    preface: Preface | None  # on a partition's first shard


def stream(
    answers: Sources | Stored | Dataset | Question,
    items: Source | None,
    controls: Source | None,
    options: ReadOptions,
    insist: bool,
    shards: int | None,
    scheduler: Scheduler | None,
) -> Sharded | None:
    """None when the input is better, or can only be, read in memory."""
    request = None
    if not isinstance(answers, Dataset | Question):
        reader = Reader(answers, items, controls, options)
        if insist or scheduler or streaming.estimated_rows(reader) > streaming.HUGE_ROWS:
            request = reader.batch_request(streaming.BATCH_ROWS)
    if request is None:
        if insist:
            warn(
                "Only long tables of one question can be streamed, and no highlights or free text, "
                f"so {option('stream')} changes nothing here."
            )
        return None

    pieces: Parts[Piece]
    if scheduler:
        from descant.engine.cluster import OnCluster, connect

        client = connect(scheduler)
        shares = max(len(client.nthreads()), 1)
        pieces = OnCluster.produce(
            client, [partial(read_pieces, reader, request, shards, n, shares) for n in range(shares)]
        )
    else:
        pieces = OnDisk(read_pieces(reader, request, shards, 0, 1))

    opening = list(pieces.each(attrgetter("preface")))
    prefaces = list(filter(None, opening))
    for message in Counter(message for preface in prefaces for message in preface.warnings):
        warn(message)
    book, recodings = merge([preface.codebook for preface in prefaces])
    own = InMemory(recodings[n - 1] for n in accumulate(preface is not None for preface in opening))
    checks, account = prefaces[0].checks, sum((preface.account for preface in prefaces), Account(0, 0))
    if checks is not None:
        checks = recodings[0].recode_checks(checks)
    return Sharded(book, pieces.map(recoded, own), pieces.map(attrgetter("items")), checks, account, None)


def read_pieces(reader: Reader, request: Request, shards: int | None, share: int, shares: int) -> Iterator[Piece]:
    partitions = streaming.read_share(copy(reader), request, share, shares)
    while True:
        with collected_warnings() as warnings:
            answers = next(partitions, None)
        if answers is None:
            return
        preface = Preface(answers.codebook, answers.checks, answers.account, warnings)
        for n, (shard, items) in enumerate(with_items(answers.shard.split(shards), answers.items)):
            yield Piece(shard, items, None if n else preface)


def recoded(piece: Piece, recoding: Recoding) -> Shard:
    return recoding.recode_shard(piece.shard)
