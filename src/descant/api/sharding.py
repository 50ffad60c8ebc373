"""A study as shards, wherever they are to live."""

from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from operator import itemgetter
from typing import TYPE_CHECKING, TypeAlias, Union

import polars as pl

from descant.core.dataset import Account, Checks, Codebook, Question
from descant.core.shard import Shard
from descant.engine import InMemory, Parts

if TYPE_CHECKING:
    from distributed import Client

Scheduler: TypeAlias = Union[str, "Client"]


@dataclass(frozen=True, eq=False)
class Sharded:
    codebook: Codebook
    all_shards: Parts[Shard]  # before screening
    items: Parts[pl.DataFrame]  # item and ask, for each shard's items
    checks: Checks | None
    account: Account
    whole: Question | None  # None when streamed


def with_items(shards: list[Shard], items: pl.DataFrame) -> list[tuple[Shard, pl.DataFrame]]:
    ends = accumulate(shard.n_items for shard in shards)
    return [(shard, items[end - shard.n_items : end, ["item", "ask"]]) for shard, end in zip(shards, ends, strict=True)]


def shard_answers(answers: Question, count: int | None = None, scheduler: Scheduler | None = None) -> Sharded:
    pairs = with_items(answers.shard.split(count), answers.items)
    both: Parts[tuple[Shard, pl.DataFrame]] = InMemory(pairs)
    if scheduler:
        from descant.engine.cluster import OnCluster, connect

        both = OnCluster.produce(connect(scheduler), [partial(list, [pair]) for pair in pairs])
    shards, items = both.map(itemgetter(0)), both.map(itemgetter(1))
    return Sharded(answers.codebook, shards, items, answers.checks, answers.account, answers)
