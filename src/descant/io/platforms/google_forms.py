"""Google Forms, downloaded from the form or from its linked sheet: a row for each response, under question titles."""

import re
from dataclasses import replace

from descant.io.files.cells import EMAIL, blank
from descant.io.files.sheet import Sheet
from descant.io.files.splitting import LOOSE_COMMA
from descant.io.files.titles import ANNOTATOR, ITEM
from descant.io.layouts.columns import annotator_column
from descant.io.layouts.fields import Field
from descant.io.layouts.rows import Rows, row_names
from descant.io.options import Request
from descant.io.platforms.common import chosen, made_up_record
from descant.io.platforms.questions import read_fields
from descant.io.platforms.survey import survey_fields

# The first title is translated, so its cells tell.
TIMESTAMP = r"^\d{1,4}[/.-] ?\d{1,2}[/.-] ?\d{1,4}\.?[ T,]+\S*\s?\d{1,2}[:.]\d\d"
FROM_THE_FORM = r"^\d{4}/\d\d/\d\d .* [A-Z]{3,4}(?:[+-][\d:]+)?$"
PERSON = ("Username", "Email Address", "Prolific ID", *ANNOTATOR)
# A quiz's marks, and who answered.
NOT_ANSWERS = re.compile(
    r"(?i)^((total )?score|(your )?(full )?(user)?name|e-?mail( address)?)$| \[(score|feedback)\]$"
)


def recognise(sheet: Sheet) -> bool:
    if len(sheet.columns) < 2 or any(map(sheet.has, (*ITEM[:-2], "label", "labels"))):  # a long table with times
        return False
    first = sheet.columns[0]
    times = sheet.text(first).head(50).drop_nulls()
    return first.plain == "timestamp" or (sheet.has_header and len(times) > 0 and times.str.contains(TIMESTAMP).all())


def read(sheet: Sheet, request: Request) -> Rows:
    times, *questions = sheet.columns
    person = annotator_column(sheet, request, *["Prolific ID"] * request.panel, *PERSON)
    if not person and not request.annotator and sheet.text(questions[0]).str.contains(f"^{EMAIL}$").all():
        person = questions[0] if sheet[questions[0]].count() else None  # this title is translated too
    if person and not request.annotator and blank(sheet[person]).any():  # it was optional
        person = None
    aliases = {c: [row_of(c.title)] for c in questions if c != person and not NOT_ANSWERS.search(c.title)}
    fields = [Field.plain(sheet, column, text=column.title) for column in chosen(sheet, request, aliases)]
    if len({row_of(field.name) for field in fields}) == len(fields):
        fields = [replace(field, name=row_of(field.name)) for field in fields]
    record = made_up_record(sheet.text(times), sheet.text(person or times), *(field.cells for field in fields))
    unnamed = person is None and not request.annotator
    about = {"annotator": sheet[person] if person else row_names(sheet) if unnamed else None}
    semicolons = sheet.text(times).str.contains(FROM_THE_FORM).any()
    semicolons = semicolons or any(field.cells.str.contains(r";\S").any() for field in fields)
    pattern = ";" if semicolons else LOOSE_COMMA
    fields = survey_fields(sheet, request, fields, aliases, record, are_codes=False)
    return read_fields(sheet, request, fields, about, pattern=pattern, serial_annotators=unnamed)


def row_of(title: str) -> str:
    """A grid's column is 'Question [row]'."""
    return row[1] if (row := re.search(r" \[(.+)\]$", title)) else title
