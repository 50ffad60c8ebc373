"""Reads JSON and JSON Lines."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import Any

import numpy as np
import orjson
import polars as pl

from descant.core.errors import InputError, warn
from descant.core.phrases import quoted
from descant.io.files.cells import JOINT
from descant.io.files.sheet import Sheet, plain
from descant.io.files.titles import KNOWN
from descant.io.limits import MAX_COLUMNS, MAX_EMPTY_CELLS, MAX_NESTING

# A larger file is worth trying to parse without Python objects.
QUICK_BYTES = 2**20
# Cells of the table to each that is filled.
SPARSEST = 50
# Half of an emoji, left where a text was cut. The group keeps an escaped backslash and a whole pair.
LONE_SURROGATE = re.compile(r"\\(?:(\\|ud[89ab]..\\ud[c-f]..)|ud[89a-f]..)", re.IGNORECASE)
FIRST_LINE = re.compile(rb'\{\s*".*\}\r?\n')
BETWEEN_RECORDS = re.compile(r"[\s,\[\]]+")
WRAPPERS = ("annotations", "answers", "judgments", "responses", "records", "rows", "results", "data")
# Numbers stay as typed, since they may be ids.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
NUMPY_LIST = re.compile(r"\[[-\d.\s]*\]")
# What code that expects one shape of JSON raises on another.
MISSHAPEN = (ValueError, TypeError, AttributeError, LookupError, RecursionError)
NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))

Record = Mapping[str, Any]


def nesting(data: bytes) -> int:
    """How deep the brackets outside strings go."""
    marks = np.frombuffer(data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, NOT_STRUCTURE), np.uint8)
    quotes = marks == ord('"')
    brackets = marks[~(np.logical_xor.accumulate(quotes) | quotes)]
    return int(np.where(np.isin(brackets, list(b"[{")), np.int8(1), np.int8(-1)).cumsum(dtype=np.int32).max(initial=0))


def read_json(data: bytes, name: str) -> Sheet:
    """A list of records, or one record after another."""
    if nesting(data) > MAX_NESTING:
        raise InputError(f"{name} nests JSON more than {MAX_NESTING} levels deep, which is the limit. Is it an export?")
    if len(data) > QUICK_BYTES and (frame := parse_flat_lines(data)) is not None:
        return Sheet.from_cells(name, frame.columns, frame, 1)
    text = without_lone_surrogates(data.decode("utf-8-sig"))
    try:
        sheet = from_records(each_record(text, name), name)
    except json.JSONDecodeError as error:
        cut = not data.rstrip().endswith((b"]", b"}")) or error.pos >= len(text.rstrip())
        cause = "the JSON ends early, so the file was probably truncated" if cut else f"not valid JSON ({error.msg})"
        raise InputError(f"{name}, line {error.lineno}: {cause}. Export it again.") from None
    if not sheet.columns:
        raise InputError(f"{name} is empty: it holds no records. Check what was exported.")
    return sheet


def without_lone_surrogates(text: str) -> str:
    return LONE_SURROGATE.sub(lambda match: match[0] if match[1] else "\ufffd", text)


def each_record(text: str, name: str) -> Iterator[dict[str, Any]]:
    """One at a time, since the garbage collector slows down while all of them exist."""
    at, open_lists = 0, 0
    for row in count(1):
        if gap := BETWEEN_RECORDS.match(text, at):
            at, open_lists = gap.end(), open_lists + gap[0].count("[") - gap[0].count("]")
        if at == len(text) and not open_lists:
            return
        record, at = DECODER.raw_decode(text, at)
        if not isinstance(record, dict):
            raise InputError(f"{name}, row {row}: this is not a JSON object. Give a list of objects, or one to a line.")
        yield from records_in(record, name) if row == 1 and not open_lists and not text[at:].strip() else [record]


def records_in(whole: dict[str, Any], name: str) -> Iterable[dict[str, Any]]:
    """The records of a file that is one object: wrapped, keyed by their ids, or in one of pandas' orientations."""
    values, known = list(whole.values()), {plain(key) for key in whole} & KNOWN
    if {"columns", "data"} <= whole.keys() and isinstance(whole["data"], list):
        index = whole.get("index") or [None] * len(whole["data"])
        with suppress(TypeError, ValueError):
            rows = zip(index, whole["data"], strict=True)
            return [{"index": key} | dict(zip(map(str, whole["columns"]), row, strict=True)) for key, row in rows]
    lists = [key for key, value in whole.items() if value and isinstance(value, list) and isinstance(value[0], dict)]
    wrapper = next((key for key in WRAPPERS if key in lists), lists[0] if len(lists) == 1 else None)
    if wrapper and not known - {plain(wrapper), "labels", "task"} and "result" not in whole:
        if others := [key for key in lists if key != wrapper]:
            warn(f"{name}: the records under {wrapper!r} were read, and not those under {quoted(others)}.")
        return [record if isinstance(record, dict) else {} for record in whole[wrapper]]
    if values and all(isinstance(value, dict) for value in values):
        are_rows = all(key.isdigit() for key in values[0]) and not any(key.isdigit() for key in whole)
        if known or (are_rows and next(iter(values[0]), None) == "0"):
            index = dict.fromkeys(key for column in values for key in column)
            return [{"index": key} | {title: column.get(key) for title, column in whole.items()} for key in index]
        return [{"key" if "id" in value else "id": key} | value for key, value in whole.items()]
    if values and all(isinstance(value, list) for value in values):
        if known and len(set(map(len, values))) == 1:
            return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
        return [{"id": key, "annotations": value} for key, value in whole.items()]
    if len(values) > 1 and not known and all(isinstance(value, str) for value in values):
        return [{"id": key, "label": value} for key, value in whole.items()]
    return [whole]


def parse_flat_lines(data: bytes) -> pl.DataFrame | None:
    """None unless every line is a record with the keys of the first, and no object inside it."""
    # polars loses the escape of a backslash inside a list.
    if not (line := FIRST_LINE.match(data)) or b"\\\\" in data:
        return None
    with suppress(ValueError, pl.exceptions.PolarsError):
        frame = pl.read_ndjson(data, schema=dict.fromkeys(json.loads(line[0]), pl.String))
        gaps = (orjson.dumps(cells.name) + b":" for cells in frame if cells.has_nulls())
        if data.count(b'":') == len(frame) * frame.width and all(data.count(key) == len(frame) for key in gaps):
            return frame
    return None


def from_records(records: Iterable[Record], name: str) -> Sheet:
    """An object inside a record becomes columns such as data.text; anything deeper stays JSON."""
    columns: dict[str, tuple[list[int], list[str | None]]] = {}
    row = -1
    for row, record in enumerate(records):
        for title, value in flatten(record):
            if title not in columns:
                if len(columns) == MAX_COLUMNS:
                    raise InputError(f"{name} has more than {MAX_COLUMNS:,} different keys, which is the limit.")
                columns[title] = [], []
            rows, cells = columns[title]
            rows.append(row)
            cells.append(value if value is None or type(value) is str else as_cell(value))
    if len(columns) * (row + 1) > MAX_EMPTY_CELLS + SPARSEST * sum(len(rows) for rows, _ in columns.values()):
        raise InputError(
            f"{name} has {len(columns):,} different keys, and each record few of them, which is past the limit. "
            "Save one record for each answer, with item, annotator and label."
        )
    table = [
        pl.Series(title, cells, pl.String)
        if len(rows) == row + 1
        else pl.repeat(None, row + 1, dtype=pl.String, eager=True).scatter(rows, cells).alias(title)
        for title, (rows, cells) in columns.items()
    ]
    return Sheet.from_cells(name, list(columns), pl.DataFrame(table), 1)


def flatten(record: Record) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        # Label Studio's choices are one answer. Beside a list of annotators, the keys of the annotations are people.
        if type(value) is dict and [*value] != ["choices"] and not (key == "annotations" and "annotators" in record):
            yield from ((f"{key}.{inner}", cell) for inner, cell in value.items())
        else:
            yield key, value


def as_cell(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    if isinstance(value, (set, frozenset, tuple, np.ndarray)):
        value = list(value)
    if isinstance(value, (list, dict, bool)):
        try:
            return orjson.dumps(value, default=str).decode()
        except TypeError:  # what JSON cannot hold is left as Python prints it, which `parsed` reads too
            return str(value)
    return str(value).removesuffix(".0" if isinstance(value, float) else "")


def unnested(sheet: Sheet, by_row: Iterable[Iterable[Record]], fault: str) -> tuple[Sheet, pl.Series]:
    """A sheet of the records inside each row, and for each the place of its row.

    `by_row` is lazy, so that the row at which it fails can be named.
    """
    places, done = [], 0

    def each() -> Iterator[Record]:
        nonlocal done
        for records in by_row:
            for record in records:
                yield record
                places.append(done)
            done += 1

    try:
        inner = from_records(each(), sheet.name)
    except InputError:
        raise
    except MISSHAPEN:
        raise InputError(f"{sheet.name}, row {sheet.rows[done]}: {fault}") from None
    return inner, pl.Series(places, dtype=pl.UInt32)


def parsed(cell: str | None, joiner: str | None = None) -> Any:
    """A list or an object written as JSON or as Python prints it, a list joined by `joiner`, or None."""
    cell = (cell or "").replace("\xa0", " ").strip(" \t\r\n")
    if JOINT in cell:
        return cell.split(JOINT)[:-1]
    if cell.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return DECODER.decode(without_lone_surrogates(cell))
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(re.sub(r"'\s+'", "', '", cell))
        return cell[1:-1].split() if NUMPY_LIST.fullmatch(cell) else None
    return [part.strip() for part in cell.split(joiner)] if joiner and cell else None


def loaded(cell: str | None) -> Any:
    """As `parsed`, for a cell that must be a list or an object. A blank one has nothing."""
    if not cell or cell.isspace():
        return {}
    if (value := parsed(cell)) is None:
        raise ValueError(cell)
    return value
