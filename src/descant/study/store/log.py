"""What the owner has done to a study."""

import time
from datetime import UTC, datetime

from descant.study.store.database import Database

PERSON = "{person}"


def add(db: Database, action: str, annotator: int | None = None) -> None:
    """An action never holds an id. PERSON in it stands for `annotator`, until they are erased."""
    db.execute("INSERT INTO log (at, action, annotator) VALUES (?, ?, ?)", (time.time(), action, annotator))


def entries(db: Database, most: int = -1) -> list[tuple[datetime, str]]:
    """The latest first."""
    rows = db.execute(
        "SELECT at, action, id FROM log LEFT JOIN annotators USING (annotator) ORDER BY entry DESC LIMIT ?", [most]
    )
    return [
        (datetime.fromtimestamp(at, UTC), text.replace(PERSON, name or "an erased person")) for at, text, name in rows
    ]
