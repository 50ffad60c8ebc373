"""Makes one study of several files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl

from descant.core.errors import option, warn
from descant.io.encode.codes import encode_text
from descant.io.files import split_part
from descant.io.files.cells import JOINT, as_text
from descant.io.files.splitting import BAR, Splitter
from descant.io.layouts.fields import answered
from descant.io.layouts.rows import DUPLICATE, ONLY_QUESTION, SKIPPED, Blank, Rows

TEXTUAL = ("item", "annotator", "labels", "label", "record", "question")


def combine(files: Sequence[Rows], digests: Sequence[str | None], annotator: str | None) -> Rows:
    """A record that several files hold counts once, and so does a file whose digest repeats."""
    rows = stack(files, digests) if len(files) > 1 else files[0]
    by_file = annotator == "file" and "annotator" not in rows.table
    if len(files) > 1:
        rows = match_items(rows)
        if annotator is None and is_one_file_each(rows):
            warn(f"Each file was taken for one annotator's work. If that is wrong, give {option('annotator', 'none')}.")
            by_file = True
    if by_file and "record" in rows.table:  # two people's records may look alike
        rows = replace(rows, table=rows.table.with_columns(record=pl.format("{} {}", "file", "record")))
    rows = without_duplicates(rows)
    if not by_file and not (len(files) > 1 and rows.serial_annotators):
        return rows
    owner = pl.lit(pl.Series(owners(rows.names))).gather(pl.col("file"))
    person = owner if by_file else pl.concat_str(owner, "annotator", separator=" ")
    return replace(rows, table=rows.table.with_columns(annotator=person))


def owners(names: Sequence[str]) -> list[str]:
    """Whose each file is: by the name of the sheet or the file, or else of its folder."""
    parts = [split_part(name, Path()) for name in names]
    paths = [path / (part or "") for path, part in parts]
    short = [path.name if part and not path.suffix else path.stem for path, (_, part) in zip(paths, parts, strict=True)]
    options = (short, [path.parent.stem for path in paths])
    return next((own for own in options if len(set(own)) == len(set(names)) and all(own)), list(names))


def stack(files: Sequence[Rows], digests: Sequence[str | None]) -> Rows:
    patterns, blanks = {rows.pattern for rows in files}, {rows.blank for rows in files}
    tables = []
    for n, rows in enumerate(files):
        table = rows.table.with_columns(*(as_text(rows.table[name]) for name in TEXTUAL if name in rows.table))
        table = table.with_columns(
            *map(without_decimals, table.select("^(item|annotator)$")), file=pl.lit(n, pl.UInt32)
        )
        if "question" not in table and any(other.questions for other in files):
            table = table.with_columns(
                question=pl.lit(
                    rows.taken["answer"][0].title if len(rows.taken.get("answer", ())) == 1 else ONLY_QUESTION
                )
            )
        if len(blanks) > 1 and rows.blank is Blank.SKIP_UNLESS_SETS:
            table = table.with_columns(**answered(table["labels"], table.get_column("reason", default=None), BAR))
        if len(patterns) > 1 and "labels" in table:
            codes, cells = encode_text(table["labels"])
            table = table.with_columns(labels=as_text(Splitter.learn(cells, rows.pattern).split(cells)).gather(codes))
        if "labels" in table:
            table = table.with_columns(pl.col("labels").fill_null(""))
        if digests[n] and digests[n] in digests[:n]:
            table = table.with_columns(reason=pl.lit(DUPLICATE)).drop("^record$")
        tables.append(table)
    types = [rows.id_types for rows in files]
    return Rows(
        pl.concat(tables, how="diagonal_relaxed"),
        tuple(rows.name for rows in files),
        sum(rows.read for rows in files),
        all(rows.one_each for rows in files),
        patterns.pop() if len(patterns) == 1 else JOINT,
        all(rows.serial_items for rows in files),
        all(rows.serial_annotators for rows in files),
        files[0].blank if len(blanks) == 1 else Blank.NONE_OF_THESE,
        tuple(dict.fromkeys(question for rows in files for question in rows.questions)),
        are_spans=any(rows.are_spans for rows in files),
        merged=sum(rows.merged for rows in files),
        left_out=sum((Counter(rows.left_out) for rows in files), Counter[str]()),
        columns={name: roles for rows in files for name, roles in rows.columns.items()},
        id_types={name: dtype for name, dtype in types[0].items() if all(own.get(name) == dtype for own in types)},
    )


def are_floats(ids: pl.Series) -> bool:
    """pandas writes the id 7 as 7.0 if its column has a gap, which may be so in only one of the files."""
    return ids.dtype == pl.String and all(some.str.contains(r"^\d+\.0$").all() for some in (ids.head(1), ids))


def without_decimals(ids: pl.Series) -> pl.Series:
    return ids.str.strip_suffix(".0") if are_floats(ids) else ids


def without_duplicates(rows: Rows) -> Rows:
    """Of a record's copies the latest counts, and one that has since been rejected is the latest."""
    if "record" not in rows.table:
        return rows
    table = rows.table.filter(pl.col("record").is_not_null())
    reason = pl.col("reason") if "reason" in table else pl.lit(None, pl.String)
    copies = table.group_by("record", "file", "row").agg(
        pl.col("^updated$").max(),
        judged=(reason.is_not_null() & (reason != SKIPPED)).any(),
        answers=reason.is_null().sum(),
        content=pl.col("labels").max(),
    )
    merits = [name for name in ("updated", "judged", "answers", "content") if name in copies]
    copies = copies.sort(*merits, "file", "row", descending=[True] * len(merits) + [False] * 2, nulls_last=True)
    extra = copies.filter(~pl.col("record").is_first_distinct()).select("file", "row", copy=pl.lit(DUPLICATE))
    table = rows.table.join(extra, on=["file", "row"], how="left", maintain_order="left")
    return replace(rows, table=table.with_columns(reason=pl.coalesce("copy", reason)).drop("copy"))


def match_items(rows: Rows) -> Rows:
    """Where two projects numbered the same texts differently, the text is the item."""
    content = next((name for name in ("text", "media") if name in rows.table), None)
    if not rows.serial_items or content is None or rows.table[content].has_nulls():
        return rows
    pairs = rows.table.select("file", "item", content).unique()
    clash = pairs.group_by("item").agg(pl.col(content).n_unique())[content].max() != 1
    texts = pairs.group_by(content).agg(files=pl.col("file").n_unique(), repeated=pl.col("item").is_duplicated().any())
    renumbered = len(texts.filter(pl.col("files") > 1, ~pl.col("repeated")))
    if not clash and 2 * renumbered <= pairs.group_by("file").len()["len"].to_numpy().min():
        return rows
    warn(
        f"The files number their items differently, so items were matched by {content}. "
        f"{option('item')} chooses another key."
    )
    return replace(rows, table=rows.table.with_columns(item=content))


def is_one_file_each(rows: Rows) -> bool:
    """Whether files that do not tell people apart each answer the same items once."""
    if "annotator" in rows.table:  # separate installations of Label Studio call everyone 1
        people = rows.table["annotator"].drop_nulls().unique()
        if len(people) != 1 or not people[0].isdigit() or "record" not in rows.table:
            return False
    table = without_duplicates(rows).counted()
    if table.select(pl.struct("file", "item", "^(label|question)$").is_duplicated().any()).item():
        return False
    items = [part["item"].unique() for part in table.partition_by("file")[:20]]
    overlaps = [np.mean(a.is_in(b.implode()).to_numpy()) for a, b in combinations(sorted(items, key=len), 2)]
    return max(overlaps, default=0) > 0.5
