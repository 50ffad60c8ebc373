"""Finds what `by` names: something that sorts the annotators into groups."""

from descant.api.pipeline import Arguments, paths_of
from descant.core.errors import InputError, option
from descant.io.files import Loader
from descant.io.files.sheet import Sheet


def annotator_groups(arguments: Arguments, loader: Loader) -> Sheet | None:
    """The table of annotators that was given, or else the answers to a study's questionnaire."""
    if "annotators" in arguments:
        return loader.load(arguments["annotators"], "annotators")
    if (by := arguments.get("by")) is None:
        return None
    for folder in paths_of(arguments.get("answers")):
        if (folder / "study.toml").exists():
            from descant.study.questionnaire import read_questionnaire

            if (sheet := loader.load(read_questionnaire(folder), "questionnaire")).has(by):
                return sheet
    raise InputError(
        f"{option('by', by)} is no question of a study's questionnaire. "
        f"Give {option('annotators')}, a table of people that has this column."
    )
