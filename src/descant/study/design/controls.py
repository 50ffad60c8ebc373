"""The controls of a new study, written for its scheme or given by its owner."""

import re
from itertools import islice
from pathlib import Path

import polars as pl

from descant.core.dataset import SEPARATOR
from descant.core.errors import InputError, option, warn
from descant.core.scheme import Scheme, fold
from descant.io.files import Loader
from descant.io.files.sheet import Sheet, listing
from descant.io.layouts.columns import ITEM
from descant.io.options import Source
from descant.io.side_tables import parse_keys
from descant.study.design.edits import Edits
from descant.study.design.items import with_cells
from descant.study.design.media import locate_media
from descant.study.design.terms import control_passages, control_terms
from descant.study.items import are_terms, is_japanese, is_story
from descant.study.settings import Settings

TERMS_PER_LABEL = 3
KINDS = ("term", "passage", "attention")
COLUMNS = ("item", "labels", "text", "kind")


def usual_kind(items: pl.DataFrame) -> str:
    return "passage" if is_story(items) or ("text" in items and not are_terms(items["text"])) else "term"


def choose_controls(
    given: Source | None, items: pl.DataFrame, settings: Settings, edits: Edits, loader: Loader, media: dict[str, Path]
) -> pl.DataFrame:
    """The owner's, as given or as edited in the study's folder, or else written ones."""
    scheme = settings.question.as_scheme()
    sheet = None if given is None else loader.load(given, "controls")
    if edits.folder and edits.has("controls.csv"):
        path = edits.folder / "controls.csv"
        edited = Loader(loader.encoding).load(path, "controls")
        if sheet is None or sheet.cells.equals(edited.cells) or not len(edited):
            edits.revised.append(path.name)
        if sheet is None and len(edited):
            sheet, given = edited, path
    if sheet is not None:
        controls = locate_media(given_controls(sheet, items, scheme), given, media)
        # The owner's other columns, such as notes, stay beside their rows.
        read = {*controls.columns} - {"source_media"}
        others = [column for column in sheet.columns if column.key not in read and column != sheet.find(*ITEM)]
        return controls.with_columns(sheet.text(column).alias(column.title or column.key) for column in others)
    if not settings.controls.ratio:
        return pl.DataFrame(schema=dict.fromkeys(COLUMNS, pl.String))
    controls = written_controls(items, scheme, settings.language)
    if bare := [label for label in scheme.labels if label not in controls["labels"]]:
        warn(f"There are no controls for {listing(bare)}. Add your own with {option('controls')}.")
    if is_japanese(items) and settings.language != "ja":
        warn(f"The controls are in English, so they stand out. Give your own with {option('controls')}.")
    return controls


def written_controls(items: pl.DataFrame, scheme: Scheme, language: str) -> pl.DataFrame:
    """A few for each label. A word that is a real item, or that another label has taken, is passed over."""
    kind, rows = usual_kind(items), []
    taken = {fold(text) for text in items["text"].drop_nulls()} if "text" in items else set()
    for turn, label in enumerate(scheme.labels):
        texts = control_terms(label, language) if kind == "term" else control_passages(label, language, turn)
        others = {fold(other) for other in scheme.labels if other != label}
        for text in islice((text for text in texts if fold(text) not in taken | others), TERMS_PER_LABEL):
            taken.add(fold(text))
            rows.append((text, label, text, kind))
    if len({label for _, label, *_ in rows}) < max(len(scheme.labels) / 2, min(len(scheme.labels), 2)):
        raise InputError(
            f"descant cannot write controls for the labels {listing(scheme.labels)}: it knows common emotions in "
            f"English and Japanese, and uses no word that is an item. Give your own with {option('controls')}, in the "
            f"columns labels and text, or use {option('control_ratio', 0)}."
        )
    return pl.DataFrame(rows, dict.fromkeys(COLUMNS, pl.String), orient="row")


def given_controls(sheet: Sheet, items: pl.DataFrame, scheme: Scheme) -> pl.DataFrame:
    """The owner's table. Rows with one id, or without ids one text, are a control with several acceptable answers."""
    if not sheet.find(*ITEM):
        sheet.require("text", "media")
        sheet = with_cells(sheet, {"item": sheet.get("media").fill_null("") + sheet.get("text").fill_null("")})
    table = parse_keys(sheet)
    if table.is_empty():
        raise InputError(f"{sheet.name} lists no controls. Add some, or leave out {option('controls')}.")
    details = pl.exclude("item", "labels").str.strip_chars().replace("", None)
    table = table.with_columns(details.drop_nulls().first().over("item"))
    absent = {name: pl.lit(None, pl.String) for name in COLUMNS if name not in table}
    table = table.with_columns(**absent)
    has_media = pl.col("media").is_not_null() if "media" in table else pl.lit(False)
    table = table.with_columns(
        text=pl.when(has_media).then("text").otherwise(pl.coalesce("text", "item")),
        kind=pl.col("kind").str.normalize("NFKC").str.to_lowercase().fill_null(usual_kind(items)),
    )
    real, keys = set(items["item"]), []
    for row, control in zip(sheet.rows, table.iter_rows(named=True), strict=True):
        where = f"{sheet.name}, row {row}"
        if control["kind"] not in KINDS:
            raise InputError(f"{where}: there is no kind {control['kind']!r}. Choose one of {', '.join(KINDS)}.")
        if control["item"] in real:
            raise InputError(f"{where}: the control {control['item']!r} is also a real item. Remove one of them.")
        keys.append(spelt_key(control["labels"], control.get("options"), scheme, where))
    return table.with_columns(labels=pl.Series(keys)).select(*COLUMNS, pl.exclude(COLUMNS))


def spelt_key(key: str, options: str | None, scheme: Scheme, where: str) -> str:
    """The key as the options spell it. One that nobody could give is refused."""
    offered = {fold(option): option.strip() for option in options.split(SEPARATOR)} if options else scheme.meanings
    parts = [key] if fold(key) in offered else [part for part in re.split(r"[|,;]", key) if part.strip()]
    if not parts and (options or not scheme.neutral):
        raise InputError(f"{where}: the control has no right answer. Fill in its labels.")
    if unknown := [part for part in parts if fold(part) not in offered]:
        raise InputError(
            f"{where}: the answer {unknown[0].strip()!r} is not one of {listing(dict.fromkeys(offered.values()))}. "
            "Correct it, or list the control's own choices in the column options."
        )
    return SEPARATOR.join(filter(None, (offered[fold(part)] for part in parts)))
