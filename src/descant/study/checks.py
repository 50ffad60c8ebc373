"""Checks a study before it is served."""

from pathlib import Path

import polars as pl

from descant.core.dataset import SEPARATOR
from descant.core.errors import InputError, warn
from descant.core.progress import track
from descant.core.scheme import fold
from descant.io.authorship import digest
from descant.study.folder import Materials
from descant.study.playback import MEDIA_TYPES
from descant.study.reading import study_checks


def media_hashes(materials: Materials) -> dict[str, str]:
    hashes, folder = {}, materials.folder.resolve()
    listed = materials.catalogue.drop_nulls("media").unique("media", keep="first", maintain_order=True)
    for item, name, control in track(listed.select("item", "media", "control").rows(), "Checking media"):
        path = (folder / name).resolve()
        where = f"{materials.folder / ('controls.csv' if control else 'items.csv')}, item {item!r}"
        if not path.is_relative_to(folder) or not path.is_file():
            raise InputError(
                f"{where}: {name} is not a file inside the study folder. Copy it there, and give its path from there."
            )
        if Path(name).suffix.lower() not in MEDIA_TYPES:
            raise InputError(f"{where}: browsers cannot show {name}. Convert it to one of {' '.join(MEDIA_TYPES)}.")
        hashes[name] = digest(path)
    return hashes


def check_controls(materials: Materials) -> None:
    catalogue, folder = materials.catalogue, materials.folder
    if len(twice := catalogue.filter(pl.col("item").is_duplicated())):
        raise InputError(f"{folder}: {twice['item'][0]!r} is both an item and a control. Give the control another id.")
    if not materials.settings.controls.ratio:
        return
    controls, asked = catalogue.filter("control"), catalogue.filter("ask")
    if controls.is_empty():
        warn(f"{folder} has no controls, so nobody can be screened. Add controls.csv, or set controls.ratio to 0.")
        return
    if asked["media"].is_not_null().all() and controls["media"].is_null().any():
        warn("Every item has media but some controls have none, so they stand out. Give them media in controls.csv.")
    check_control_keys(materials, controls)


def check_control_keys(materials: Materials, controls: pl.DataFrame) -> None:
    assert materials.controls is not None
    path, scheme = materials.folder / "controls.csv", materials.settings.question.as_scheme()
    for row in materials.controls.to_dicts():
        materials.stimuli.check_control(row["labels"], row.get("options"), f"{path}, item {row['item']!r}")
    checks, _ = study_checks(materials, pl.DataFrame(schema=dict.fromkeys(("item", "annotator", "labels"), pl.String)))
    own_options = dict(controls.select("item", "options").iter_rows())
    for item, keys in zip(checks.controls["item"], checks.keys, strict=True):
        shown = own_options[item].split(SEPARATOR) if own_options[item] else scheme.labels
        offered = {scheme.meanings.get(option, option) for option in map(fold, shown)}
        if not any(key <= offered for key in keys):
            raise InputError(
                f"{path}, item {item!r}: its right answer is not among the options {', '.join(shown)}, so nobody could "
                "pass. Correct `labels`, or list its own options in `options`."
            )


def checked_catalogue(materials: Materials) -> pl.DataFrame:
    """The catalogue with the hashes of its media, if it can be served."""
    check_controls(materials)
    hashes = pl.col("media").replace_strict(media_hashes(materials), default=None, return_dtype=pl.String)
    return materials.catalogue.with_columns(media_sha256=hashes)
