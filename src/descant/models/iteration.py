"""The one iteration loop."""

from collections.abc import Callable
from typing import TypeVar

from descant.core.progress import track
from descant.models.contract import Convergence

State = TypeVar("State")


def iterate(
    step: Callable[[State], tuple[State, float]],
    state: State,
    *,
    tolerance: float,
    cap: int,
    exactly: int | None = None,
) -> tuple[State, Convergence]:
    """Repeat `step`, which returns the next state and how far it moved, until it moves less than `tolerance`."""
    count, change = 0, float("inf")
    for _ in track(range(exactly or cap), "Fitting"):
        state, change = step(state)
        count += 1
        if change < tolerance and not exactly:
            break
    return state, Convergence(count, bool(change < tolerance))
