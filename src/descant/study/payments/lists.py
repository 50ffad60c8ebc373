"""The files that the owner pastes into the panel."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import polars as pl

from descant.io.writing import FileContent

# The most lines that Prolific takes at once.
BATCH_SIZES = {"approve": 1000, "top-up": 200}
LIST = re.compile(r"(approve|top-up)(-\d+)?\.csv")
RECORDED = "recorded.txt"


def recorded_note() -> str:
    """Its time tells one run's lists from another's, which may hold the same lines."""
    return (
        f"descant made the lists in this folder at {datetime.now(UTC)} and has recorded them as paid. "
        "It will not list them again. Send each once.\n"
    )


def batches(name: str, table: pl.DataFrame, prolific: bool) -> Iterator[pl.DataFrame]:
    """Prolific wants submission ids. It also takes participant ids, but not both in one list."""
    if not prolific or table.is_empty():
        yield table.drop("submission")
        return
    known = pl.col("submission").is_not_null()
    for part in (table.filter(known).drop("participant"), table.filter(~known).drop("submission")):
        yield from part.iter_slices(BATCH_SIZES[name])


def list_files(people: pl.DataFrame, prolific: bool) -> dict[str, str]:
    """The panel takes approvals and bonuses as bare lines, without a header."""
    tables = {
        "approve": people.filter(decision="approve").select("participant", "submission"),
        "top-up": people.filter(pl.col("top_up") > 0).select("participant", "submission", "top_up"),
    }
    return {
        f"{name}{f'-{number}' if number > 1 else ''}.csv": batch.write_csv(include_header=False, float_precision=2)
        for name, table in tables.items()
        for number, batch in enumerate(batches(name, table, prolific), 1)
    }


def clear_earlier_lists(out: Path, own_note: str) -> tuple[dict[str, FileContent], Path | None]:
    """The changes that remove a folder's lists. Recorded ones cannot be made again, so they move to a subfolder."""
    earlier = [path for path in out.glob("*") if LIST.fullmatch(path.name) or path.name == RECORDED]
    changes: dict[str, FileContent] = {path.name: None for path in earlier}
    if RECORDED not in changes or (out / RECORDED).read_bytes() == own_note.encode():
        return changes, None
    kept = next(name for number in count(1) if not (out / (name := f"recorded-{number}")).exists())
    return changes | {f"{kept}/{path.name}": path.read_bytes() for path in earlier}, out / kept
