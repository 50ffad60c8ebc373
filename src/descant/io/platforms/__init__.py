"""One small reader for each platform's export."""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Protocol

from descant.io.files.sheet import Sheet
from descant.io.layouts.rows import Rows
from descant.io.options import Request


class Platform(Protocol):
    """A module or an object. Another package adds one under the entry point group `descant.readers`."""

    def recognise(self, sheet: Sheet) -> bool: ...

    def read(self, sheet: Sheet, request: Request) -> Rows: ...


# Each is a module of this package. They are tried in this order.
PLATFORMS = (
    "mturk",
    "label-studio",
    "qualtrics",
    "appen",
    "toloka",
    "prodigy",
    "potato",
    "argilla",
    "zooniverse",
    "gorilla",
    "jspsych",
    "sagemaker",
    "lewidi",
    "doccano",
    "goemotions",
    "google-forms",
)


@cache
def platforms() -> dict[str, Platform]:
    """Other packages' readers come first, since they know their own files best."""
    own = {name: import_module(f"{__name__}.{name.replace('-', '_')}") for name in PLATFORMS}
    return {point.name: point.load() for point in entry_points(group="descant.readers")} | own
