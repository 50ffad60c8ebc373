"""Brings the media files that items and controls name into the study folder."""

import hashlib
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

import polars as pl

from descant.core.errors import InputError
from descant.core.paths import user_path
from descant.core.progress import track
from descant.study.playback import check_playback


def locate_media(table: pl.DataFrame, source: object, media: dict[str, Path]) -> pl.DataFrame:
    """Adds each file to `media` under its name in the study folder: a hash, since a name may tell the answer."""
    if "media" not in table:
        return table
    base = user_path(source).parent if isinstance(source, str | PathLike) else Path()
    names: dict[str, str] = {}
    for item, name in track(table.drop_nulls("media")["item", "media"].rows(), "Finding media"):
        if name in names or name.startswith(("https://", "http://")):
            continue
        path = base / name.strip().replace("\\", "/")
        try:
            with path.open("rb") as file:
                names[name] = f"media/{hashlib.file_digest(file, 'sha256').hexdigest()[:20]}{path.suffix.lower()}"
        except OSError as error:
            raise InputError(
                f"The media file {path} of {item!r} cannot be read: {error.strerror}. "
                "Give its path from the folder of the table that names it."
            ) from None
        media[names[name]] = path
    check_playback({name: media[copy] for name, copy in names.items()})
    return table.with_columns(pl.col("media").replace(names), source_media="media")


@contextmanager
def copied(media: Mapping[str, Path], folder: Path) -> Iterator[None]:
    """Copy the files, and take them away again if that or the work inside fails."""
    new = {folder / name: source for name, source in media.items() if not (folder / name).exists()}
    try:
        for target, source in track(new.items(), "Copying media"):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        yield
    except BaseException as error:
        for target in new:
            with suppress(OSError):
                target.unlink()
        if isinstance(error, OSError):
            raise InputError(f"Nothing was written to {folder}: {error.strerror}. Choose another folder.") from None
        raise
