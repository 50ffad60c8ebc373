"""Every reply, saved as it comes, so that no run asks what an earlier one did."""

import json
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from descant.core.errors import InputError, option

NAME = "replies.jsonl"
HEADER = json.dumps({"format": "descant replies", "version": 1})


class Entry(NamedTuple):
    llm: str
    request: str  # a hash of the prompts and options
    outcome: str  # answered, refused or unusable
    rows: list[dict[str, Any]]
    reply: str
    served_model: str


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path, self.lock = folder / NAME, Lock()
        self.entries: dict[tuple[str, str], Entry] = {}
        first, *lines = (self.path.read_bytes() if self.path.is_file() else b"").splitlines() or [HEADER.encode()]
        if first != HEADER.encode():
            raise InputError(f"{self.path} is not descant's own. Choose another {option('out')}, or move it away.")
        for line in lines:
            with suppress(ValueError, TypeError):  # a line cut short by a crash
                entry = Entry(**json.loads(line))
                self.entries[entry.llm, entry.request] = entry

    def check_writable(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch()
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.path.parent}: {error.strerror}. Choose another {option('out')}."
            ) from None

    def add(self, entry: Entry) -> None:
        """A line break comes first, which also ends a line that was cut short."""
        with self.lock, self.path.open("a", encoding="utf-8") as file:
            file.write(f"{'' if file.tell() else HEADER}\n{json.dumps(entry._asdict())}")
            self.entries[entry.llm, entry.request] = entry
