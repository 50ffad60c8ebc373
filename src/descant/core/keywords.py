"""Checks on the keywords that a public function was given."""

import math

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
