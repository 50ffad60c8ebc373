"""Checks on the keywords that a public function was given."""

import math
from numbers import Integral, Real

from descant.core.errors import InputError, option


def refuse_given(reason: str, **keywords: object) -> None:
    """Refuses any of these that is not None. The message is its name, and then the reason."""
    for keyword, value in keywords.items():
        if value is not None:
            raise InputError(f"{option(keyword)} {reason}")


def check_positive(**numbers: float | None) -> None:
    for keyword, number in numbers.items():
        if number is not None and not 0 < number < math.inf:
            raise InputError(f"{option(keyword)} is {number}. It must be above 0.")


def check_whole(least: int, **counts: object) -> None:
    """Whatever is no number, such as None or a file in place of a count, passes."""
    for keyword, count in counts.items():
        if isinstance(count, Real) and (not isinstance(count, Integral) or count < least):
            raise InputError(f"{option(keyword)} is {count}. It must be a whole number, {least} or more.")
