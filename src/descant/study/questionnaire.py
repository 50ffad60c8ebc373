"""What people said about themselves, as a table."""

import json
from pathlib import Path

import polars as pl

from descant.core.dataset import SEPARATOR
from descant.study.settings import load_settings
from descant.study.store import database, questionnaire
from descant.study.store.work import Mark


def read_questionnaire(folder: Path) -> pl.DataFrame:
    """annotator, then a column for each question. A cell is empty for someone who preferred not to say."""
    asked = load_settings(folder).questionnaire
    people: dict[str, dict[str, str]] = {}
    with database.reading(folder) as db:
        for annotator, question, marks in questionnaire.said(db):
            people.setdefault(annotator, {"annotator": annotator})[question] = as_cell(json.loads(marks))
    return pl.DataFrame(list(people.values()), dict.fromkeys(["annotator", *(each.name for each in asked)], pl.String))


def as_cell(marks: list[Mark]) -> str:
    """Labels as 'a|b', and ratings as 'a:1|b:3'. A lone rating is its number."""
    if len(marks) == 1 and "value" in marks[0]:
        return str(marks[0]["value"])
    return SEPARATOR.join(sorted(":".join(map(str, mark.values())) for mark in marks))
