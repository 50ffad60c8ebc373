"""jsPsych's data, as CSV or JSON: a row for each trial, with whatever columns the researcher added."""

import re
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from descant.core.errors import option, warn
from descant.io.files.cells import as_numbers, blank, is_one_of
from descant.io.files.records import parsed
from descant.io.files.sheet import Column, Sheet
from descant.io.files.titles import ANNOTATOR
from descant.io.layouts.columns import annotators, select
from descant.io.layouts.evidence import any_of
from descant.io.layouts.fields import Holds
from descant.io.layouts.rows import Rows, reasons
from descant.io.options import Request
from descant.io.platforms.responses import Response, form_answers, read_responses
from descant.io.platforms.trials import EVENT, stimulus

RESPONSES = ("response", "button_pressed", "key_press", "responses")
PERSON = (*ANNOTATOR, "subject", "subid", "subj", "sub", "pid", "run_id")
PART = ("task", "test_part", "trial_part", "exp_part", "phase")
OWN = re.compile(
    r"rt|trial(type|index)|timeelapsed|internalnodeid|pluginversion|success|timeout|failed\w+|viewhistory|questionorder"
    r"|sliderstart|choices|correct\w*|accuracy"
)
NO_RESPONSE = ("", "null", "na", "nan")
NO_QUESTIONS = "instructions|fullscreen|preload|call-function|external-html|browser-check|resize|webgazer|chinrest"
GO_ON = r"(?i)\b(press|click|hit)\b.{0,40}\bto (begin|continue|start|proceed|finish|end|complete)\b|press any key"
HOLDS = {"slider|likert": Holds.RATINGS, "survey-text": Holds.TEXT, "button-response|keyboard-response": Holds.CHOICES}


def recognise(sheet: Sheet) -> bool:
    if sheet.has("rt") and sheet.find("button_pressed", "key_press"):
        return True
    is_plugin = sheet.get("trial_type").head(200).str.contains(r"-response$|^survey-").any()
    return is_plugin and bool(response_columns(sheet))


def response_columns(sheet: Sheet) -> list[Column]:
    """In JSON, a survey's answers become columns such as response.Q0."""
    return [column for column in sheet.columns if column.key.partition(".")[0] in RESPONSES]


def read(sheet: Sheet, request: Request) -> Rows:
    given = select(sheet, request.answer, "answer") or response_columns(sheet) or [sheet.require("response")]
    is_raw = given[0] in response_columns(sheet)
    plugin, person = sheet.get("trial_type").fill_null(""), sheet.get(*PERSON)
    is_answer = any_of(~is_one_of(sheet[column], NO_RESPONSE) for column in given) & ~plugin.str.contains(NO_QUESTIONS)
    is_answer &= ~sheet.get("stimulus").str.contains(GO_ON).fill_null(False)
    taken = {*given, *map(sheet.find, (*PERSON, *PART))}
    own = [column for column in sheet.columns if column not in taken and not OWN.fullmatch(column.plain)]
    item, about = stimulus(sheet, request, own, is_answer, person)
    is_answer &= ~blank(item)
    part = sheet.get(*PART).replace("", None).fill_null(plugin)
    is_answer &= is_question(part + plugin, item, sheet.text(given[0]), is_answer)
    about |= {
        "item": item,
        "annotator": annotators(sheet, request, *PERSON),
        "seconds": as_numbers(sheet.get("rt")) / 1000,
        "reason": reasons(sheet, {EVENT: ~is_answer}),
    }
    has_buttons = (is_answer & (plugin.str.contains("button") | sheet.has("button_pressed"))).any()
    if is_raw and has_buttons and not sheet.has("choices"):
        warn(
            f"{sheet.name}: jsPsych records a button by its place, counted from 0. If the buttons moved, or a column "
            f"has their labels, choose that with {option('answer')}."
        )
    holds = {name: kind for name in plugin.unique() for types, kind in HOLDS.items() if re.search(types, name)}
    # The parser meets the rows in their order.
    trials = zip(is_answer, part, plugin, strict=True)
    is_one_part = (part + plugin).filter(is_answer).n_unique() == 1

    def responses(row: dict[str, str]) -> Iterator[Response]:
        counts, name, its_plugin = next(trials)
        found = trial_answers(row, given, "response" if is_one_part else name) if counts else {}
        yield Response(found, holds=dict.fromkeys(found, holds[its_plugin]) if is_raw and its_plugin in holds else {})

    sources = [*given, *filter(None, [sheet.find("choices")])]
    return read_responses(sheet, replace(request, answer=()), sources, responses, about, "jsPsych")


def is_question(part: pl.Series, item: pl.Series, response: pl.Series, is_answer: pl.Series) -> pl.Series:
    """A part of the experiment with one screen, or one button, only leads on, unless there is no other."""
    trials = pl.DataFrame({"part": part, "item": item, "response": response}).filter(is_answer)
    parts = trials.group_by("part").agg(pl.col("item", "response").n_unique(), blank=pl.col("response").is_null().all())
    real = parts.filter(pl.col("item") > 1, (pl.col("response") > 1) | pl.col("blank"))["part"]
    return part.is_in(real.implode()) | real.is_empty()


def trial_answers(row: dict[str, str], given: list[Column], name: str) -> dict[str, object]:
    """A survey's answers have their own names. A button goes by its label, if the trial saved its choices."""
    found: dict[str, object] = {}
    for column in given:
        cell, (title, _, inner) = row.get(column.title, ""), column.title.partition(".")
        is_usual = column.key.partition(".")[0] in RESPONSES
        if cell.lower() in NO_RESPONSE:
            continue
        value, choices = parsed(cell), parsed(row.get("choices"))
        if isinstance(value, dict):
            found |= form_answers(value, "" if name == "response" else f"{name} ")
        elif is_usual and cell.isdigit() and isinstance(choices, list) and int(cell) < len(choices):
            found[name] = choices[int(cell)]
        else:
            question = f"{name} {inner}".removeprefix("response ") if inner else name
            found[question if is_usual else title] = value or cell
    return found
