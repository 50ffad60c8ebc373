"""One small reader for each platform's export."""

from functools import cache
from importlib.metadata import entry_points
from typing import Protocol

from descant.io.files.sheet import Sheet
from descant.io.layouts.rows import Rows
from descant.io.options import Request
from descant.io.platforms import (
    appen,
    argilla,
    doccano,
    goemotions,
    google_forms,
    gorilla,
    jspsych,
    label_studio,
    lewidi,
    mturk,
    potato,
    prodigy,
    qualtrics,
    sagemaker,
    toloka,
    zooniverse,
)


class Platform(Protocol):
    """A module or an object. Another package adds one under the entry point group `descant.readers`."""

    def recognise(self, sheet: Sheet) -> bool: ...

    def read(self, sheet: Sheet, request: Request) -> Rows: ...


# Tried in this order.
PLATFORMS: dict[str, Platform] = {
    "mturk": mturk,
    "label-studio": label_studio,
    "qualtrics": qualtrics,
    "appen": appen,
    "toloka": toloka,
    "prodigy": prodigy,
    "potato": potato,
    "argilla": argilla,
    "zooniverse": zooniverse,
    "gorilla": gorilla,
    "jspsych": jspsych,
    "sagemaker": sagemaker,
    "lewidi": lewidi,
    "doccano": doccano,
    "goemotions": goemotions,
    "google-forms": google_forms,
}


@cache
def platforms() -> dict[str, Platform]:
    """Other packages' readers come first, since they know their own files best."""
    return {point.name: point.load() for point in entry_points(group="descant.readers")} | PLATFORMS
