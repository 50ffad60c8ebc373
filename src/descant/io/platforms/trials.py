"""What the logs of experiments share: a row for each event, and the item in a column that the researcher named."""

from collections.abc import Sequence

import polars as pl

from descant.core.errors import option
from descant.core.phrases import quoted
from descant.io.ambiguity import Ambiguous
from descant.io.files.cells import blank
from descant.io.files.sheet import Column, Sheet, plain
from descant.io.files.titles import MEDIA, TEXT
from descant.io.layouts.columns import MEDIA_LINK, PROSE, item_columns, item_content, item_key
from descant.io.layouts.evidence import mostly, varies
from descant.io.layouts.rows import Part
from descant.io.layouts.table import ITEM_ID
from descant.io.options import Request

# A screen of instructions, a sound that started, a fixation cross.
EVENT = "event"
ITEMS = ("item", "item id", "stimulus id", "stimulus", "stimuli")
MOST_OFFERED = 6


def stimulus(
    sheet: Sheet, request: Request, own: Sequence[Column], is_answer: pl.Series, person: pl.Series
) -> tuple[pl.Series, Part]:
    """The item, and its text and media. `own` are the columns that the researcher added."""
    key = item_columns(sheet, request) or [likely_item(sheet.filter(is_answer), own, person.filter(is_answer))]
    return item_key(sheet, key), item_content(sheet, key)


def likely_item(trials: Sheet, own: Sequence[Column], person: pl.Series) -> Column:
    """The column that is called so, or else the only one of files or sentences, or else the only one that changes."""
    changing = [c for c in own if varies(person.filter(~blank(trials[c])), trials[c].filter(~blank(trials[c])))]
    changing = changing or [column for column in own if trials[column].drop_nulls().n_unique() > 1]
    names = {column: plain(column.title.removeprefix("Spreadsheet:")) for column in changing}
    for name in ITEMS:
        if found := [column for column in changing if names[column] == plain(name)]:
            return found[0]
    titled = [c for c in changing if ITEM_ID.fullmatch(names[c]) or names[c] in map(plain, (*TEXT, *MEDIA))]
    shown = [c for c in changing if mostly(trials.text(c), f"{PROSE}|{MEDIA_LINK}")]
    if len(likely := titled or shown or changing) == 1:
        return likely[0]
    offered = sorted(changing, key=lambda column: (column not in likely, -trials[column].n_unique()))[:MOST_OFFERED]
    examples = {column: quoted(trials.text(column).drop_nulls().head(1)) for column in offered}
    readings = {f"{column.title!r}, such as {examples[column]}": {"item": trials.address(column)} for column in offered}
    advice = f"Name it with {option('item')}, once for each column if it takes several."
    raise Ambiguous(f"{trials.name} is a log of trials. Which column says what was shown?", readings, advice)
