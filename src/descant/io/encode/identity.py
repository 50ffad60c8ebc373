"""Says which item and which annotator each answer belongs to, and notices ids that look wrong."""

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Ints
from descant.core.errors import InputError, option, warn
from descant.core.phrases import quoted
from descant.io.encode.arrangement import Arrangement
from descant.io.encode.codes import encode_text, look_up, recode
from descant.io.files.cells import as_numbers
from descant.io.layouts.rows import Rows
from descant.io.side_tables import ITEM_DETAILS, Setting

ROUNDED = r"^\d(?:[.,]\d+)?[eE]\+\d\d$"


def identify_annotators(rows: Rows, coded: tuple[Ints, pl.Series] | None) -> tuple[Ints, pl.Series]:
    """Each row's annotator, and their names, of which there are none if no row names one."""
    if coded:
        who, names = coded
        unnamed = blank_names(names, "annotators")
        if not unnamed.any():
            return who, names
        if not unnamed.all():
            raise InputError(
                f"{rows.where(unnamed.take(who))}: this answer has no annotator, but others have one. "
                f"Fill it in, or read all the answers without annotators with {option('annotator', 'none')}."
            )
        warn(f"{rows.name}: the annotator column is empty, so the answers are read without annotators.")
    return np.zeros(len(rows.table), np.int32), pl.Series("annotator", [], pl.String)


def blank_names(names: pl.Series, what: str) -> Bools:
    """Also warns of names that only spaces tell apart, and of those that were rounded."""
    is_odd = names.str.contains(rf"^\s|\s$|^$|{ROUNDED}")
    odd = names.filter(is_odd).sort()
    for rounded in odd.filter(odd.str.contains(ROUNDED)).head(1):
        warn(f"{rounded!r} is a long id that was rounded as a number, so {what} may be merged. Use the original file.")
    if odd.is_empty():
        return is_odd.to_numpy()
    padded = odd.filter(odd.str.strip_chars() != odd)
    for twin in padded.filter(padded.str.strip_chars().is_in(names.implode())).head(1):
        warn(f"{twin!r} and {twin.strip()!r} count as two {what}, since ids stay as typed.")
    return (names.str.strip_chars() == "").to_numpy()


def identify_items(rows: Rows, codes: Ints, names: pl.Series, setting: Setting) -> tuple[Ints, Arrangement]:
    """From the codes of the rows' item cells: each row's item, or -1 - c if it answers control c; and the items."""
    if (unnamed := blank_names(names, "items")).any():
        where = rows.where(unnamed.take(codes))
        raise InputError(f"{where}: this answer has no item. Fill in the item on every row, also under merged cells.")
    if len(names) == 1 and len(codes) > 1 and rows.one_each and not rows.serial_items and not setting.declared:
        warn(
            f"{rows.name}: every row has the same item, {quoted(names)}, so the item column looks wrong. "
            f"{option('item')} names the right one."
        )
    items, controls = setting.items, setting.controls
    item: Ints = np.full(len(names), -1, np.int32)
    if controls is not None:
        item = look_up(names, controls["item"])
        check_controls(setting, controls["item"], item)
        items = None if items is None else items.filter(~pl.col("item").is_in(controls["item"].implode()))
    is_real = item < 0
    if items is None:
        items = items_from_answers(rows, codes, names)
        arrangement = Arrangement.from_items(items if controls is None else items.filter(is_real))
        places = arrangement.place
    else:
        arrangement = Arrangement.from_items(items)
        places = look_up(names, arrangement.items["item"])
        if (absent := is_real & (places < 0)).any():
            raise InputError(
                f"{rows.where(absent.take(codes))}: the item {first_of(rows, absent.take(codes))} is not in "
                f"{setting.items_name}, which lacks {absent.sum():,} of the answered items. "
                f"Add them there, or give them with {option('controls')} if they are controls."
            )
        places = places[is_real]
    item = -1 - item
    item[is_real] = places
    return recode(codes, item), arrangement


def first_of(rows: Rows, chosen: Bools) -> str:
    return quoted(encode_text(rows.table.filter(chosen).sort("file", "row")["item"].head(1))[1])


def check_controls(setting: Setting, controls: pl.Series, answered: Ints) -> None:
    if (name := setting.controls_name) is None:
        return
    if len(unused := controls.filter(~np.isin(np.arange(len(controls)), answered))):
        outcome = "So no one can be screened" if len(unused) == len(controls) else "They screen no one"
        warn(f"{name}: no answer mentions the controls {quoted(unused, 5)}. {outcome}; check their ids.")
    if setting.items is not None and len(both := controls.filter(controls.is_in(setting.items["item"].implode()))):
        warn(
            f"{name}: the controls {quoted(both, 5)} are also in {setting.items_name}. An id in both is a control, "
            f"and gets no labels. If it is a real item with a known answer, give it with {option('known')}."
        )


def items_from_answers(rows: Rows, codes: Ints, names: pl.Series) -> pl.DataFrame:
    """An items table from what the answers' own file says about each item."""
    items = pl.DataFrame({"item": names})
    details = [name for name in ITEM_DETAILS if name in rows.table and name != "position"]
    if details:
        about = rows.table.select(details).with_columns(code=codes)
        about = about.group_by("code").agg(pl.all().replace("", None).min()).sort("code")
        items = items.with_columns(about.drop("code"))
    if "position" in rows.table and "document" in items:
        position = np.empty(len(names))
        position[codes] = as_numbers(rows.table["position"]).to_numpy()
        placed = items.with_columns(position=pl.Series(position, nan_to_null=True))
        lines = placed.drop_nulls("position")
        items = placed if lines.n_unique(["document", "position"]) == len(lines) else items
    return items.with_columns(ask=True)
