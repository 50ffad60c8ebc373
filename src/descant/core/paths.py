"""Paths as users give them."""

import os
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder. `Path.expanduser` would fail on a name such as Excel's '~$answers.xlsx'."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
