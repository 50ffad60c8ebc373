"""The controls of a new study, written for its scheme or given by its owner."""

import re
from itertools import islice
from pathlib import Path
from random import Random

import polars as pl

from descant.core.dataset import SEPARATOR
from descant.core.errors import InputError, option, warn
from descant.core.scheme import Scheme, fold
from descant.io.files import Loader
from descant.io.files.sheet import Sheet, listing
from descant.io.files.titles import ITEM
from descant.io.options import Source
from descant.io.side_tables import parse_keys
from descant.study.design.draft import Draft
from descant.study.design.items import with_cells
from descant.study.design.media import locate_media
from descant.study.design.terms import DULL, VALENCE_NAMES, control_passages, control_terms
from descant.study.items import are_terms, is_japanese, is_story
from descant.study.settings import Settings

TERMS_PER_LABEL = 3
COMPARISON_CONTROLS = 20
KINDS = ("term", "passage", "attention")
COLUMNS = ("item", "labels", "text", "kind")


def usual_kind(items: pl.DataFrame) -> str:
    return "passage" if is_story(items) or ("text" in items and not are_terms(items["text"])) else "term"


def folded_texts(items: pl.DataFrame) -> set[str]:
    return set(map(fold, items["text"].drop_nulls())) if "text" in items else set()


def choose_controls(
    given: Source | None,
    items: pl.DataFrame,
    settings: Settings,
    draft: Draft,
    loader: Loader,
    media: dict[str, Path],
) -> pl.DataFrame:
    """The owner's, as given or as edited in the study's folder, or else a template's, or written ones."""
    scheme = settings.question.as_scheme()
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
        controls = locate_media(given_controls(sheet, items, settings), given, media)
        # The owner's other columns, such as notes, stay beside their rows.
        read = {*controls.columns} - {"source_media"}
        others = [column for column in sheet.columns if column.key not in read and column != sheet.find(*ITEM)]
        return controls.with_columns(sheet.text(column).alias(column.title or column.key) for column in others)
    if not settings.controls.ratio:
        return pl.DataFrame(schema=dict.fromkeys(COLUMNS, pl.String))
    controls = (
        written_comparisons(items, settings)
        if settings.tuple_size
        else written_controls(items, scheme, settings.language)
    )
    if bare := [label for label in scheme.labels if label not in controls["labels"]]:
        warn(f"There are no controls for {listing(bare)}. Add your own with {option('controls')}.")
    if is_japanese(items) and settings.language != "ja":
        warn(f"The controls are in English, so they stand out. Give your own with {option('controls')}.")
    return controls


def written_controls(items: pl.DataFrame, scheme: Scheme, language: str) -> pl.DataFrame:
    """A few for each label. A word that is a real item, or that another label has taken, is passed over."""
    kind, rows = usual_kind(items), []
    taken = folded_texts(items)
    for turn, label in enumerate(scheme.labels):
        texts = control_terms(label, language) if kind == "term" else control_passages(label, language, turn)
        others = {fold(other) for other in scheme.labels if other != label}
        for text in islice((text for text in texts if fold(text) not in taken | others), TERMS_PER_LABEL):
            taken.add(fold(text))
            rows.append((text, label, text, kind))
    if len({label for _, label, *_ in rows}) < max(len(scheme.labels) / 2, min(len(scheme.labels), 2)):
        raise no_controls(f"the labels {listing(scheme.labels)}", "labels and text")
    if not rows:
        raise no_controls("a first question without labels", "labels, text and options")
    return pl.DataFrame(rows, dict.fromkeys(COLUMNS, pl.String), orient="row")


def written_comparisons(items: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Tuples with one obvious best among dull things. Any of those may be the worst, unless one is obviously that."""
    kind, size, random = usual_kind(items), settings.question.tuple_size, Random(settings.seed)
    taken = folded_texts(items)

    def texts(label: str) -> list[str]:
        found = control_terms(label, "en") if kind == "term" else control_passages(label, "en", 0)
        return [text for text in found if fold(text) not in taken]

    is_valence = fold(settings.question.name) in VALENCE_NAMES
    bests, worsts = (texts("positive"), texts("negative")) if is_valence else (texts(settings.question.name), [])
    dull = [text for text in DULL[kind] if fold(text) not in taken]
    if not bests or len(dull) < size or settings.language != "en":
        raise no_controls(f"comparisons of {settings.question.name!r}", "options and labels (BEST|WORST)")
    rows: list[tuple[str | None, ...]] = []
    for number in range(COMPARISON_CONTROLS):
        best, worst = bests[number % len(bests)], random.sample(worsts, min(len(worsts), 1))
        others = random.sample(dull, size - 1 - len(worst))
        shown = SEPARATOR.join(random.sample([best, *worst, *others], size))
        rows += [(shown, f"{best}{SEPARATOR}{least}", None, kind, shown) for least in worst or others]
    return pl.DataFrame(list(dict.fromkeys(rows)), dict.fromkeys((*COLUMNS, "options"), pl.String), orient="row")


def no_controls(subject: str, columns: str) -> InputError:
    return InputError(
        f"descant cannot write controls for {subject}: it knows common emotions, and uses no word that is an item. "
        f"Give your own with {option('controls')}, in the columns {columns}, or use {option('control_ratio', 0)}."
    )


def given_controls(sheet: Sheet, items: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """The owner's table. Rows with one id, or without ids one text, are a control with several acceptable answers."""
    if not sheet.find(*ITEM):
        sheet.require(*(["options"] if settings.tuple_size else ["text", "media"]))
        shown = sheet.get("media").fill_null("") + sheet.get("options" if settings.tuple_size else "text").fill_null("")
        sheet = with_cells(sheet, {"item": shown})
    table = parse_keys(sheet)
    if table.is_empty():
        raise InputError(f"{sheet.name} lists no controls. Add some, or leave out {option('controls')}.")
    details = pl.exclude("item", "labels").str.strip_chars().replace("", None)
    table = table.with_columns(details.drop_nulls().first().over("item"))
    absent = {name: pl.lit(None, pl.String) for name in COLUMNS if name not in table}
    table = table.with_columns(**absent)
    has_media = pl.col("media").is_not_null() if "media" in table else pl.lit(False)
    table = table.with_columns(
        text=pl.when(has_media | bool(settings.tuple_size)).then("text").otherwise(pl.coalesce("text", "item")),
        kind=pl.col("kind").str.normalize("NFKC").str.to_lowercase().fill_null(usual_kind(items)),
    )
    real, keys = set(items["item"]), []
    for row, control in zip(sheet.rows, table.iter_rows(named=True), strict=True):
        where = f"{sheet.name}, row {row}"
        if control["kind"] not in KINDS:
            raise InputError(f"{where}: there is no kind {control['kind']!r}. Choose one of {', '.join(KINDS)}.")
        if control["item"] in real:
            raise InputError(f"{where}: the control {control['item']!r} is also a real item. Remove one of them.")
        keys.append(spelt_key(control["labels"], control.get("options"), settings.question.as_scheme(), where))
        if size := settings.tuple_size:
            keys[-1] = best_and_worst(keys[-1], control.get("options") or "", size, where)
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


def best_and_worst(key: str, options: str, size: int, where: str) -> str:
    """A pair's worst goes without saying."""
    shown, chosen = [text.strip() for text in options.split(SEPARATOR)], key.split(SEPARATOR)
    if size == 2 and len(chosen) == 1:
        chosen += [text for text in shown if text != key]
    if len(set(shown)) != size or len(shown) != size or len(set(chosen)) != 2 or len(chosen) != 2:
        raise InputError(
            f"{where}: a control needs {size} different options, and in labels its BEST|WORST. Correct it."
        )
    return SEPARATOR.join(chosen)


def options_of_controls(controls: pl.DataFrame, settings: Settings) -> int:
    """Among how many answers someone guesses, on the usual control."""
    own = controls["options"] if "options" in controls else pl.Series([None], dtype=pl.String)
    counts = (own.str.count_matches(SEPARATOR, literal=True) + 1).fill_null(len(settings.question.labels)).sort()
    return int(counts[len(counts) // 2]) if len(counts) else 0
