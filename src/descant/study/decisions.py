"""Adjudicators' decisions, as they stand beside a study's results."""

import json
from pathlib import Path

import polars as pl

from descant.core.dataset import SEPARATOR
from descant.io.stored import ONLY_QUESTION
from descant.kinds import KINDS
from descant.study.settings import load_settings
from descant.study.store import database, review
from descant.study.store.work import Mark
from descant.study.tables import with_dates


def read_decisions(folder: Path) -> dict[str, pl.DataFrame]:
    """item, decision, decided_by, reason and decided_at, by question as the analysis names them."""
    with database.reading(folder) as db:
        table = with_dates(review.decision_table(db))
    questions, decisions = load_settings(folder).questions, {}
    for question in questions:
        if len(own := table.filter(question=question.name)):
            nothing = "" if KINDS[question.kind].fewest_labels == 0 else question.neutral
            cells = [SEPARATOR.join(map(as_cell, json.loads(marks))) or nothing for marks in own["marks"]]
            name = question.name if len(questions) > 1 else ONLY_QUESTION
            decisions[name] = own.select("item", pl.Series("decision", cells), "decided_by", "reason", "decided_at")
    return decisions


def as_cell(mark: Mark) -> str:
    """A label as 'joy', a rating as 'joy:3', and a highlight as '0-6:joy'."""
    place = f"{mark['start']}-{mark['end']}" if "start" in mark else None
    return ":".join(str(part) for part in (place, mark.get("label"), mark.get("value")) if part is not None)
