"""Each person's passes and misses on the controls, in the order in which they met them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, Ints
from descant.core.dataset import Checks


@dataclass(frozen=True, eq=False)
class Histories:
    """The answers to controls, by person and then in order. People are those who met a control."""

    annotator: Ints  # (people,)
    starts: Ints  # (people,) each one's first answer
    person: Ints
    control: Ints
    passed: Bools
    # Misreading a control again is not new evidence: n meetings count as the square root of n.
    weight: Floats
    order: Ints | None

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts, append=len(self.person))

    @cached_property
    def outcome(self) -> Ints:
        """Each answer's place in a flattened (controls, [miss, pass]) table."""
        return 2 * self.control.astype(np.intp) + self.passed

    def total(self, values: Floats | Bools) -> Floats:
        """(people,)"""
        return np.add.reduceat(values, self.starts, dtype=float)

    def so_far(self, values: Floats) -> Floats:
        """(answers,) the sum over a person's answers up to and including each."""
        sums = np.cumsum(values)
        return sums - np.repeat(sums[self.starts] - values[self.starts], self.sizes)

    def from_here(self, values: Floats) -> Floats:
        """(answers,) the sum over a person's answers from each on."""
        sums = np.cumsum(values)
        return np.repeat(sums[self.starts + self.sizes - 1], self.sizes) - sums + values


def histories(checks: Checks, passed: Bools) -> Histories:
    table = pl.DataFrame({"annotator": checks.annotator, "control": checks.control, "passed": passed})
    table = table.with_columns(
        order=0 if checks.order is None else pl.Series(checks.order), meetings=pl.len().over("annotator", "control")
    )
    # On one page, passes come before misses.
    table = table.sort("annotator", "order", ~pl.col("passed"), "control")
    annotator = table["annotator"].to_numpy().astype(np.int64)
    is_first = np.diff(annotator, prepend=-1) > 0
    return Histories(
        annotator[is_first],
        np.flatnonzero(is_first),
        np.cumsum(is_first) - 1,
        table["control"].to_numpy(),
        table["passed"].to_numpy(),
        table["meetings"].to_numpy() ** -0.5,
        None if checks.order is None else table["order"].to_numpy(),
    )
