"""Writes results whole or not at all, never over the user's own files, and so that no spreadsheet runs a cell."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, cast

import polars as pl

from descant.core.errors import InputError, option, warn
from descant.core.paths import user_path
from descant.core.phrases import quoted
from descant.io.authorship import ANALYSIS, EARLIER, RECORD, Authorship, digest, read_record
from descant.io.files.cells import guard

# A table, text, bytes, JSON, a table too large for memory in pieces, or None to remove an earlier run's file.
FileContent = pl.DataFrame | str | bytes | dict[str, Any] | Iterable[pl.DataFrame] | None

# As many as float32 holds. They are significant digits, so a small probability stays what it is.
DIGITS = 7
ROWS_AT_ONCE = 1_000_000


class ScratchFile:
    """A file in the scratch folder. It is hashed as it is written, since it may be too large to read again quickly."""

    def __init__(self, path: Path, content: FileContent) -> None:
        self.path, self.sha256 = path, hashlib.sha256()
        if isinstance(content, dict):
            content = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
        if isinstance(content, pl.DataFrame):
            content = content.iter_slices(ROWS_AT_ONCE) if len(content) else [content]
        with path.open("wb") as self.file:
            if isinstance(content, str | bytes):
                self.write(content.encode() if isinstance(content, str) else content)
            else:
                for n, piece in enumerate(content or ()):
                    presentable(piece).write_csv(cast(BinaryIO, self), include_header=n == 0)

    def write(self, data: bytes) -> int:
        self.sha256.update(data)
        return self.file.write(data)

    def flush(self) -> None:
        self.file.flush()


# By the names that they are to have. None removes the file of that name.
ScratchFiles = dict[str, ScratchFile | None]


def write_files(
    out: str | PathLike[str],
    files: Mapping[str, FileContent],
    inputs: Iterable[str] = (),
    *,
    writer: str = ANALYSIS,
    revised: Collection[str] = (),
    remedy: str | None = None,
) -> Path:
    """Writes each file under the folder `out`. If one fails or is interrupted, the folder stays as it was.

    Only what the same `writer` wrote, and nobody has changed since, is replaced or removed. The exceptions are the
    files named in `revised`, whose present content the caller has read and carried over. They stay the user's.
    `remedy` ends a refusal, if the user named the place by something other than `out`.
    """
    folder, remedy = user_path(out), remedy or f"Choose another {option('out')}"
    sources = [Path(path) for path in inputs if Path(path).exists()]
    is_input = {name: any((folder / name).exists() and (folder / name).samefile(s) for s in sources) for name in files}
    is_input |= dict.fromkeys(revised, False)
    # An input that bears the name of a stale result is simply left alone.
    files = {name: content for name, content in files.items() if content is not None or not is_input[name]}
    for name in files:
        if is_input[name]:
            raise InputError(f"{folder / name} is an input, and would be overwritten. {remedy}.")
        if (folder / name).is_dir():
            raise InputError(f"{folder / name} is a folder, and a file is to go there. {remedy}.")
    if folder.exists() and not folder.is_dir():
        what = "an input" if any(map(folder.samefile, sources)) else "a file"
        raise InputError(f"{folder} is {what}, but {option('out')} names the folder to write into. {remedy}.")
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".descant-", dir=folder) as scratch:
            drafts: ScratchFiles = {
                name: None if content is None else ScratchFile(Path(scratch, str(n)), content)
                for n, (name, content) in enumerate(files.items())
            }
            drafts, record, doubtful = permitted(drafts, folder, writer, revised, remedy)
            entries = {name: entry._asdict() for name, entry in sorted(record.items())}
            swap_in(drafts | {RECORD: ScratchFile(Path(scratch, RECORD), entries)}, folder, Path(scratch), doubtful)
    except BaseException as error:
        for path in made:
            with suppress(OSError):
                path.rmdir()
        if isinstance(error, OSError):
            raise InputError(f"Nothing was written to {folder}: {error.strerror or error}. {remedy}.") from None
        raise
    if doubtful:
        warn(f"Moved to {folder / EARLIER}, in case you had edited what release 0.1 wrote: {quoted(doubtful)}.")
    return folder


def permitted(
    drafts: ScratchFiles, folder: Path, writer: str, revised: Collection[str], remedy: str
) -> tuple[ScratchFiles, dict[str, Authorship], list[str]]:
    """The drafts to move in, the folder's record after that, and the old files to keep. Refuses to lose work."""
    hashes = {name: draft.sha256 for name, draft in drafts.items() if draft and name not in revised}
    new = {name: Authorship(writer, sha256.hexdigest()) for name, sha256 in hashes.items()}
    old = {name: digest(folder / name) for name in drafts if name not in revised and (folder / name).exists()}
    record = read_record(folder)
    foreign = [name for name in old if name not in record or not record[name].covers(writer, old[name])]
    changed = [name for name in old if name not in new or new[name].sha256 != old[name]]
    if lost := [name for name in changed if name in foreign and name in new]:
        entry, others = record.get(lost[0]), f" (and so would {', '.join(lost[1:])})" if lost[1:] else ""
        if entry is None:
            why = "is not known to be descant's own"
        else:
            why = "has been changed since descant wrote it" if entry.writer == writer else "comes from another command"
        raise InputError(f"{folder / lost[0]} {why}, and would be overwritten{others}. {remedy}, or move it away.")
    drafts = {name: draft for name, draft in drafts.items() if name not in foreign}
    doubtful = [name for name in changed if name in drafts and record[name].inferred]
    if any((folder / EARLIER / name).exists() for name in doubtful):
        raise InputError(f"{folder / EARLIER} would be overwritten. {remedy}, or move it away.")
    record = {name: entry for name, entry in record.items() if name not in drafts}
    return drafts, record | {name: entry for name, entry in new.items() if name in drafts}, doubtful


def swap_in(drafts: ScratchFiles, folder: Path, scratch: Path, doubtful: Collection[str]) -> None:
    """The files that are replaced are kept until every draft has been moved, and the doubtful ones for good."""
    moves: list[tuple[Path, Path]] = []
    for n, (name, draft) in enumerate(drafts.items()):
        if (folder / name).exists():
            moves.append((folder / name, folder / EARLIER / name if name in doubtful else scratch / f"{n}.old"))
        if draft:
            moves.append((draft.path, folder / name))
    begun = 0
    try:
        for source, target in moves:
            begun += 1
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
    except BaseException:
        for source, target in reversed(moves[:begun]):
            if not source.exists():
                target.replace(source)
        raise


def as_csv(table: pl.DataFrame, header: bool = True) -> str:
    """For a list that a platform wants without a header."""
    return presentable(table).write_csv(include_header=header)


def presentable(table: pl.DataFrame) -> pl.DataFrame:
    titles = guard(pl.Series(table.columns, dtype=pl.String))
    return pl.DataFrame([presentable_column(column).alias(title) for column, title in zip(table, titles, strict=True)])


def presentable_column(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.String | pl.Categorical | pl.Enum):
        text = guard(column.cast(pl.String))
        return text.replace("", None) if text.str.len_bytes().min() == 0 else text
    if column.dtype == pl.Float64 and column.name != "position":  # positions are the user's, and must stay apart
        column = column.round_sig_figs(DIGITS).zip_with(column.abs() < 10**DIGITS, column.round())
    return column.fill_nan(None) if column.dtype.is_float() and column.is_nan().any() else column
