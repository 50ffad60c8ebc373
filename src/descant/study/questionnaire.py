"""What people said about themselves, as a table."""

import json
from pathlib import Path

import polars as pl

from descant.study.folder import read_materials
from descant.study.store import database, questionnaire


def read_questionnaire(folder: Path) -> pl.DataFrame:
    """annotator, then a column for each question. A cell is empty for someone who preferred not to say."""
    asked = read_materials(folder).settings.questionnaire
    people: dict[str, dict[str, str]] = {}
    with database.reading(folder) as db:
        for annotator, question, marks in questionnaire.said(db):
            parts = (str(mark.get("value", mark.get("text", mark.get("label")))) for mark in json.loads(marks))
            people.setdefault(annotator, {"annotator": annotator})[question] = "|".join(sorted(parts))
    return pl.DataFrame(list(people.values()), dict.fromkeys(["annotator", *(each.name for each in asked)], pl.String))
