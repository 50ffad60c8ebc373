"""Ready studies to start from. Each is part of a study.toml, perhaps with controls beside it."""

from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from descant.core.errors import InputError
from descant.core.paths import user_path
from descant.study.settings import check_types, read_toml

FOLDER = Path(str(files(__name__)))
NAMES = sorted(path.stem for path in FOLDER.glob("*.toml"))


def read_template(name: str | PathLike[str]) -> dict[str, Any]:
    """A ready study, or the settings of an earlier one: its folder or its study.toml."""
    path = FOLDER / f"{name}.toml" if name in NAMES else user_path(name)
    path = path / "study.toml" if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"There is no template {str(name)!r}. Choose one of {', '.join(NAMES)}, or a study.toml.")
    template = read_toml(path)
    check_types(template, str(path))
    template.pop("version", None)
    # These belong to one study alone.
    template.get("budget", {}).pop("places", None)
    template.get("panel", {}).pop("completion_code", None)
    return template


def template_controls(name: object) -> Path | None:
    path = FOLDER / f"{name}.csv"
    return path if name in NAMES and path.exists() else None
