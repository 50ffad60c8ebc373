"""The comparison of filters, against any number of reference lexicons."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import polars as pl

from descant.io.options import Source
from descant.measures.filters import FilterComparison, compare_filters, named


def compare_against(tasks: Sequence[Source], references: Sequence[Source], **options: Any) -> FilterComparison:
    """With several references, each task appears once for each, as 'task against reference'."""
    if len(references) < 2:
        return compare_filters(tasks, *references, **options)
    parts = [
        compare_filters({f"{task} against {name}": source for task, source in named(tasks).items()}, lexicon, **options)
        for name, lexicon in named(references).items()
    ]
    names = [field.name for field in fields(FilterComparison) if field.name != "inputs"]
    tables = {name: pl.concat([getattr(part, name) for part in parts], how="diagonal_relaxed") for name in names}
    return FilterComparison(**tables, inputs=tuple(path for part in parts for path in part.inputs))
