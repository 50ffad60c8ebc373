"""One small reader for each platform's export."""

from typing import Protocol

from descant.reading.options import Request
from descant.reading.platforms import appen, goemotions, google_forms, label_studio, mturk, prodigy, qualtrics, toloka
from descant.reading.rows import Rows
from descant.reading.sheet import Sheet


class Platform(Protocol):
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
    "goemotions": goemotions,
    "google-forms": google_forms,
}
