"""Marks the answers to controls."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descant.core.arrays import Bools, Floats
from descant.core.dataset import SEPARATOR, Checks

T = TypeVar("T")
OptionSet = frozenset[str]

# A generous reader ticks related labels too: two, or a third of a long list, but never every one.
RELATED_LABELS, RELATED_SHARE = 2, 1 / 3


def passes(response: OptionSet, keys: Iterable[OptionSet], labels: Collection[str]) -> bool:
    """Whether one of the keys is ticked, without so many other options that it could be by chance."""
    return any(key <= response and len(response - key) <= spare_ticks(key, labels) for key in keys)


def spare_ticks(key: OptionSet, labels: Collection[str]) -> int:
    """How many options may be ticked beside the key. The task's labels overlap in meaning; a control's own do not."""
    if not key or not key.issubset(labels):
        return min(len(key), 1)
    others = len(labels) - len(key)
    return max(min(max(RELATED_LABELS, int(others * RELATED_SHARE)), others - 1), 0)


def passing(checks: Checks, labels: Collection[str]) -> Bools:
    """(answers to controls,) which pass."""
    return mark(checks, partial(passes, labels=labels)).astype(bool)


def closest_key(response: OptionSet, keys: Iterable[OptionSet]) -> OptionSet:
    return min(keys, key=lambda key: (len(key ^ response), -len(key), sorted(key)))


def mark(checks: Checks, score: Callable[[OptionSet, tuple[OptionSet, ...]], T]) -> NDArray[Any]:
    """(answers to controls, ...) `score(response, keys)`, worked out once for each distinct case."""
    distinct: dict[tuple[OptionSet, ...], int] = {}
    key = np.array([distinct.setdefault(keys, len(distinct)) for keys in checks.keys], np.int64)
    keys, width = list(distinct), max(len(checks.responses), 1)
    case = key.take(checks.control) * width + checks.response
    cases = np.unique(case)
    scores = [score(checks.responses[n % width], keys[n // width]) for n in cases.tolist()]
    return np.array(scores).take(np.searchsorted(cases, case), axis=0)


def guessing_rates(checks: Checks, labels: tuple[str, ...]) -> Floats:
    """(controls,) how often a random choice would pass. A control's own options are known from its answers."""
    own = np.array([not all(key <= set(labels) for key in keys) for keys in checks.keys], bool)
    asked, width = own.take(checks.control), max(len(checks.responses), 1)
    given = np.unique(checks.control[asked].astype(np.int64) * width + checks.response[asked]) // width
    options = np.where(own, np.bincount(given, minlength=len(own)), len(labels))
    accepted = np.array([len(keys) for keys in checks.keys])
    rates: Floats = accepted / np.maximum(options, accepted + 1)
    return rates


def control_results(checks: Checks, passed: Bools) -> pl.DataFrame:
    """How each control behaved: its key, its pass rate, and the wrong answer given most often."""
    spelt = pl.Series([spell(response) for response in checks.responses], dtype=pl.String)
    wrong = pl.DataFrame({"control": checks.control[~passed], "response": checks.response[~passed]})
    wrong = wrong.group_by(pl.all()).len().sort("len", "response", descending=[True, False])
    wrong = wrong.unique("control", keep="first")
    size = len(checks.keys)
    answers = np.bincount(checks.control, minlength=size)
    return checks.controls.select(
        "item",
        "^text$",
        key=pl.Series([" or ".join(map(spell, keys)) for keys in checks.keys], dtype=pl.String),
        answers=answers,
        pass_rate=(pl.Series(np.bincount(checks.control[passed], minlength=size)) / answers).fill_nan(None),
        usual_miss=spelt.clear(size).scatter(wrong["control"], spelt.gather(wrong["response"])),
    )


def spell(options: OptionSet) -> str:
    return SEPARATOR.join(sorted(options)) or "(none)"
