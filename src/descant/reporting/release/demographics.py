"""Who the annotators were, as counts too large to point at anyone."""

from collections.abc import Iterator, Mapping

import polars as pl

from descant.measures.groups import SMALLEST_GROUP
from descant.reporting.tables import COUNT, NAME, ReportTable, columns_of

REST = "other or not given"


def safe_counts(groups: pl.Series) -> list[tuple[str, int]]:
    """From each person's group. Small groups are pooled, with larger ones if the pool is itself small."""
    sizes = groups.alias("group").drop_nulls().value_counts().sort("count", "group", descending=[True, False])
    shown = [(group, people) for group, people in sizes.iter_rows() if people >= SMALLEST_GROUP]
    # The number of annotators is public, so the rest can always be found by subtraction.
    while shown and 0 < len(groups) - sum(people for _, people in shown) < SMALLEST_GROUP:
        shown.pop()
    rest = len(groups) - sum(people for _, people in shown)
    return [*shown, (REST, rest)] if shown and rest else shown


def demographics(groups: Mapping[str, pl.Series]) -> Iterator[ReportTable]:
    if rows := [(name, *count) for name, people in groups.items() for count in safe_counts(people)]:
        caption = f"Of those whose answers are released. Groups are pooled so that no count is under {SMALLEST_GROUP}."
        yield ReportTable("Annotators", caption, columns_of(rows, {"About": NAME, "Group": NAME, "People": COUNT}))
