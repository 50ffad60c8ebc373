"""Signs that a script or an agent may have done a person's work. They prove nothing, and drop nobody."""

from collections.abc import Mapping

import polars as pl

from descant.study.standing import Sitting
from descant.study.store.database import Database, frame
from descant.study.store.review import TAKING_PART

# Each under its name in the page's script, which cannot itself report the last.
SIGNS = {
    "scripted": "Clicks that a script made",
    "automated": "The browser says that it is remote-controlled",
    "pasted": "Pasted free text",
    "left": "Left the tab and came back",
    "unscripted": "Sent without the page's script",
}


def record(db: Database, sitting: Sitting, page: int, counts: Mapping[str, int]) -> None:
    rows = [(sitting.annotator, page, sign, count) for sign, count in counts.items() if count]
    db.executemany("REPLACE INTO signs VALUES (?, ?, ?, ?)", rows)


def table(db: Database) -> pl.DataFrame:
    """For each person with a sign: the pages that they sent, and on how many each sign was seen."""
    sent = "SELECT count(DISTINCT page) FROM assignments WHERE annotator = signs.annotator AND outcome NOT NULL"
    seen = ", ".join(f"sum(sign = '{sign}') AS \"{sign}\"" for sign in SIGNS)
    query = (
        f"SELECT id AS annotator, ({sent}) AS pages, {seen} FROM signs JOIN annotators USING (annotator)"
        f" WHERE {TAKING_PART} GROUP BY signs.annotator"
    )
    return frame(db, query, {"annotator": pl.String} | dict.fromkeys(("pages", *SIGNS), pl.Int64))
