"""Writes fits to the file that `predict` reads."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from descant import __version__
from descant.api.pipeline import Screened
from descant.core.errors import InputError, option
from descant.core.paths import user_path
from descant.io.writing import write_files
from descant.models.contract import Fitted


def save_fits(questions: Mapping[str, tuple[Screened, Fitted]], file: str | PathLike[str]) -> Path:
    """A question whose fit can say nothing of new items is left out."""
    from descant.models.saved import FORMAT, VERSION, SavedFit, to_json  # scipy is slow to import

    saved, path = {}, user_path(file)
    for name, (screened, fit) in questions.items():
        book, predictor = screened.codebook, fit.predictor
        if predictor and (predictor.machines or predictor.texts or predictor.context.speakers is not None):
            machines = list(screened.machines.names) if screened.machines else []
            speakers = [] if predictor.context.speakers is None else book.speakers.to_list()
            saved[name] = to_json(SavedFit(book.task, list(book.labels), machines, speakers, predictor))
    if not saved:
        raise InputError(
            "This fit has nothing by which to predict new items. Use the model crowd, with "
            f"{option('machines')}, {option('text', True)} or items that have speakers."
        )
    remedy = "Save the fit under another name"
    if path.parent.is_file():
        raise InputError(f"{path.parent} is a file, and no folder. {remedy}.")
    content = {"format": FORMAT, "version": VERSION, "descant": __version__, "several": len(questions) > 1}
    inputs = {source for screened, _ in questions.values() for source in screened.inputs}
    write_files(path.parent, {path.name: content | {"questions": saved}}, inputs, writer="save", remedy=remedy)
    return path
