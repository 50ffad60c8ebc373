"""Counts failed attention checks, the only controls that can affect pay."""

import sqlite3
from collections import Counter

from descant.answers import SEPARATOR
from descant.scheme import fold
from descant.study.materials import Materials


def failed_checks(db: sqlite3.Connection, materials: Materials) -> Counter[str]:
    """By participant. Skipping is a right and running out of time an accident, so neither is a failure."""
    meanings = materials.settings.question.as_scheme().meanings

    def options(cell: str) -> frozenset[str]:
        return frozenset(meanings.get(fold(option), fold(option)) for option in cell.split(SEPARATOR)) - {""}

    controls = [] if materials.controls is None else materials.controls.to_dicts()
    checks = {row["item"] for row in controls if fold(row.get("kind") or "") == "attention"}
    keys = {item: [options(row["labels"]) for row in controls if row["item"] == item] for item in checks}
    failures: Counter[str] = Counter()
    for participant, item, labels, ratings in db.execute(
        "SELECT id, item, labels, ratings FROM questions JOIN people USING (person)"
        " WHERE control AND outcome IN ('answered', 'can''t tell')"
    ):
        if item in keys:
            if ratings:
                values = list(map(int, ratings.split(SEPARATOR)))
                rated = zip(labels.split(SEPARATOR), values, strict=True)
                labels = SEPARATOR.join(label for label, value in rated if value == max(values))
            failures[participant] += labels is None or not any(
                key <= (given := options(labels)) and len(given - key) <= 1 for key in keys[item]
            )
    return failures
