"""Input that could be read in several ways, and the commands that choose among them."""

import shlex
from collections.abc import Mapping
from typing import Any

from descant.core.errors import InputError, option, typed_words

# Reading options by keyword. Under "answers" stand the sources that take the place of the one under "instead".
Changes = Mapping[str, Any]


class Ambiguous(InputError):
    """`readings` has each possible meaning, and the options that choose it. The reader offers those that work."""

    def __init__(self, cause: str, readings: Mapping[str, Changes] | None = None, advice: str = "") -> None:
        self.cause, self.readings, self.advice = cause, readings or {}, advice
        offers = [f"  {meaning}\n    {suggestion(changes)}" for meaning, changes in self.readings.items()]
        super().__init__("\n".join(filter(None, [cause, *offers, advice])))


def suggestion(changes: Changes) -> str:
    """The user's own command with these options, or in Python the keywords to add."""
    options = {keyword: value for keyword, value in changes.items() if keyword not in ("answers", "instead")}
    if (typed := typed_words.get()) is None:
        named = [f"{list(changes['answers'])!r} for {changes['instead']!r}"] if "answers" in changes else []
        return ", ".join([*named, *(option(keyword, value) for keyword, value in options.items())])
    words, rest, replaced = ["descant"], iter(typed), {f"--{keyword}" for keyword in options if keyword != "where"}
    for word in rest:
        if word in replaced:
            next(rest, None)
        elif word.partition("=")[0] not in replaced:
            words += changes["answers"] if word == changes.get("instead") else [word]
    return " ".join([shlex.join(words), *(option(keyword, value) for keyword, value in options.items())])
