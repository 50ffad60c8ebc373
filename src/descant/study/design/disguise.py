"""Gives controls ids that cannot be told from the items' in sequence.csv."""

import re
import string
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from random import Random

import polars as pl

from descant.io.side_tables import ALIAS
from descant.study.items import OPAQUE, opaque_ids
from descant.study.stimuli import Stimuli

# After this many clashes, an id's number gets another digit.
TRIES = 30


def disguise(stimuli: Stimuli, controls: pl.DataFrame, seed: int) -> tuple[Stimuli, pl.DataFrame]:
    """Where a term is its own id, so is a control. Among shuffled items, a control's id follows their pattern.

    A story's ids may count up, which no control's can imitate, so its sequence asks everything under opaque ids.
    """
    if controls.is_empty():
        return stimuli, controls
    distinct = controls.unique("item", keep="first", maintain_order=True)
    rows, ids, texts = stimuli.rows, stimuli.rows["item"], distinct["text"]
    are_words = "text" in rows and ids.equals(rows["text"].str.strip_chars())
    are_words &= 2 * ids.str.contains("[0-9]").sum() < len(ids)
    if are_words and pl.concat([texts.drop_nulls(), ids]).n_unique() == len(texts) + len(ids):
        return stimuli, controls.with_columns(item="text")
    are_numbered = ids.str.contains("[0-9]").all() and not any(map(OPAQUE.fullmatch, ids.head(1)))
    if are_numbered and not stimuli.is_story:
        patterns, own = (names.str.replace_all("[0-9]+", "0") for names in (ids, distinct["item"]))
        stands_out = distinct["item"].filter(~own.is_in(patterns.unique().implode()))
        unused = lookalikes(ids, {*ids, *distinct["item"]}, Random(seed))
        return stimuli, controls.with_columns(pl.col("item").replace(dict(zip(stands_out, unused, strict=False))))
    aliases, controls = opaque_ids(ids), controls.with_columns(item=opaque_ids(controls["item"], "control"))
    if aliases.equals(ids):  # the ids are opaque already, as those of tuples always are
        return stimuli, controls
    return replace(stimuli, items=stimuli.items.with_columns(aliases.alias(ALIAS))), controls


def lookalikes(ids: pl.Series, taken: set[str], random: Random) -> Iterator[str]:
    """Unused ids, each a real one with another last number."""
    while True:
        for attempt in count():
            head, number, tail = re.split(r"([0-9]+)(?=[^0-9]*\Z)", ids[random.randrange(len(ids))])
            other = "".join(random.choices(string.digits, k=len(number) + attempt // TRIES))
            if (number[0] == "0" or other[0] != "0") and (name := head + other + tail) not in taken:
                taken.add(name)
                yield name
                break
