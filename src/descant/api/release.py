"""`release`: a data set to publish."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl

from descant.api.findings import findings_of
from descant.api.grouping import annotator_groups
from descant.api.pipeline import Answers, Arguments, Rule, Screened, given, paths_of, read_and_screen, study_folder
from descant.api.questions import each_question
from descant.core.errors import InputError, collected_warnings, option, warn
from descant.core.scale import ScaleOption
from descant.core.scheme import Scheme
from descant.io.files import Loader
from descant.io.options import Source, Sources, Where, several
from descant.io.participants import withdrawals
from descant.io.result import Result
from descant.io.side_tables import item_column
from descant.io.writing import FileContent
from descant.measures.agreement import Distance
from descant.measures.groups import read_groups
from descant.reporting.findings import Findings
from descant.reporting.release import card
from descant.reporting.release.contents import Contents, answered_rows
from descant.reporting.release.splits import SPLITS, draw_splits, given_splits
from descant.reporting.typesetting import latex_file
from descant.study.folder import read_materials

# What may help the training labels besides people's answers, by its keyword.
HELPERS = {"text": "the items' text", "text_model": "the items' text", "machines": "machines' answers"}


@dataclass(frozen=True, eq=False, repr=False)
class Release(Result):
    """The files of a data set. All of them are meant to be public."""

    contents: Contents
    about: card.About
    inputs: tuple[str, ...]

    shown = ("splits", "answers", "card", "croissant")
    writer = "release"

    @property
    def splits(self) -> dict[str, pl.DataFrame]:
        """The items, by split."""
        return self.contents.tables["data"]

    @property
    def answers(self) -> pl.DataFrame:
        """The individual answers, with their `split`, and their `question` if there are several."""
        questions = zip(self.contents.questions, list(self.contents.tables.values())[1:], strict=True)
        tables = (
            table.with_columns(split=pl.lit(split), question=pl.lit(name))
            for name, splits in questions
            for split, table in splits.items()
        )
        table = pl.concat(tables, how="diagonal_relaxed")
        return table if len(self.contents.questions) > 1 else table.drop("question")

    @cached_property
    def card(self) -> str:
        """README.md"""
        return card.data_card(self.contents, self.about)

    @cached_property
    def croissant(self) -> dict[str, Any]:
        """croissant.json"""
        return card.metadata(self.contents, self.about, self._parquet)

    @cached_property
    def _parquet(self) -> dict[str, bytes]:
        files = {}
        for folder, splits in self.contents.tables.items():
            for split, table in splits.items():
                table.write_parquet(content := BytesIO())
                files[f"{folder}/{split}.parquet"] = content.getvalue()
        return files

    def facts(self) -> dict[str, Any]:
        return {
            "items": {split: len(table) for split, table in self.splits.items()},
            "splits": self.contents.splits.how,
            "seen_in_train": int(self.contents.splits.seen.sum()),
            "to_fill": self.card.count(card.TO_FILL),
        }

    def summary(self) -> str:
        facts = self.facts()
        sizes = ", ".join(f"{split} {size:,}" for split, size in facts["items"].items())
        gaps = f"Before you publish, fill in the {facts['to_fill']} places marked FILL IN in README.md."
        return "\n".join([card.summary(self.contents), f"Items by split: {sizes}.", facts["splits"], gaps])

    def files(self) -> dict[str, FileContent]:
        emptied = {f"{folder}/{split}.parquet": None for folder in self.contents.folders for split in SPLITS}
        latex = latex_file([self.contents.split_table, *self.contents.results, *self.contents.baselines])
        texts: dict[str, FileContent] = {"README.md": self.card, "croissant.json": self.croissant, "tables.tex": latex}
        return {**emptied, **self._parquet, **texts}


def release(
    answers: Answers,
    items: Source | None = None,
    controls: Source | None = None,
    model: str | None = None,
    *,
    title: str | None = None,
    license: str | None = None,
    column: str | Sequence[str] = (),
    split: str | None = None,
    sizes: Sequence[float] = (80, 10, 10),
    seed: int = 0,
    annotators: Source | None = None,
    by: str | Sequence[str] = (),
    free_text: bool = False,
    machines: Sources | None = None,
    distance: Distance | None = None,
    rule: Rule | None = None,
    bar: float | None = None,
    cut: float | None = None,
    context: bool = True,
    start: Literal["tree", "votes"] = "tree",
    order: int = 2,
    iterations: int | None = None,
    text: bool = False,
    text_model: str | None = None,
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
) -> Release:
    """Make a data set to publish: splits, individual answers, a data card and baselines. See docs/release.md.

    Args:
        answers: Files, frames, a study folder, or what `read` returned.
        items: The table of items, whose text is released. See `read`.
        controls: The control items' right answers, on which annotators are screened.
        title: The data set's name. By default, the study's.
        license: Its licence, as Hugging Face names it, such as "cc-by-4.0".
        column: Further columns of the items to release.
        split: A column of the items that says train, validation or test, in place of drawn splits.
        sizes: The proportions of train, validation and test.
        seed: Fixes the splits and the pseudonyms.
        annotators: A table of annotators, with the columns `by`.
        by: Columns of `annotators`, or questions of the study's questionnaire, to count in the card.
        free_text: Release what people wrote in their own words too. It can identify them.
        distance: See `agreement`.
        rule, bar: See `screen`. Without controls, nobody is screened by default.
        model, cut, context, start, order, iterations: See `aggregate`.
        machines, text, text_model: See `aggregate`. They help the training labels only.
        item, annotator, answer, question, where, format, separator, encoding: See `read`.
        labels, scheme, scale, known, participants: See `read`.

    Returns:
        The tables `.splits` and `.answers`, the `.card` and the `.croissant` metadata.

    Example:
        >>> result = descant.release("answers.csv", controls="controls.csv", title="Pilot", license="cc-by-4.0")
        >>> list(result.splits)
        ['train', 'validation', 'test']
        >>> folder = result.write("release")
    """
    arguments = given(release, locals())
    check_options(arguments, sizes)
    questions = released_questions({name: value for name, value in arguments.items() if name not in HELPERS})
    helpers = list(dict.fromkeys(what for name, what in HELPERS.items() if name in arguments))
    helped = helped_questions(arguments, questions) if helpers else None

    loader, folder = Loader(encoding), study_folder(answers)
    task = None if folder is None else served_task(folder)
    first, rows = next(iter(questions.values())).kept, answered_rows(questions)
    own = own_columns(arguments, folder, loader, first.items["item"].gather(rows))
    if split is None:
        strata = np.hstack([found.strata() for found in questions.values()])
        splits = draw_splits(first.items[rows], strata[rows], sizes, seed)
    else:
        splits = given_splits(own[split], first.items[rows])
    contents = Contents(questions, helped, own.select(pl.selectors.by_name(*several(column))), splits, seed)
    warn_of_gaps(contents, sizes if split is None else (0, 0, 0))
    about = card.About(
        title or (task.settings.title if task else "Untitled data set"),
        license,
        task,
        {name: people_by(name, arguments, loader, questions) for name in several(by)},
        helpers if helped else [],
    )
    return Release(contents, about, (*first.account.files, *loader.files, *map(str, paths_of(machines))))


def check_options(arguments: Arguments, sizes: Sequence[float]) -> None:
    if len(sizes) != len(SPLITS) or not np.isfinite(sizes).all() or min(sizes) < 0 or not sum(sizes):
        raise InputError(
            f"{option('sizes')} takes three proportions, for train, validation and test, such as 80 10 10."
        )
    if "split" in arguments and "sizes" in arguments:
        raise InputError(f"{option('split')} fixes the splits, so leave out {option('sizes')}.")
    if "annotators" in arguments and "by" not in arguments:
        raise InputError(f"{option('annotators')} needs {option('by')}: its columns to count in the card.")
    if arguments.get("seed", 0) < 0:
        raise InputError(f"{option('seed')} must be 0 or more.")


def released_questions(arguments: Arguments) -> dict[str, Findings]:
    def findings(question: Screened) -> Findings:
        if question.kind.context_is_text:  # held-out labels rest on people's answers alone
            question = replace(question, options=replace(question.options, context=False))
        # Here `by` counts people, and groups no items.
        return findings_of(question, {name: value for name, value in arguments.items() if name != "by"})

    questions = each_question(read_and_screen(arguments, [arguments.get("model")]), findings)
    if public := {name: found for name, found in questions.items() if not found.withheld}:
        return public
    raise InputError(
        f"These answers are free text, which can identify its writers. To release it, give {option('free_text', True)}."
    )


def helped_questions(arguments: Arguments, unhelped: Mapping[str, Findings]) -> dict[str, Findings] | None:
    """None, with a warning, if the help changes nothing."""
    with collected_warnings():  # the first fit has given them
        questions = released_questions(arguments)
    pairs = ((questions[name].aggregation.estimate, found.aggregation.estimate) for name, found in unhelped.items())
    if not all(np.array_equal(helped.shares, plain.shares, equal_nan=True) for helped, plain in pairs):
        return questions
    named = " and ".join(option(name) for name in HELPERS if name in arguments)
    warn(f"With {named} the labels are the same, so the release rests on people's answers alone.")
    return None


def served_task(folder: Path) -> card.ServedTask:
    from descant.server.content import PageContent  # slow to import

    content = PageContent(read_materials(folder))
    prompts = {question.name: content.prompt(question) for question in content.settings.questions}
    return card.ServedTask(content.settings, content.words["instructions"], prompts, (folder / "machines.csv").exists())


def own_columns(arguments: Arguments, folder: Path | None, loader: Loader, ids: pl.Series) -> pl.DataFrame:
    """The columns of the items' table that were asked for, as text, with a row for each of the `ids`."""
    names = dict.fromkeys([*several(arguments.get("column")), *several(arguments.get("split"))])
    source = arguments.get("items", folder and folder / "items.csv")
    if not names:
        return pl.DataFrame()
    if source is None:
        raise InputError(f"The column {next(iter(names))!r} must come from a table of items. Give {option('items')}.")
    sheet = loader.load(source, "items")
    rows = ids.replace_strict(sheet.text(item_column(sheet)), range(len(sheet)), default=None, return_dtype=pl.Int64)
    return pl.DataFrame({name: sheet.text(sheet.require(name)).gather(rows) for name in names})


def people_by(name: str, arguments: Arguments, loader: Loader, questions: Mapping[str, Findings]) -> pl.Series:
    """The group of each person whose answers are released."""
    sheet, first = annotator_groups({**arguments, "by": name}, loader), next(iter(questions.values())).kept
    if sheet is None:
        raise InputError(
            f"{option('by', name)} is no question of a study's questionnaire. Give a table of people that has this "
            f"column with {option('annotators')}."
        )
    codes = np.unique(np.concatenate([found.kept.shard.annotator for found in questions.values()]))
    groups, ids = read_groups(first, sheet, name).gather(codes), first.codebook.annotators.gather(codes).implode()
    gone = sheet.filter(withdrawals(sheet))
    if any(gone.text(column).str.strip_chars().is_in(ids).any() for column in gone.columns):
        raise InputError(
            f"{sheet.name} says that someone withdrew consent, and their answers would be released. "
            f"Give that file as {option('participants')} too, which leaves them out."
        )
    return groups


def warn_of_gaps(contents: Contents, sizes: Sequence[float]) -> None:
    if empty := [name for code, name in enumerate(SPLITS) if sizes[code] and code not in contents.splits.codes]:
        warn(
            f"No item is left for {' or '.join(empty)}, since each document and each text stays in one split. "
            f"To divide the items yourself, name a column with {option('split')}."
        )
    if seen := int(contents.splits.seen.sum()):
        warn(f"Held-out items whose text also occurs in train, marked in the column `seen_in_train`: {seen:,}.")
    if not {"text", "media"} & {*contents.first.items.columns}:
        warn(f"The items have no text, so only their ids are released. Give a column `text` in {option('items')}.")
