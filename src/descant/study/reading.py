"""Reads a study folder, also while its server runs."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import polars as pl

from descant.core.dataset import Checks
from descant.io.encode.controls import encode_checks, one_row_each
from descant.io.files.splitting import BAR, Splitter
from descant.io.options import Source
from descant.io.participants import Export, read_export
from descant.io.stored import ONLY_QUESTION, Declared, Stored
from descant.kinds import KINDS
from descant.study.consistency import check_items, check_questions
from descant.study.folder import FILES, Materials, read_materials
from descant.study.panel import apply_export
from descant.study.settings import QuestionSettings
from descant.study.store import database, people, work


def collected(db: database.Database, materials: Materials, export: Export | None = None) -> Stored:
    """An export leaves people out of this reading only."""
    who = people.roster(db)
    if export:
        judged, _ = apply_export(people.submissions(db), export, people.erased(db, export.listings))
        left_out = {sitting.number: sitting.left_out for sitting in judged}
        who = who.with_columns(
            left_out=pl.col("sitting").replace_strict(left_out, default=pl.col("left_out"), return_dtype=pl.String)
        )
    questions, even_round = materials.settings.questions, materials.settings.budget.allocation != "fixed"
    tables, reasons = [], [work.passed_over(db).join(who, "sitting").select(pl.coalesce("left_out", "outcome"))]
    for one in questions:
        responses = work.responses(db, one.name, even_round=even_round).join(who, "sitting", maintain_order="left")
        reasons.append(responses.select("left_out").drop_nulls())
        rows = answer_rows(responses.filter(pl.col("left_out").is_null()), one)
        tables.append(rows.with_columns(question=pl.lit(one.name)))
    answers = pl.concat(tables, how="diagonal_relaxed")
    set_aside = dict(pl.concat(reasons).group_by("left_out").len().sort("left_out").rows())
    declared = {
        one.name: Declared(KINDS[one.kind], one.as_scheme(), one.scale, bool(one.labels_from)) for one in questions
    }
    if len(questions) == 1:
        answers, declared = answers.drop("question"), {ONLY_QUESTION: declared[questions[0].name]}
    return Stored(str(materials.folder), answers, materials.items, materials.controls, declared, set_aside)


def answer_rows(responses: pl.DataFrame, question: QuestionSettings) -> pl.DataFrame:
    """Most answers recur, so each distinct one is decoded once."""
    own = responses.rename({"marks": "json"})
    distinct = own.select(pl.col("json").unique()).with_columns(marks=pl.col("json").str.json_decode(work.MARKS))
    rows = KINDS[question.kind].answer_rows(distinct, question.scale)
    columns = ("item", "annotator", *rows.drop("json").columns, "seconds", "order", "^even_round$")
    return own.join(rows, "json", maintain_order="left_right").select(columns)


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


def read_study(folder: Path, participants: Source | None = None) -> Stored:
    materials = read_materials(folder)
    export = None if participants is None else read_export(participants)
    with database.reading(folder) as db:
        check_questions(db, materials)
        if database.fact(db, "catalogue") != materials.fingerprint:
            check_items(db, materials, materials.catalogue)
        study = collected(db, materials, export)
    # The database's bytes change while its answers do not, so its hash is that of the answers.
    digest = sha256(study.answers.write_csv().encode()).hexdigest()
    return replace(study, files=study_files(folder) | {str(folder / database.NAME): digest})
