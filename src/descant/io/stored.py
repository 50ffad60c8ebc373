"""A study's own typed answers, which need no recognising."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from descant.core.scheme import Scheme, choose_scheme
from descant.io.files.cells import JOINT, as_text
from descant.io.files.splitting import BAR
from descant.io.layouts.rows import ONLY_QUESTION, Rows
from descant.io.side_tables import Declared, Setting

__all__ = ["ONLY_QUESTION", "Declared", "Stored"]


@dataclass(frozen=True, eq=False)
class Stored:
    """`answers` has item, annotator, and labels (a list, or joined by |) or label and value.

    It may have seconds, order and even_round, and has question if there are several.
    """

    name: str
    answers: pl.DataFrame
    items: pl.DataFrame
    controls: pl.DataFrame | None  # item and labels, with a row for each acceptable answer
    questions: Mapping[str, Declared]
    set_aside: Mapping[str, int] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)

    def opened(self, more: Scheme | None) -> tuple[Rows, Setting]:
        """`more` holds labels that the user adds."""
        table = self.answers.with_columns(file=pl.lit(0, pl.UInt32)).with_row_index("row", 1)
        table = table.with_columns(pl.col("^value$").cast(pl.Float64), *map(as_text, table.select("^labels$")))
        if "question" not in table:
            table = table.with_columns(question=pl.lit(next(iter(self.questions))))
        controls = self.controls
        declared: dict[str, Declared] = {}
        for name, question in self.questions.items():
            scheme = choose_scheme(question.scheme, more.labels if more else ()) or question.scheme
            if neutral := question.kind.neutral_label(scheme):
                named = pl.col("labels").fill_null("").replace(["", JOINT], neutral)
                table = table.with_columns(pl.when(question=name).then(named).otherwise("labels"))
                if controls is not None and not declared:  # they are judged on the first question
                    controls = controls.with_columns(named)
                scheme = replace(scheme, labels=(*scheme.labels, neutral), neutral=())
            declared[name] = replace(question, scheme=scheme)
        rows = Rows(table, (self.name,), len(table), one_each=True, pattern=BAR, left_out=self.set_aside)
        return rows, Setting(self.items, controls, None, declared, f"the items of {self.name}")
