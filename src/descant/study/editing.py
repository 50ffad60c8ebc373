"""New contents for a study's files, which keep everything else in them."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from descant import io
from descant.core.errors import InputError
from descant.core.phrases import quoted
from descant.io.files import Loader
from descant.io.options import Source
from descant.io.writing import as_csv
from descant.study.folder import Materials
from descant.study.settings import load_settings

# A setting's table and name. A question's table is given by its place among the questions.
SettingName = tuple[str | int, str]


def settings_with(materials: Materials, values: Mapping[SettingName, Any]) -> dict[str, str]:
    """study.toml with these values, and with its comments and layout."""
    import tomlkit

    load_settings(materials.folder)  # explains a file that has been broken since it was served
    document: Any = tomlkit.parse((materials.folder / "study.toml").read_text("utf-8-sig"))
    for (table, name), value in values.items():
        if isinstance(table, int):
            section = asked[table] if isinstance(asked := document["question"], list) else asked
        else:
            section = document.setdefault(table, tomlkit.table())
        section[name] = tomlkit.string(value, multiline="\n" in value) if isinstance(value, str) else value
    return {"study.toml": tomlkit.dumps(document)}


def new_items(materials: Materials, source: Source | Sequence[str]) -> tuple[pl.DataFrame, str]:
    """Items that can join the study, read as `design` reads them; and a sentence on how they were read."""
    from descant.study.design.items import load_items, with_other_columns

    materials.stimuli.check_can_grow()
    items, others, reading = load_items(source, (), Loader())
    known = materials.catalogue
    repeated = items["item"].is_in(known["item"].implode())
    if "text" in items and not materials.is_story:
        repeated |= items["text"].is_in(known["text"].drop_nulls().implode()).fill_null(False) & ("media" not in items)
    if repeated.any():
        shown = items.filter(repeated)["text" if "text" in items else "item"]
        raise InputError(f"The study has the ids or texts of these already: {quoted(shown, 5)}. Take them out.")
    return with_other_columns(items, others), reading


def items_with(materials: Materials, added: pl.DataFrame) -> dict[str, str]:
    """items.csv with further rows, and with the columns that descant does not read."""
    old, read = io.read_table(materials.folder / "items.csv"), io.read_items(materials.folder / "items.csv")
    if missing := [name for name in read.columns if name not in old and name != "ask"]:
        raise InputError(f"items.csv has another title for its {missing[0]} column. Add the rows there yourself.")
    added = added.drop("ask") if "ask" not in old and added["ask"].all() else added
    return {"items.csv": as_csv(pl.concat([old, added.cast(pl.String)], how="diagonal"))}
