"""Puts a release's tables together, split by split."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from descant.core.arrays import Ints
from descant.core.dataset import Question, folder_names
from descant.core.errors import InputError, option
from descant.reporting.findings import Findings, paper_tables, titled_by_question
from descant.reporting.release.columns import ITEM_COLUMNS, ColumnGroup, fresh_pseudonyms, known_columns, one_column
from descant.reporting.release.splits import SPLITS, TRAIN, Splits
from descant.reporting.tables import COUNT, ReportColumn, ReportTable

# The name of the one table of answers that span the splits.
UNSPLIT = "full"


def answered_rows(questions: Mapping[str, Findings]) -> Ints:
    return np.flatnonzero(sum(found.aggregation.answer_counts for found in questions.values()))


@dataclass(frozen=True, eq=False)
class Contents:
    questions: Mapping[str, Findings]  # fitted to people's answers alone
    # The same with the help of text or machines, for the training split only.
    helped: Mapping[str, Findings] | None
    extra: pl.DataFrame  # the owner's further columns, with a row for each answered item
    splits: Splits
    seed: int

    @property
    def first(self) -> Question:
        return next(iter(self.questions.values())).kept

    @cached_property
    def rows(self) -> Ints:
        return answered_rows(self.questions)

    @cached_property
    def split_of_item(self) -> Ints:
        """For all items; -1 for one without answers."""
        codes = np.full(len(self.first.items), -1)
        codes[self.rows] = self.splits.codes
        return codes

    @cached_property
    def item_columns(self) -> list[ColumnGroup]:
        columns = known_columns(self.first.items[self.rows], ITEM_COLUMNS)
        columns += [one_column(each.name, "From the authors' table of items.", each) for each in self.extra]
        if self.splits.seen.any():
            columns.append(
                one_column("seen_in_train", "A held-out item whose text is also in train.", self.splits.seen)
            )
        for name, found in self.questions.items():
            results = found.item_columns()
            if self.helped:
                helped = {each.name: each.table for each in self.helped[name].item_columns()}
                results = [self._helped_in_train(each, helped.get(each.name, each.table)) for each in results]
            results += decision_columns(found)
            prefix = f"{name}." if len(self.questions) > 1 else ""
            columns += [each._replace(table=each.table[self.rows]).prefixed(prefix) for each in results]
        names = Counter(name for each in columns for name in each.table.columns)
        if twice := [name for name, times in names.items() if times > 1]:
            raise InputError(
                f"Two columns would be called {twice[0]!r}. Rename one, or leave it out of {option('column')}."
            )
        return columns

    def _helped_in_train(self, columns: ColumnGroup, helped: pl.DataFrame) -> ColumnGroup:
        is_train = pl.Series(self.split_of_item == TRAIN)
        mixed = (pl.when(is_train).then(helped[each.name]).otherwise(each).alias(each.name) for each in columns.table)
        return columns._replace(table=pl.select(mixed))

    @cached_property
    def answer_columns(self) -> dict[str, list[ColumnGroup]]:
        """By question."""
        columns = {name: found.answer_columns() for name, found in self.questions.items()}
        shards = {name: found.kept.shard for name, found in self.questions.items()}
        if self.first.task.anonymous:
            return columns
        rows = ((shards[name].annotator, joined(said)) for name, said in columns.items())
        pseudonyms = fresh_pseudonyms(rows, len(self.first.codebook.annotators), self.seed)
        meaning = "A pseudonym that is used in this release only."
        for name, said in columns.items():
            said.append(one_column("annotator", meaning, pseudonyms.gather(shards[name].annotator)))
        return columns

    @cached_property
    def folders(self) -> dict[str, list[ColumnGroup]]:
        """The columns of each folder of Parquet files."""
        several = len(self.questions) > 1
        names = (f"answers-{folder}" if several else "answers" for folder in folder_names(self.questions).values())
        return {"data": self.item_columns} | dict(zip(names, self.answer_columns.values(), strict=True))

    @cached_property
    def tables(self) -> dict[str, dict[str, pl.DataFrame]]:
        """By folder and split. An empty split has no table, since loaders refuse an empty file."""
        data, *answers = self.folders
        tables = {data: by_split(joined(self.folders[data]), self.splits.codes)}
        for folder, found in zip(answers, self.questions.values(), strict=True):
            table, item = joined(self.folders[folder]), found.kept.shard.item
            # Within an item, answers lie in the order of their real ids until they are sorted.
            order = np.lexsort([*(column.rank("dense").to_numpy() for column in table.select("^annotator$")), item])
            table, codes = table[order], self.split_of_item[item[order]]
            tables[folder] = by_split(table, codes) if "item" in table else {UNSPLIT: table}
        return tables

    @property
    def split_table(self) -> ReportTable:
        """The items, answers and labels in each split."""
        data, *answers = self.tables.values()
        names = [name for each in self.item_columns if each.name.endswith("label_LABEL") for name in each.table.columns]
        answers = [each for each in answers if UNSPLIT not in each]
        titles = ["Items", *["Answers"] * bool(answers), *(name.replace("label_", "", 1) for name in names)]
        columns = [ReportColumn("Count", titles)]
        for split, table in data.items():
            answered = [sum(len(each.get(split, ())) for each in answers)] * bool(answers)
            columns.append(ReportColumn(split, [len(table), *answered, *(table[name].sum() for name in names)], COUNT))
        caption = self.splits.how + " A label's row counts the items that have it." * bool(names)
        return ReportTable("Splits", caption, columns)

    @cached_property
    def results(self) -> list[ReportTable]:
        return paper_tables(self.questions)

    @cached_property
    def baselines(self) -> list[ReportTable]:
        split = self.split_of_item
        return titled_by_question({name: found.baselines(split) for name, found in self.questions.items()})


def decision_columns(found: Findings) -> list[ColumnGroup]:
    """Without the adjudicators' names and reasons."""
    if (decisions := found.aggregation.decisions) is None:
        return []
    decided = found.by_item(decisions)["decision"]
    return [one_column("decision", "What an adjudicator decided, if one did. It changes no other column.", decided)]


def joined(columns: Sequence[ColumnGroup]) -> pl.DataFrame:
    return pl.DataFrame([column for each in columns for column in each.table])


def by_split(table: pl.DataFrame, codes: Ints) -> dict[str, pl.DataFrame]:
    return {name: table.filter(codes == code) for code, name in enumerate(SPLITS) if code in codes}
