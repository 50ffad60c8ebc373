"""A page to show, before it is turned into HTML."""

from typing import Any, NamedTuple


class View(NamedTuple):
    template: str
    context: dict[str, Any]
    status: int = 200


def notice(name: str, status: int = 200, **numbers: float) -> View:
    """A page with only the wording's text `name`, in which `numbers` are filled in."""
    return View("notice", {"name": name, "numbers": numbers}, status)
