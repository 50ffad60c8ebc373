"""The owner's download: everything that a study has collected, as one archive."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl

from descant.core.errors import InputError
from descant.io.writing import FileContent, write_files
from descant.study.folder import Materials
from descant.study.reading import collected
from descant.study.store import database, log, review, signs
from descant.study.tables import people_table, questions_table, read_questionnaire, with_dates


def archive(materials: Materials, results: Callable[[Path], dict[str, pl.DataFrame]]) -> bytes:
    with database.reading(materials.folder) as db:
        files: dict[str, FileContent] = {
            "people.csv": people_table(db),
            "questions.csv": questions_table(db, materials.settings),
            "answers.csv": collected(db, materials).answers,
            "log.csv": pl.DataFrame(
                log.entries(db), {"at": pl.Datetime("ms", "UTC"), "action": pl.String}, orient="row"
            ),
            "items.csv": materials.items,
            "controls.csv": materials.controls,
        }
        extras = {
            "revisions.csv": review.revision_table(db),
            "flags.csv": review.flag_table(db),
            "decision_history.csv": review.decision_table(db, history=True),
            "signs.csv": signs.table(db),
        }
        files |= {name: with_dates(table) for name, table in extras.items() if len(table)}
    try:
        if materials.settings.questionnaire:
            files["questionnaire.csv"] = read_questionnaire(materials.folder)
        files.update(results(materials.folder))
    except InputError as error:  # the answers are there to be had even when they cannot be fitted
        files["MISSING.txt"] = f"This download lacks labels.csv and the other results. {error}\n"
    with TemporaryDirectory() as scratch, ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as zipped:
        for path in sorted(write_files(scratch, files).rglob("[!.]*")):
            zipped.write(path, path.relative_to(scratch))
    return content.getvalue()
