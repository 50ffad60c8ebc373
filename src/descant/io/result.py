"""What every public function's result can do: summarise itself, write itself, and show itself."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from descant.core.dataset import Account
from descant.io.authorship import ANALYSIS
from descant.io.writing import FileContent, write_files

ROWS_IN_NOTEBOOK = 10


class Result:
    """A dataclass that derives from this passes `repr=False`, or it would print all of its arrays."""

    # The attributes that a repr gives by value, and those that it names and a notebook shows.
    figures: ClassVar[tuple[str, ...]] = ()
    shown: ClassVar[tuple[str, ...]] = ()
    # A file is replaced only by a result with the same writer.
    writer: ClassVar[str] = ANALYSIS

    def summary(self) -> str:
        """What the command prints."""
        raise NotImplementedError

    def facts(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        raise NotImplementedError

    def files(self) -> Mapping[str, FileContent]:
        """What `write` writes, by file name. None stands for a file that this result lacks."""
        raise NotImplementedError

    def input_paths(self) -> Iterable[str]:
        """The files that were read, which are never written over. Many results list them as `inputs`."""
        return getattr(self, "inputs", ())

    def write(self, out: str | PathLike[str]) -> Path:
        """Write all files into the folder `out`, or none if one fails. Returns the folder."""
        files = self.files()
        stale = earlier_tables(out) if "run.json" in files else {}
        return write_files(out, {**stale, **files}, self.input_paths(), writer=self.writer)

    def __repr__(self) -> str:
        values = ((name, getattr(self, name)) for name in self.figures)
        figures = [f" {name}={round(value, 3) if isinstance(value, float) else value!r}" for name, value in values]
        members = ", ".join(f".{name}" for name in (*self.shown, "summary()"))
        return f"<{type(self).__name__}{''.join(figures)}: see {members}>"

    def _repr_html_(self) -> str:
        parts = [f'<pre style="white-space: pre-wrap">{escape(self.summary())}</pre>']
        for name in self.shown:
            if isinstance(table := getattr(self, name), pl.DataFrame):
                with pl.Config(tbl_rows=ROWS_IN_NOTEBOOK, float_precision=3, tbl_hide_column_data_types=True):
                    parts.append(f"<p><code>.{name}</code></p>{table._repr_html_()}")
        # Notebooks read text between dollar signs as mathematics, unless told otherwise.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def account_lines(account: Account) -> list[str]:
    """How every summary begins: what became of the rows, and which columns were taken for what."""
    return [f"{account}.", *account.describe_columns().splitlines()]


def earlier_tables(out: str | PathLike[str]) -> dict[str, None]:
    """The tables of an earlier run in this folder, to be removed so that none passes for this run's."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        names = map(Path, json.loads(Path(out, "run.json").read_bytes())["files"])
        return dict.fromkeys(name.as_posix() for name in names if not name.anchor and ".." not in name.parts)
    return {}
