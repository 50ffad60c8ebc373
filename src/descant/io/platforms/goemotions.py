"""GoEmotions' raw tables: a column for each label, and one for raters who could not tell."""

from dataclasses import replace

import polars as pl

from descant.io.files.cells import ticked
from descant.io.files.sheet import Sheet
from descant.io.layouts.long import column_per_label
from descant.io.layouts.rows import Rows, reasons
from descant.io.layouts.table import Table
from descant.io.options import Request

UNCLEAR = "example_very_unclear"


def recognise(sheet: Sheet) -> bool:
    return sheet.has(UNCLEAR)


def read(sheet: Sheet, request: Request) -> Rows:
    unclear = sheet.find(UNCLEAR)
    others = tuple(column for column in sheet.columns if column != unclear)
    rows = column_per_label(Table(replace(sheet, columns=others), request))
    return rows.set_aside(pl.lit(reasons(sheet, {"abstained": ticked(sheet.get(UNCLEAR))})))
