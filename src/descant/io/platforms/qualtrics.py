"""Qualtrics: a row for each response, under names, question texts and import ids, of which the last two may be gone."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from descant.core.errors import option, warn
from descant.core.phrases import count
from descant.io.files.cells import FALSE, is_one_of
from descant.io.files.sheet import Column, Sheet
from descant.io.files.splitting import TIGHT_COMMA
from descant.io.layouts.columns import annotators
from descant.io.layouts.evidence import all_blank, any_of
from descant.io.layouts.fields import Field, join_ticks, shared_start
from descant.io.layouts.rows import Part, Rows, reasons, row_names
from descant.io.options import Request
from descant.io.platforms.common import chosen, record_of, status_reasons, whole_seconds
from descant.io.platforms.questions import read_fields
from descant.io.platforms.survey import UNANSWERED, survey_fields

OWN = re.compile(
    r"(start|end|recorded)date|status|ipaddress|progress|duration\(inseconds\)|finished|response(id|set)|name"
    r"|recipient.*|external(data)?reference|emailaddress|location(latitude|longitude|accuracy)|distributionchannel"
    r"|userlanguage|prolificpid|studyid|sessionid|q(recaptcha|relevantid|ballotbox|url|duplicate).*"
)
# Typed text, display order, timers and browser details.
NOT_ANSWERS = re.compile(
    r"(?i)_text$|_do(_|$)|[_ ](first click|last click|page submit|click count|browser|resolution)$"
)
IMPORT_ID = re.compile(r'"ImportId"\s*:\s*"([^"]*)"')
CHOICE_ID = re.compile(r'"choiceId"\s*:\s*"?([^",}]*)')
CHOICE_COLUMN = re.compile(r"(.+)_(\d+)")
# Each by its name and by its number.
PREVIEWS = ("survey preview", "survey test", "offline survey preview", "1", "2", "17")
SPAM = ("spam", "survey preview spam", "imported spam", "ex spam", "8", "9", "12", "40")
STATUSES = dict.fromkeys(PREVIEWS, "preview") | dict.fromkeys(SPAM, "spam") | {"synthetic": "synthetic"}


def recognise(sheet: Sheet) -> bool:
    top = [str(cell) for row in sheet.cells.head(2).iter_rows() for cell in row[:20]]
    dated = any(sheet.has("ResponseId", name) for name in ("StartDate", "RecordedDate", "Finished"))
    return dated or any(map(IMPORT_ID.search, top)) or (sheet.has("V1", "V2") and "ResponseID" in top)


def read(sheet: Sheet, request: Request) -> Rows:
    sheet, texts, imports = split_header(sheet)
    aliases = {
        column: [texts.get(column, "")]
        for column in sheet.columns
        if not OWN.fullmatch(column.plain) and not NOT_ANSWERS.search(column.title)
    }
    columns = chosen(sheet, request, aliases)
    if not request.answer:  # embedded data has other import ids
        columns = [column for column in columns if "QID" in imports.get(column, "QID")] or columns
    person = annotators(sheet, request, *["PROLIFIC_PID"] * request.panel, "ResponseId", "PROLIFIC_PID")
    unnamed = person is None and not request.annotator and not request.item
    previews = status_reasons(sheet.get("DistributionChannel"), {"preview": "preview", "test": "preview"})
    about: Part = {
        "annotator": row_names(sheet) if unnamed else person,
        "seconds": whole_seconds(sheet.get("Duration (in seconds)")) if request.item else None,  # of the whole row
        "reason": status_reasons(sheet.get("Status"), STATUSES).fill_null(previews),
    }
    record = record_of(sheet.get("ResponseId"), sheet.get() if person is None else person)
    # An export of values writes every choice as a number, and its status too.
    are_codes = not sheet.get("Status").str.contains(r"\pL").any()
    fields = survey_fields(sheet, request, fields_of(sheet, columns, texts, imports), aliases, record, are_codes)
    unfinished = is_one_of(sheet.get("Finished"), FALSE)
    rest = reasons(sheet, {"unfinished": unfinished}) if unfinished.any() else None
    rows = read_fields(sheet, request, fields, about, unanswered=rest, pattern=TIGHT_COMMA, serial_annotators=unnamed)
    # What people answered before they left counts.
    if kept := int(sheet.rows.filter(unfinished).is_in(rows.counted()["row"].implode()).sum()):
        said = sheet.get("Finished").filter(unfinished)[0]
        warn(
            f"{sheet.name}: the answers in {count(kept, 'unfinished response')} were kept. "
            f"{option('where', f'Finished!={said}')} leaves them out."
        )
    return rows


def header_rows(sheet: Sheet) -> int:
    return len(sheet) - len(split_header(sheet)[0])


def split_header(sheet: Sheet) -> tuple[Sheet, dict[Column, str], dict[Column, str]]:
    """The responses, and each column's question text and import id."""
    top = [[str(cell or "") for cell in row] for row in sheet.cells.head(2).iter_rows()]
    ids = next((n for n, row in enumerate(top) if any(map(IMPORT_ID.search, row))), None)
    has_texts = ids == 1 or (bool(top) and bool({"Start Date", "Response ID", "ResponseID", "StartDate"} & set(top[0])))
    if has_texts and sheet.has("V1"):  # the legacy export names its own columns in the second row
        second = zip(sheet.columns, top[0], strict=True)
        titles = [text if re.fullmatch(r"V\d+", column.title) else column.title for column, text in second]
        sheet = replace(Sheet.from_cells(sheet.name, titles, sheet.cells, 0), rows=sheet.rows)
    texts = dict(zip(sheet.columns, (" ".join(text.split()) for text in top[0]), strict=True)) if has_texts else {}
    imports = {} if ids is None else dict(zip(sheet.columns, top[ids], strict=True))
    return sheet.filter(pl.int_range(len(sheet), eager=True) >= bool(texts) + bool(imports)), texts, imports


def fields_of(
    sheet: Sheet, columns: Sequence[Column], texts: dict[Column, str], imports: dict[Column, str]
) -> list[Field]:
    """A multi-select that was split has a column for each choice, all with one import id."""
    groups: dict[object, list[Column]] = {}
    guessed = {} if imports else split_questions(sheet, columns, texts)
    for column in columns:
        ids = imports.get(column, "")
        shared = IMPORT_ID.search(ids) if CHOICE_ID.search(ids) else None
        groups.setdefault(shared[1] if shared else guessed.get(column, column), []).append(column)
    return [
        Field.plain(sheet, key, text=texts.get(key, ""))
        if isinstance(key, Column)
        else split_field(sheet, boxes, texts, imports)
        for key, boxes in groups.items()
    ]


def split_questions(sheet: Sheet, columns: Sequence[Column], texts: dict[Column, str]) -> dict[Column, str]:
    """Where there are no import ids, Q1_1 and Q1_2 are boxes if each holds only 1, or only its choice."""
    series: dict[str, list[Column]] = {}
    for column in columns:
        if parts := CHOICE_COLUMN.fullmatch(column.title):
            series.setdefault(parts[1], []).append(column)

    def is_box(column: Column) -> bool:
        said = set(sheet.text(column).drop_nulls().unique()) - {"", UNANSWERED}
        return said <= {"1"} or (len(said) == 1 and texts.get(column, "").endswith(f"- {said.pop()}"))

    return {box: name for name, boxes in series.items() if len(boxes) > 1 and all(map(is_box, boxes)) for box in boxes}


def split_field(sheet: Sheet, boxes: list[Column], texts: dict[Column, str], imports: dict[Column, str]) -> Field:
    """A ticked box holds the choice's text or, in a numeric export, 1; then the question text ends with the choice."""
    text = texts.get(boxes[0], "")
    dash = " - " if " - " in text else "-"  # the legacy export has no spaces
    question = shared_start([texts.get(column, "") for column in boxes]).rpartition(dash)[0]

    def label(column: Column) -> pl.Series:
        name = texts[column][len(question + dash) :] if question else ""
        name = name.removeprefix("Selected Choice").removeprefix(dash).strip()
        number = CHOICE_ID.findall(imports.get(column, "")) or [column.title.rpartition("_")[2]]
        cells = sheet.text(column)
        return cells.set(cells.str.contains(r"^\d+$").fill_null(False), name or number[0])

    ticks = [~is_one_of(sheet[column], ("", "0", UNANSWERED)) for column in boxes]
    states = [sheet.text(column) for column in boxes]
    skipped = ~any_of(state.ne_missing(UNANSWERED) for state in states)
    cells = join_ticks(ticks, map(label, boxes)).set(all_blank(states), None).set(skipped, UNANSWERED)
    return Field(re.sub(r"_\d+$", "", boxes[0].title), tuple(boxes), cells, question or text)
