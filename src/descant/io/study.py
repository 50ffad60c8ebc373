"""Reads a study folder, also while its server runs."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import polars as pl

from descant.core.dataset import SEPARATOR, Checks
from descant.core.scale import Scale
from descant.core.scheme import Scheme
from descant.io.encode.controls import encode_checks, one_row_each
from descant.io.files.splitting import BAR, Splitter
from descant.io.options import Source
from descant.io.participants import read_export
from descant.study import database, records
from descant.study.folder import FILES, Materials, read_materials
from descant.study.panel import apply_export

RESPONSES = {
    "item": pl.String,
    "annotator": pl.String,
    "labels": pl.String,
    "ratings": pl.String,
    "seconds": pl.Float64,
    "turn": pl.Int32,
    "even_round": pl.Boolean,
    "outcome": pl.String,
}


@dataclass(frozen=True, eq=False)
class Study:
    # item, annotator, labels (or label and value), seconds, order and, under adaptive allocation, even_round.
    answers: pl.DataFrame
    items: pl.DataFrame
    controls: pl.DataFrame | None
    scheme: Scheme
    kind: str
    set_aside: dict[str, int]
    files: dict[str, str]
    scale: Scale | None = None


def collected(db: sqlite3.Connection, materials: Materials, left_out: Mapping[str, str] | None = None) -> Study:
    responses = database.frame(
        db,
        "SELECT item, id AS annotator, labels, ratings, seconds, turn, even_round,"
        " coalesce(left_out, outcome) AS outcome FROM questions JOIN people USING (person)"
        " WHERE questions.outcome IS NOT NULL",
        RESPONSES,
    )
    if left_out:
        responses = responses.with_columns(
            outcome=pl.col("annotator").replace_strict(left_out, default=pl.col("outcome"))
        )
    answered = pl.col("outcome") == "answered"
    set_aside = dict(responses.filter(~answered).group_by("outcome").len().sort("outcome").rows())
    answers = responses.filter(answered).drop("outcome").rename({"turn": "order"})
    settings = materials.settings
    if settings.question.kind == "ratings":
        # A control with options of its own is a choice, which stands as the top rating.
        answers = answers.with_columns(pl.col("ratings").fill_null(str(settings.question.highest)))
        answers = answers.with_columns(pl.col("labels", "ratings").str.split(SEPARATOR)).explode("labels", "ratings")
        answers = answers.rename({"labels": "label", "ratings": "value"}).cast({"value": pl.Int32})
    answers = answers.drop("ratings", *["even_round"] * (settings.budget.allocation == "fixed"), strict=False)
    scheme, kind = settings.question.as_scheme(), settings.question.kind
    return Study(answers, materials.items, materials.controls, scheme, kind, set_aside, {}, settings.question.scale)


def study_checks(materials: Materials, answers: pl.DataFrame) -> tuple[Checks, pl.Series]:
    """The controls, read as the analysis reads them, with their answers; and the annotators behind the codes."""
    assert materials.controls is not None
    controls, question = one_row_each(materials.controls), materials.settings.question
    annotators = answers["annotator"].unique().sort()
    asked = answers.join(controls.select("item").with_row_index("control"), "item")
    asked = asked.join(annotators.to_frame().with_row_index("who"), "annotator")
    return encode_checks(controls, asked, question.as_scheme(), Splitter(BAR), question.lowest), annotators


def study_files(folder: Path) -> dict[str, str]:
    return {str(path): sha256(path.read_bytes()).hexdigest() for name in FILES if (path := folder / name).exists()}


def read_study(folder: Path, participants: Source | None = None) -> Study:
    materials = read_materials(folder)
    with database.opened(folder) as db:
        materials.check_question(db)
        if database.fact(db, "catalogue") != materials.fingerprint:
            materials.check_items(db, materials.catalogue)
        people = [] if participants is None else apply_export(records.participants(db), read_export(participants))[0]
        study = collected(db, materials, {person.id: person.left_out for person in people if person.left_out})
    # The database's bytes change while its answers do not, so its hash is that of the answers.
    study.files.update(study_files(folder))
    study.files[str(folder / database.NAME)] = sha256(study.answers.write_csv().encode()).hexdigest()
    return study
