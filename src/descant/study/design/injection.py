"""Places controls among a person's questions, by the three rules of Haralabopoulos et al. (2020).

Controls come at random places, each is followed by a real item, and they rotate over the labels. Every function is
pure: give each person their own seed, such as f"{study_seed}/{place}".
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from random import Random
from typing import Any

from descant.core.errors import InputError


def control_count(questions: int, ratio: float) -> int:
    """How many of a person's questions are controls. Any ratio above 0 gives at least one, if there is room."""
    if not 0 <= ratio <= 0.5:
        raise InputError(
            f"The control ratio is {ratio:g}, but a real item must follow each control. Choose a ratio from 0 to 1/2."
        )
    return min(max(round(questions * ratio), 1), questions // 2) if ratio else 0


def submission_length(wanted: int, ratio: float, items: int) -> int:
    """The longest submission, up to the wanted length, in which nobody gets an item twice."""
    lengths = reversed(range(1, min(wanted, 2 * items) + 1))
    return next(length for length in lengths if length - control_count(length, ratio) <= items)


def control_groups(rows: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """What each control in the rows of controls.csv rotates under: its first key.

    An attention check stands alone, so that everyone meets it in their first round of labels.
    """
    groups: dict[str, str] = {}
    for row in rows:
        groups.setdefault(row["item"], f"|{row['item']}" if row.get("kind") == "attention" else row["labels"] or "")
    return groups


def rotation(groups: Mapping[str, str], random: Random) -> Iterator[str]:
    """Controls without end: one of each group in turn, and none again until all have come."""
    members: dict[str, list[str]] = {}
    for control, group in sorted(groups.items()):
        members.setdefault(group, []).append(control)
    turns = random.sample(list(members.values()), len(members))
    while turns:
        for round_ in zip_longest(*(random.sample(controls, len(controls)) for controls in turns)):
            yield from (control for control in round_ if control is not None)


def plan(questions: int, ratio: float, groups: Mapping[str, str], seed: int | str) -> list[str | None]:
    """One entry for each of a person's questions: a control's id, or None where their next real item goes.

    `groups` comes from `control_groups`. Real items fill their slots in order, so a story stays in order.
    """
    random = Random(seed)
    count = control_count(questions, ratio) if groups else 0
    preceded = set(random.sample(range(questions - count), count))
    controls = rotation(groups, random)
    slots: list[str | None] = []
    for real in range(questions - count):
        slots += [next(controls), None] if real in preceded else [None]
    return slots
