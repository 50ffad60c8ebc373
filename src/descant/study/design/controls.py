"""The controls of a new study, written for its scheme or given by its owner."""

import re
from pathlib import Path

import polars as pl

from descant.core.dataset import SEPARATOR
from descant.core.errors import InputError, option, warn
from descant.core.phrases import quoted
from descant.core.scheme import fold
from descant.io.files import Loader
from descant.io.files.sheet import Sheet
from descant.io.files.titles import ITEM, TEXT
from descant.io.options import Source
from descant.io.side_tables import parse_keys
from descant.kinds import KINDS
from descant.study.design.columns import CODE, mostly
from descant.study.design.draft import Draft
from descant.study.design.items import with_cells
from descant.study.design.media import locate_media
from descant.study.items import is_japanese
from descant.study.settings import QuestionSettings, Settings
from descant.study.stimuli import Stimuli
from descant.study.stimuli.control_texts import CONTROL_COLUMNS, control_kind

CONTROL_KINDS = ("term", "passage", "attention")


def choose_controls(
    given: Source | None, stimuli: Stimuli, settings: Settings, draft: Draft, loader: Loader, media: dict[str, Path]
) -> pl.DataFrame:
    """The owner's, as given or as edited in the study's folder, or else a template's, or written ones."""
    sheet = None if given is None else loader.load(given, "controls")
    if draft.folder and draft.has("controls.csv"):
        path = draft.folder / "controls.csv"
        edited = Loader(loader.encoding).load(path, "controls")
        if sheet is None or sheet.cells.equals(edited.cells) or not len(edited):
            draft.revised.append(path.name)
        if sheet is None and len(edited):
            sheet, given = edited, path
    if sheet is None and settings.controls.ratio and (ready := draft.ready_controls) and ready.exists():
        sheet, given = Loader().load(ready, "controls"), ready
        sheet = sheet if len(sheet) else None
    if sheet is not None:
        controls = locate_media(given_controls(sheet, stimuli, settings.question), given, media)
        # The owner's other columns, such as notes, stay beside their rows.
        read = {*controls.columns} - {"source_media"}
        others = [column for column in sheet.columns if column.key not in read and column != sheet.find(*ITEM)]
        return controls.with_columns(sheet.text(column).alias(column.title or column.key) for column in others)
    if not settings.controls.ratio:
        return pl.DataFrame(schema=CONTROL_COLUMNS)
    controls = stimuli.written_controls(settings)
    if bare := [label for label in settings.question.labels if label not in controls["labels"]]:
        warn(f"There are no controls for {quoted(bare)}. Add your own with {option('controls')}.")
    if is_japanese(stimuli.items) and settings.language != "ja":
        warn(f"The controls are in English, so they stand out. Give your own with {option('controls')}.")
    return controls


def given_controls(sheet: Sheet, stimuli: Stimuli, question: QuestionSettings) -> pl.DataFrame:
    """The owner's table. Rows with one id, or without ids one text, are a control with several acceptable answers."""
    if text := sheet.find(*TEXT):
        sheet = with_cells(sheet, {"text": sheet.text(text)})
    if not sheet.find(*ITEM):
        sheet.require(stimuli.control_column, "media")
        shown = sheet.get("media").fill_null("") + sheet.get(stimuli.control_column).fill_null("")
        sheet = with_cells(sheet, {"item": shown})
    table = parse_keys(sheet)
    if table.is_empty():
        raise InputError(f"{sheet.name} lists no controls. Add some, or leave out {option('controls')}.")
    details = pl.exclude("item", "labels").str.strip_chars().replace("", None)
    table = table.with_columns(details.drop_nulls().first().over("item"))
    table = table.with_columns(pl.lit(None, pl.String).alias(name) for name in CONTROL_COLUMNS if name not in table)
    shows_nothing = pl.all_horizontal(pl.col(f"^(text|media|{stimuli.control_column})$").is_null())
    if mostly(table.filter(shows_nothing)["item"], CODE):
        warn(f"{sheet.name} has controls without text or media, so people are shown their ids. Fill in a column text.")
    table = table.with_columns(
        text=pl.when(shows_nothing).then("item").otherwise("text"),
        kind=pl.col("kind").str.normalize("NFKC").str.to_lowercase().fill_null(control_kind(stimuli.items)),
    )
    real, keys = set(stimuli.items["item"]), []
    for row, control in zip(sheet.rows, table.iter_rows(named=True), strict=True):
        where, options = f"{sheet.name}, row {row}", control.get("options")
        if control["kind"] not in CONTROL_KINDS:
            raise InputError(
                f"{where}: there is no kind {control['kind']!r}. Choose one of {', '.join(CONTROL_KINDS)}."
            )
        if control["item"] in real:
            raise InputError(f"{where}: the control {control['item']!r} is also a real item. Remove one of them.")
        key = spelt_key(control["labels"], options, question, where)
        stimuli.check_control(key, options, where)
        keys.append(stimuli.full_key(key, options, where))
    return table.with_columns(labels=pl.Series(keys)).select(*CONTROL_COLUMNS, pl.exclude(*CONTROL_COLUMNS))


def spelt_key(key: str, options: str | None, question: QuestionSettings, where: str) -> str:
    """The key as the options spell it. One that nobody could give is refused."""
    scheme = question.as_scheme()
    offered = {fold(option): option.strip() for option in options.split(SEPARATOR)} if options else scheme.meanings
    parts = [key] if fold(key) in offered else [part for part in re.split(r"[|,;]", key) if part.strip()]
    if not parts and (options or not scheme.neutral):
        raise InputError(f"{where}: the control has no right answer. Fill in its labels.")
    if unknown := [part for part in parts if fold(part) not in offered]:
        raise InputError(
            f"{where}: the answer {unknown[0].strip()!r} is not one of {quoted(dict.fromkeys(offered.values()))}. "
            "Correct it, or list the control's own choices in the column options."
        )
    if len(parts) > KINDS[question.kind].most_labels:
        raise InputError(f"{where}: people choose one option, so nobody could answer {key!r}. Give each its own row.")
    return SEPARATOR.join(filter(None, (offered[fold(part)] for part in parts)))


def options_of_controls(controls: pl.DataFrame, settings: Settings) -> int:
    """Among how many answers someone guesses, on the usual control."""
    own = controls["options"] if "options" in controls else pl.Series([None], dtype=pl.String)
    counts = (own.str.count_matches(SEPARATOR, literal=True) + 1).fill_null(len(settings.question.labels)).sort()
    return int(counts[len(counts) // 2]) if len(counts) else 0
