"""The form of a submission: its length, and the places of its controls.

Controls follow the three rules of Haralabopoulos et al. (2020): they come at random places, each is followed by a real
item, and they rotate over the labels. Give each person their own seed, such as f"{study_seed}/{place}".
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from random import Random
from typing import Any

from descant.core.errors import InputError

# The ids of the controls, in the groups that take turns.
Groups = Sequence[Sequence[str]]


@dataclass(frozen=True)
class SubmissionPlan:
    """The form that every submission has, in sequence.csv and on the server alike."""

    length: int
    ratio: float
    groups: Groups = ()

    def __post_init__(self) -> None:
        if not 0 <= self.ratio <= 0.5:
            raise InputError(
                f"The control ratio is {self.ratio:g}, but a real item must follow each control. "
                "Choose a ratio from 0 to 1/2."
            )

    @property
    def controls(self) -> int:
        """Any ratio above 0 gives at least one, if there is room."""
        return min(max(round(self.length * self.ratio), 1), self.length // 2) if self.ratio else 0

    @property
    def real(self) -> int:
        return self.length - self.controls

    def slots(self, seed: int | str) -> list[str | None]:
        """For each of a person's turns: a control's id, or None where their next real item goes."""
        random = Random(seed)
        preceded = set(random.sample(range(self.real), self.controls))
        controls = rotation(self.groups, random)
        slots: list[str | None] = []
        for real in range(self.real):
            slots += [next(controls), None] if real in preceded else [None]
        return slots


def longest_plan(wanted: int, ratio: float, items: int, groups: Groups = ()) -> SubmissionPlan:
    """The longest submission, up to the wanted length, in which nobody gets an item twice."""
    plans = (SubmissionPlan(length, ratio, groups) for length in range(min(wanted, 2 * items), 0, -1))
    return next(plan for plan in plans if plan.real <= items)


def control_groups(rows: Sequence[Mapping[str, Any]]) -> Groups:
    """The controls in the rows of controls.csv, grouped by their first keys.

    An attention check stands alone, so that everyone meets it in their first round of labels.
    """
    first_rows = {row["item"]: row for row in reversed(rows)}
    groups: dict[str, list[str]] = {}
    for control, row in sorted(first_rows.items()):
        groups.setdefault(f"|{control}" if row.get("kind") == "attention" else row["labels"] or "", []).append(control)
    return list(groups.values())


def rotation(groups: Groups, random: Random) -> Iterator[str]:
    """Controls without end: one of each group in turn, and none again until all have come."""
    turns = random.sample(groups, len(groups))
    while turns:
        for round_ in zip_longest(*(random.sample(controls, len(controls)) for controls in turns)):
            yield from (control for control in round_ if control is not None)
