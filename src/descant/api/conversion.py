"""From any export to the plain tables."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from descant.core.dataset import SEPARATOR, Checks, Question
from descant.core.errors import warn
from descant.core.scheme import fold
from descant.io.encode import encode
from descant.io.encode.codes import encode_text
from descant.io.files.cells import EMAIL, as_text
from descant.io.files.sheet import listing
from descant.io.files.splitting import BAR, TYPED, Splitter, parse_list
from descant.io.layouts.rows import Rows
from descant.io.options import ReadOptions, Source, Sources
from descant.io.reader import gather
from descant.io.result import Result
from descant.io.writing import write_files

IPV4 = r"\b(?:\d{1,3}\.){3}\d{1,3}\b"
IPV6 = r"(?i:\b(?:[\da-f]{1,4}:){7}[\da-f]{1,4}\b|\b[\da-f]{4}(?::[\da-f]{1,4})*::[\da-f]{1,4}(?::[\da-f]{1,4})*\b)"
# A shorter id is too like a word or a number to be searched for in text.
DISTINCTIVE_ID = 8


@dataclass(frozen=True, eq=False, repr=False)
class Conversion(Result):
    """The plain tables. `answers` includes the answers to controls."""

    study: Question
    answers: pl.DataFrame
    items: pl.DataFrame | None
    controls: pl.DataFrame | None
    is_pseudonymised: bool = False

    shown = ("answers", "items", "controls")

    def facts(self) -> dict[str, Any]:
        study = self.study
        account = replace(study.account, files={}) if self.is_pseudonymised else study.account  # files name people
        return asdict(account) | {
            "answers": study.shard.n_answers,
            "items": study.shard.n_items,
            "annotators": None if study.task.anonymous else study.task.n_annotators,
            "kind": study.task.kind.name,
            "labels": list(study.labels),
            "controls": len(study.checks.controls) if study.checks else 0,
            "control_answers": len(study.checks.control) if study.checks else 0,
        }

    def summary(self) -> str:
        facts = self.facts()

        def count(key: str) -> str:
            return f"{facts[key]:,} {key.removesuffix('s' * (facts[key] == 1)).replace('_', ' ')}"

        who = "with no annotator ids" if facts["annotators"] is None else f"from {count('annotators')}"
        kind = {"single": "single choice", "multi": "several at once", "ratings": "rated"}[facts["kind"]]
        lines = [
            f"{self.study.account}; {facts['kept']:,} kept.",
            f"{count('answers')} to {count('items')}, {who}.",
            f"Labels ({kind}): {listing(facts['labels'], 30)}.",
        ]
        if facts["controls"]:
            lines.append(f"{count('control_answers')} to {count('controls')}.")
        return "\n".join(lines)

    def files(self) -> dict[str, pl.DataFrame]:
        tables = {"answers.csv": self.answers, "items.csv": self.items, "controls.csv": self.controls}
        return {name: table for name, table in tables.items() if table is not None}

    def write(self, out: str | PathLike[str]) -> Path:
        files = self.files()
        folder = write_files(out, files, self.study.account.files, writer="convert")
        # Such a file may be the user's own work, so it is not removed.
        for name in sorted({"items.csv", "controls.csv"} - files.keys()):
            if (folder / name).exists():
                warn(f"{folder / name} was there before, and does not come from these answers.")
        return folder


def convert(
    answers: Sources,
    items: Source | None = None,
    controls: Source | None = None,
    pseudonymise: bool = False,
    **options: Unpack[ReadOptions],
) -> Conversion:
    """Read answers in any supported format as the plain tables.

    `pseudonymise` numbers the annotators, and replaces their ids and all e-mail and IP addresses in every cell.
    """
    rows, setting, account = gather(answers, items, controls, options)
    study = encode(rows, setting, account)
    table, keys = study.table(), None
    if study.task.kind.name != "ratings" and not all(map(can_be_joined, study.labels)):
        cells = [as_cell(np.array(study.labels, object)[ticks]) for ticks in study.task.sets]
        table = table.with_columns(labels=pl.Series(cells).gather(study.shard.choice))
    if study.checks:
        spelling = spellings(rows, study.checks, setting.controls) | {label: label for label in study.labels}
        table = pl.concat([table, control_answers(study, study.checks, spelling)], how="diagonal_relaxed")
        accepted = [
            [as_cell(spelling.get(option, option) for option in key) for key in keys] for keys in study.checks.keys
        ]
        keys = study.checks.controls.clone().insert_column(1, pl.Series("labels", accepted)).explode("labels")
    first = [name for name in ("item", "annotator", "labels", "label", "value") if name in table]
    described = study.items.drop("ask") if study.items["ask"].all() else study.items
    has_items = setting.items is not None or described.width > 1
    result = Conversion(study, table.select(*first, pl.exclude(first)), described if has_items else None, keys)
    return pseudonymised(result) if pseudonymise else result


def can_be_joined(label: str) -> bool:
    return not re.search(f"{BAR}|{TYPED}(?! )", label) and parse_list(label) is None


def as_cell(labels: Iterable[str]) -> str:
    """Labels that would not be read back from 'a|b' are written as a JSON list."""
    labels = sorted(labels)
    return SEPARATOR.join(labels) if all(map(can_be_joined, labels)) else json.dumps(labels, ensure_ascii=False)


def spellings(rows: Rows, checks: Checks, controls: pl.DataFrame | None) -> dict[str, str]:
    """The options of controls as they were typed, since `Checks` holds them folded."""
    asked = rows.table.filter(as_text(rows.table["item"]).is_in(checks.controls["item"].implode()))
    columns = [asked[name] for name in ("labels", "label") if name in asked]
    columns += [] if controls is None else [controls["labels"].explode()]
    cells = pl.concat(encode_text(column)[1] for column in columns)
    options = pl.concat([Splitter(f"{BAR}|{rows.pattern or BAR}").split(cells).explode(), cells]).drop_nulls()
    return {fold(option): option.strip() for option in options.sort(descending=True)}


def control_answers(study: Question, checks: Checks, spelling: dict[str, str]) -> pl.DataFrame:
    table = pl.DataFrame({"item": checks.controls["item"].gather(checks.control)})
    if not study.task.anonymous:
        table = table.with_columns(annotator=study.codebook.annotators.gather(checks.annotator))
    extras = {name: column for name in ("seconds", "order") if (column := getattr(checks, name)) is not None}
    table = table.with_columns(**extras).fill_nan(None)
    responses = [sorted(spelling.get(option, option) for option in response) for response in checks.responses]
    if study.task.kind.name != "ratings":
        return table.with_columns(labels=pl.Series(map(as_cell, responses), dtype=pl.String).gather(checks.response))
    # A choice stands among ratings as the top rating of what was chosen.
    chosen = pl.Series([response or [""] for response in responses], dtype=pl.List(pl.String)).gather(checks.response)
    return table.with_columns(label=chosen, value=pl.lit(study.task.scale[1], pl.Float32)).explode("label")


def pseudonymised(result: Conversion) -> Conversion:
    answers, pseudonyms = result.answers, {}
    if "annotator" in answers:
        # People are numbered by what they answered, which is published anyway, so a number tells nothing of an id.
        people = answers.group_by("annotator").agg(said=pl.struct(pl.exclude("annotator")).hash().sum())
        pseudonyms = {name: f"annotator{n}" for n, name in enumerate(people.sort("said", "annotator")["annotator"], 1)}
        answers = answers.with_columns(pl.col("annotator").replace_strict(pseudonyms))
        # Within an item, the answers stood in the order of the real ids.
        answers = answers.sort(pl.col("item").rle_id(), "annotator", maintain_order=True)
    tables = [answers, result.items, result.controls]
    text = pl.selectors.string().exclude("annotator")
    cells = pl.concat(column.unique() for table in tables if table is not None for column in table.select(text))
    addresses = cells.str.extract_all(f"{EMAIL}|{IPV4}|{IPV6}").explode().drop_nulls().unique().sort()
    hidden = {address: f"(address {n})" for n, address in enumerate(addresses, 1)}
    hidden |= {
        name: pseudonym
        for name, pseudonym in pseudonyms.items()
        if len(name) >= DISTINCTIVE_ID and not (name.isalpha() or name.isdigit())
    }
    if hidden:
        longest_first = dict(sorted(hidden.items(), key=lambda pair: -len(pair[0])))
        scrubbed = text.str.replace_many(longest_first, ascii_case_insensitive=True, leftmost=True)
        tables = [None if table is None else table.with_columns(scrubbed) for table in tables]
    return replace(result, is_pseudonymised=True, **dict(zip(("answers", "items", "controls"), tables, strict=True)))  # type: ignore[arg-type]
