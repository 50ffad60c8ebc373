"""From any export to the plain tables."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from descant.api.pipeline import given, read_options, with_study_read
from descant.core.dataset import SEPARATOR, Checks, Dataset, Question, folder_names
from descant.core.errors import warn
from descant.core.phrases import count, quoted
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme, fold
from descant.io.encode.codes import encode_text
from descant.io.encode.comparisons import answers_to_controls
from descant.io.files.cells import EMAIL, as_text
from descant.io.files.splitting import BAR, TYPED, Splitter, parse_list
from descant.io.layouts.rows import Rows
from descant.io.options import Source, Sources, Where
from descant.io.reader import Reader
from descant.io.result import Result
from descant.io.writing import write_files
from descant.kinds import COMPARISON

IPV4 = r"\b(?:\d{1,3}\.){3}\d{1,3}\b"
IPV6 = r"(?i:\b(?:[\da-f]{1,4}:){7}[\da-f]{1,4}\b|\b[\da-f]{4}(?::[\da-f]{1,4})*::[\da-f]{1,4}(?::[\da-f]{1,4})*\b)"
# A shorter id is too like a word or a number to be searched for in text.
DISTINCTIVE_ID = 8


@dataclass(frozen=True, eq=False, repr=False)
class Conversion(Result):
    """The plain tables. `answers` includes the answers to controls."""

    study: Dataset
    answers: pl.DataFrame
    items: pl.DataFrame | None
    controls: pl.DataFrame | None
    is_pseudonymised: bool = False

    shown = ("answers", "items", "controls")

    def facts(self) -> dict[str, Any]:
        """With several questions, `questions` has the answers, kind and labels of each."""
        study, checks = self.study, self.study.checks
        # The names of files and columns may be those of people.
        account = replace(study.account, files={}, columns={}) if self.is_pseudonymised else study.account
        asked = {
            name: {"answers": each.shard.n_answers, "kind": each.task.kind.name, "labels": list(each.labels)}
            for name, each in study.questions.items()
        }
        several = {"answers": sum(each.shard.n_answers for each in study.questions.values()), "questions": asked}
        return {
            **asdict(account),
            **(several if len(asked) > 1 else next(iter(asked.values()))),
            "items": len(study.items),
            "annotators": len(study.annotators) or None,
            "controls": len(checks.controls) if checks else 0,
            "control_answers": len(checks.control) if checks else 0,
        }

    def summary(self) -> str:
        facts, questions = self.facts(), self.study.questions

        def counted(key: str) -> str:
            return count(facts[key], key.removesuffix("s").replace("_", " "))

        who = "with no annotator ids" if facts["annotators"] is None else f"from {counted('annotators')}"
        lines = [
            f"{self.study.account}; {facts['kept']:,} kept.",
            "" if self.is_pseudonymised else self.study.account.describe_columns(),
            f"{counted('answers')} to {counted('items')}, {who}.",
        ]
        for name, question in questions.items():
            title = f"{name!r}, {question.shard.n_answers:,} answers" if len(questions) > 1 else "Labels"
            lines.append(f"{title} ({question.task.kind.words.labels}): {quoted(question.labels, 30)}.")
        if facts["controls"]:
            lines.append(f"{counted('control_answers')} to {counted('controls')}.")
        return "\n".join(filter(None, lines))

    def files(self) -> dict[str, pl.DataFrame]:
        tables = {"answers.csv": self.answers, "items.csv": self.items, "controls.csv": self.controls}
        if "question" in self.answers:
            for name, folder in folder_names(self.answers["question"].drop_nulls().unique(maintain_order=True)).items():
                own = self.answers.filter(question=name).drop("question")
                tables[f"{folder}/answers.csv"] = own.select(column for column in own if column.count())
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
    *,
    item: str | Sequence[str] = (),
    annotator: str | None = None,
    answer: str | Sequence[str] = (),
    question: str | None = None,
    where: Where | None = None,
    labels: Sequence[str] = (),
    scheme: str | Scheme | None = None,
    scale: ScaleOption | None = None,
    format: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    known: Source | None = None,
    participants: Source | None = None,
) -> Conversion:
    """Read answers in any supported format as the plain tables.

    Args:
        answers, items, controls: See `read`.
        pseudonymise: Number the annotators, and replace their ids and all e-mail and IP addresses in every cell.
        item, annotator, answer, question, where, format, separator, encoding: See `read`.
        labels, scheme, scale, known, participants: See `read`.

    Returns:
        The tables `.answers`, `.items` and `.controls`.

    Example:
        >>> descant.convert("answers.csv", pseudonymise=True).answers["annotator"].min()
        'annotator1'
    """
    options = read_options(given(convert, locals()))
    reader = Reader(with_study_read(answers, participants), items, controls, options)
    rows = reader.rows()
    study, setting, keys = reader.encode_all(rows), reader.setting, None
    first, *others = study.questions.values()
    tables = [plain_table(each).with_columns(question=pl.lit(name)) for name, each in study.questions.items()]
    table = pl.concat(tables, how="diagonal_relaxed").drop([] if others else "question")
    if study.checks and first.task.kind == COMPARISON:
        assert setting.controls is not None
        table = pl.concat([table, answers_to_controls(rows, setting.controls)], how="diagonal_relaxed")
        keys = setting.controls.explode("labels")
    elif study.checks:
        spelling = spellings(rows, study.checks, setting.controls)
        spelling |= {label: label for question in study.questions.values() for label in question.labels}
        answered = control_rows(first, study.checks, spelling, as_ratings="labels" not in table)
        table = pl.concat([table, answered], how="diagonal_relaxed")
        accepted = [
            [as_cell(spelling.get(option, option) for option in key) for key in keys] for keys in study.checks.keys
        ]
        keys = study.checks.controls.clone().insert_column(1, pl.Series("labels", accepted)).explode("labels")
    leading = [name for name in ("item", "annotator", "question", "labels", "label", "value") if name in table]
    described = study.items.drop("ask") if study.items["ask"].all() else study.items
    has_items = setting.items is not None or described.width > 1
    result = Conversion(study, table.select(*leading, pl.exclude(leading)), described if has_items else None, keys)
    result = pseudonymised(result) if pseudonymise else result
    typed = first.codebook.typed
    return replace(result, answers=typed(result.answers), items=None if result.items is None else typed(result.items))


def plain_table(question: Question) -> pl.DataFrame:
    table = question.table()
    if "labels" not in table or question.codebook.contents is not None or all(map(can_be_joined, question.labels)):
        return table
    cells = [as_cell(np.array(question.labels, object)[ticks]) for ticks in question.task.sets]
    return table.with_columns(labels=pl.Series(cells).gather(question.shard.choice))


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


def control_rows(study: Question, checks: Checks, spelling: dict[str, str], as_ratings: bool) -> pl.DataFrame:
    table = pl.DataFrame({"item": checks.controls["item"].gather(checks.control)})
    if not study.task.anonymous:
        table = table.with_columns(annotator=study.codebook.annotators.gather(checks.annotator))
    extras = {name: column for name in ("seconds", "order") if (column := getattr(checks, name)) is not None}
    table = table.with_columns(**extras).fill_nan(None)
    responses = [sorted(spelling.get(option, option) for option in response) for response in checks.responses]
    if not as_ratings:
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
        answers = answers.sort(pl.coalesce("^item1?$").rle_id(), "annotator", maintain_order=True)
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
