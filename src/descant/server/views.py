"""A page to show, before it is turned into HTML; and the numbers by which pages are asked for."""

from typing import Any, NamedTuple


class View(NamedTuple):
    template: str
    context: dict[str, Any]
    status: int = 200


def notice(name: str, status: int = 200, **numbers: float) -> View:
    """A page with only the wording's text `name`, in which `numbers` are filled in."""
    return View("notice", {"name": name, "numbers": numbers}, status)


def number_in(text: str, prefix: str = "") -> int:
    """The whole number after the prefix in what a browser sent, or 0."""
    number = text.removeprefix(prefix)
    return int(number) if number.isdecimal() and len(number) < 9 else 0
