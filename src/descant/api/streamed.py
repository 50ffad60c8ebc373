"""A study that is read partition by partition, into scratch files or on a cluster's workers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from descant.api.sharding import Scheduler, Sharded, with_items
from descant.core.dataset import Account, Checks, Codebook, Question
from descant.core.errors import InputError, collected_warnings, warn
from descant.core.shard import Shard
from descant.engine import InMemory, Parts
from descant.engine.disk import OnDisk
from descant.io.options import ReadOptions, Source, Sources, as_list
from descant.io.scales import STRAY
from descant.io.streaming.merging import Recoding, merge, recode, recode_shard
from descant.io.streaming.partitions import read_share
from descant.io.streaming.plan import HUGE_ROWS, File, NotStreamable, Plan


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
    answers: Sources | Question,
    items: Source | None,
    controls: Source | None,
    options: ReadOptions,
    insist: bool,
    shards: int | None,
    scheduler: Scheduler | None,
) -> Sharded | None:
    """None when the input is better, or can only be, read in memory."""
    try:
        files = [File.of(source) for source in as_list(answers)]
        if not (insist or scheduler or sum(file.rows for file in files) > HUGE_ROWS):
            return None
        digests = {file.name: file.digest() for file in files}
        if len(set(digests.values())) < len(files):
            raise NotStreamable("a file is given twice")
        plan = Plan.of(files, items, controls, options)
    except NotStreamable as cause:
        if insist:
            raise InputError(f"This input cannot be streamed: {cause}. Run it without --stream.") from None
        return None

    pieces: Parts[Piece]
    if scheduler:
        from descant.engine.cluster import OnCluster, connect

        client = connect(scheduler)
        shares = max(len(client.nthreads()), 1)
        pieces = OnCluster.produce(client, [partial(read_pieces, plan, shards, n, shares) for n in range(shares)])
    else:
        pieces = OnDisk(read_pieces(plan, shards, 0, 1))

    opening = list(pieces.each(attrgetter("preface")))
    prefaces = list(filter(None, opening))
    for message in Counter(message for preface in prefaces for message in preface.warnings):
        warn(message)
    book, recodings = merge([preface.codebook for preface in prefaces])
    own = InMemory(recodings[n - 1] for n in accumulate(preface is not None for preface in opening))
    checks, account = prefaces[0].checks, prefaces[0].account
    if checks is not None:
        checks = replace(checks, annotator=recode(checks.annotator, recodings[0].annotator))
    # Every partition has the account of all rows, less its own strays.
    lost = sum(preface.account.set_aside.get(STRAY, 0) for preface in prefaces)
    set_aside = dict(sorted((account.set_aside | ({STRAY: lost} if lost else {})).items()))
    strays = sum(preface.account.stray_values for preface in prefaces)
    account = Account(account.read, account.read - sum(set_aside.values()), set_aside, digests | account.files, strays)
    return Sharded(book, pieces.map(recoded, own), pieces.map(attrgetter("items")), checks, account)


def read_pieces(plan: Plan, shards: int | None, share: int, shares: int) -> Iterator[Piece]:
    partitions = read_share(plan, share, shares)
    while True:
        with collected_warnings() as warnings:
            answers = next(partitions, None)
        if answers is None:
            return
        preface = Preface(answers.codebook, answers.checks, answers.account, warnings)
        for n, (shard, items) in enumerate(with_items(answers.shard.split(shards), answers.items)):
            yield Piece(shard, items, None if n else preface)


def recoded(piece: Piece, recoding: Recoding) -> Shard:
    return recode_shard(piece.shard, recoding)
