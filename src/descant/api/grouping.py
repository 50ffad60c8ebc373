"""Finds the columns that sort annotators or items into groups."""

import polars as pl

from descant.api.pipeline import Arguments, study_folder
from descant.core.errors import InputError, option
from descant.io.files import Loader
from descant.io.files.sheet import Sheet
from descant.io.side_tables import item_column


def annotator_groups(arguments: Arguments, loader: Loader) -> Sheet | None:
    """The table of annotators that was given, or else a study's questionnaire if `by` is one of its questions."""
    if "annotators" in arguments:
        return loader.load(arguments["annotators"], "annotators")
    if "by" in arguments and (folder := study_folder(arguments.get("answers"))):
        from descant.study.tables import read_questionnaire

        if (sheet := loader.load(read_questionnaire(folder), "questionnaire")).has(arguments["by"]):
            return sheet
    return None


class ItemColumns:
    """Any column of the items table, including those that reading leaves aside."""

    def __init__(self, arguments: Arguments, known: pl.DataFrame, ids: pl.Series) -> None:
        """`known` is the items as read. Columns come with a cell for each of `ids`."""
        folder, loader = study_folder(arguments.get("answers")), Loader(arguments.get("encoding"))
        source = arguments.get("items", folder and folder / "items.csv")
        self.sheets = [loader.load(each, "items") for each in (source, known) if each is not None]
        self.ids = ids

    def groups(self, by: str) -> pl.Series:
        if (sheet := self._holding(by)) is None:
            raise InputError(
                f"{option('by', by)} is no column of {option('items')}. To compare groups of people, give a report "
                f"a table of them with {option('annotators')}, or name a question of the study's questionnaire."
            )
        return self._aligned(sheet, sheet.get(by).str.strip_chars().replace("", None)).alias(by)

    def chances(self) -> pl.Series | None:
        """Each item's chance of having been drawn for people to answer, if the table says."""
        if (sheet := self._holding("chance")) is None:
            return None
        chances = sheet.numbers(column := sheet.require("chance"))
        sheet.refuse((chances <= 0) | (chances > 1), column, "is no chance. It must be above 0 and at most 1.")
        return self._aligned(sheet, chances)

    def _holding(self, name: str) -> Sheet | None:
        return next((sheet for sheet in self.sheets if sheet.has(name)), None)

    def _aligned(self, sheet: Sheet, cells: pl.Series) -> pl.Series:
        return self.ids.replace_strict(sheet.text(item_column(sheet)), cells, default=None)
