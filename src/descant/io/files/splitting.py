"""Splits a cell into its labels."""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import polars as pl

from descant.core.dataset import SEPARATOR
from descant.core.errors import option, warn
from descant.core.phrases import quoted
from descant.core.scheme import fold
from descant.io.files.cells import JOINT

# Patterns for what joins labels. A label may well contain a comma and a space, so that one needs evidence.
BAR = re.escape(SEPARATOR)
TIGHT_COMMA = r",(?! |0\d\d\b)"
LOOSE_COMMA = r", "
TYPED = r"[,;、\n]"
OFFSETS = r"""^\s*\[\s*[\[(]\s*["']?\d+["']?\s*,\s*["']?\d|["']start(?:_?[oO]ffset)?["']\s*:"""
LISTED = r"^\s*(?:[\[{(].*[\]})]|set\(\))\s*$"


@dataclass(frozen=True)
class Splitter:
    """Splits at `pattern`, but never inside one of the `whole` labels, which are folded."""

    pattern: str
    whole: frozenset[str] = frozenset()

    @classmethod
    def learn(cls, cells: pl.Series, pattern: str | None, known: Iterable[str] = ()) -> Self:
        """From the distinct cells, the platform's own pattern if it has one, and the known labels."""
        known = frozenset(map(fold, known))
        if pattern not in (None, LOOSE_COMMA):
            return cls(pattern or BAR, known)
        if pattern is None and is_joined_by_hash(cells, known):
            return cls(f"{BAR}|#", known)
        typed = cells.filter(cells.str.contains(pattern or TYPED) & ~cells.str.contains(f"(?s){LISTED}|{JOINT}"))
        if typed.is_empty() or (pattern is None and cells.str.contains(BAR).any() and not known):
            return cls(BAR, known)
        marks = pattern or f"{BAR}|{TYPED}"
        if known:
            return cls(marks, known)
        pieces = [re.split(f"({marks})", cell) for cell in cells]
        splitter = cls(marks, frozenset(phrases(pieces)))
        joined = [cell for cell in sorted(typed) if len(splitter.split_one(cell)) > 1]
        if not joined:
            return cls(BAR)
        alone = {fold(cell) for cell in cells}
        if any(all(fold(part) in alone for part in splitter.split_one(cell)) for cell in joined):
            return splitter
        if pattern or not all(re.search(r"[,;] ", cell) for cell in joined):
            warn(
                f"Cells such as {quoted(joined[:1])} were read as several labels. If not, "
                f"name them with {option('labels')}."
            )
            return splitter
        warn(
            f"Cells such as {quoted(joined[:1])} were read as one label. If they are several, "
            f"give {option('separator')}."
        )
        return cls(BAR)

    @cached_property
    def reach(self) -> int:
        """The most separators that a whole label holds."""
        return max((len(re.findall(self.pattern, label)) for label in self.whole), default=0)

    def split(self, cells: pl.Series) -> pl.Series:
        """Each cell's list of labels as typed, some of which may be blank."""
        # Only lists, and cells that may hold a label with a separator in it, are taken one by one.
        exact = cells.str.contains(JOINT, literal=True)
        odd = cells.str.contains(f"(?s){LISTED}")
        if self.reach or TIGHT_COMMA in self.pattern:  # polars cannot look ahead
            odd |= cells.str.contains(self.pattern.replace(TIGHT_COMMA, ","))
        else:
            plain = cells.str.replace_all(self.pattern, JOINT)
            cells = cells.zip_with(exact | odd, plain)
        at = (odd & ~exact).arg_true()
        if len(at):
            cells = cells.clone().scatter(at, [JOINT.join(self.split_one(cell)) for cell in cells.gather(at)])
        return cells.str.split(JOINT)

    def split_one(self, cell: str) -> list[str]:
        if JOINT in cell:
            return cell.split(JOINT)
        if fold(cell) not in self.whole and (listed := parse_list(cell)) is not None:
            return listed
        pieces, labels, start = re.split(f"({self.pattern})", cell), [], 0
        while start < len(pieces):
            ends = range(min(start + 2 * self.reach, len(pieces) - 1), start, -2)
            end = next((end for end in ends if fold("".join(pieces[start : end + 1])) in self.whole), start)
            labels.append("".join(pieces[start : end + 1]))
            start = end + 2
        return labels


def is_joined_by_hash(cells: pl.Series, known: frozenset[str]) -> bool:
    """As doccano joins them. A hash in C# or #joy is part of the label."""
    joined = cells.filter(cells.str.contains("#", literal=True))
    if joined.is_empty() or not joined.str.contains(r"^[^#]*\w(?:#\w[^#]*)+$").all():
        return False
    parts = Counter(fold(part) for cell in joined for part in cell.split("#"))
    return max(parts.values()) > 1 or not parts.keys().isdisjoint({*known, *map(fold, cells)})


def phrases(cells: list[list[str]]) -> Iterator[str]:
    """The labels that contain a comma, from cells cut into text, separator, text and so on.

    A comma is inside a label if it is in brackets, or if nothing ever ends with what precedes it and nothing starts
    with what follows it, as in 'Yes, very'. Only a comma or semicolon before a space can be inside a label.
    """
    starts, ends = ({fold(pieces[side]) for pieces in cells} for side in (0, -1))
    for pieces in cells:
        cuts = [-1]
        for at in range(1, len(pieces), 2):
            before, after = pieces[at - 1], pieces[at + 1]
            so_far = "".join(pieces[cuts[-1] + 1 : at])
            spaced = (pieces[at] + after)[1:2] == " " and not after.strip().isdigit()
            spaced |= bool(re.match(r"0\d\d\b", after))  # as in 1,000
            unfinished = fold(before) not in ends and fold(after) not in starts
            if not (so_far.count("(") > so_far.count(")") or (spaced and unfinished)):
                cuts.append(at)
        yield from (fold("".join(pieces[a + 1 : b])) for a, b in pairwise([*cuts, len(pieces)]) if b - a > 2)


def parse_list(cell: str) -> list[str] | None:
    """The labels of a list written as JSON, or as Python or numpy prints it."""
    cell = cell.strip()
    if not re.match(LISTED, cell, re.DOTALL):
        return None
    if cell == "set()":
        return []
    with suppress(ValueError, RecursionError):
        return leaves(json.loads(cell, parse_int=str, parse_float=str))
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        value = ast.literal_eval(re.sub(r"'\s+'", "', '", cell))
        return leaves(value) if isinstance(value, list | set | tuple | dict) else None
    return None


def leaves(value: Any) -> list[str]:
    """Labels from a list, from an object of booleans, or from Label Studio's objects, whose taxonomy holds paths."""
    if isinstance(value, list | set | tuple):
        return [label for part in value for label in leaves(part)]
    if not isinstance(value, dict):
        label = json.dumps(value) if isinstance(value, bool) else str(value)
        return [] if value is None else [label.encode(errors="replace").decode()]  # it may end in half an emoji
    if "taxonomy" in value:
        return ["/".join(leaves(path)) for path in value["taxonomy"] or ()]
    for key in ("choices", "rating"):
        if key in value:
            return leaves(value[key])
    if not all(isinstance(tick, bool) for tick in value.values()):
        raise ValueError("not a choice")
    return [str(option) for option, tick in value.items() if tick]
