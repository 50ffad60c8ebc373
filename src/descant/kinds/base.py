"""What every kind of answer must say about itself."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Kind:
    name: ClassVar[str]  # in study.toml and run.json
