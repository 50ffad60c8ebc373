"""Which columns say what was answered and by whom, where their titles do not settle it."""

from collections.abc import Sequence
from itertools import combinations, permutations

from descant.core.errors import option
from descant.core.phrases import quoted
from descant.io.ambiguity import Ambiguous, Changes
from descant.io.files.sheet import Column, Sheet
from descant.io.files.titles import BOOKKEEPING, JUDGED, words
from descant.io.layouts.columns import without
from descant.io.layouts.evidence import REPEATS_TO_BE_SURE, SAMPLE_ROWS, mostly, repeats, varies
from descant.io.layouts.table import Table

MOST_CANDIDATES = 12


def repeating(sheet: Sheet, columns: Sequence[Column]) -> list[Column]:
    """Those that could name items or people: they are always filled, and their values come again."""
    filled = (column for column in columns if not sheet[column].has_nulls())
    return [column for column in filled if 2 <= sheet[column].n_unique() <= len(sheet) / 2][:MOST_CANDIDATES]


def are_key(sheet: Sheet, *columns: Column) -> bool:
    return not repeats(*(sheet[column] for column in columns))


def candidates(table: Table, sheet: Sheet) -> list[Column]:
    titled = {column: words(column.title) for column in without(table.spare, table.chosen)}
    kept = [c for c, title in titled.items() if title.endswith(("id", "ids")) or not BOOKKEEPING.search(title)]
    return repeating(sheet, [column for column in kept if not JUDGED.search(titled[column])])


def both_ways(sheet: Sheet, columns: Sequence[Column]) -> dict[str, Changes]:
    """Each pair that has one row for each of its combinations, as item and annotator."""
    pairs = (map(sheet.address, pair) for pair in permutations(columns, 2) if are_key(sheet, *pair))
    return {f"{item} is the item, and {who} the annotator": {"item": item, "annotator": who} for item, who in pairs}


def unknown_item(table: Table) -> Ambiguous:
    sheet = table.sheet.head(SAMPLE_ROWS)
    columns = candidates(table, sheet)
    if table.annotator:
        single: list[tuple[Column, ...]] = [(column,) for column in columns if are_key(sheet, column, table.annotator)]
        keys = single or [pair for pair in combinations(columns, 2) if are_key(sheet, *pair, table.annotator)]
        names = [[sheet.address(column) for column in key] for key in keys if len(key) < len(table.spare)]
        readings: dict[str, Changes] = {f"the item is {quoted(key)}": {"item": key} for key in names}
    else:
        readings = {} if table.request.annotator else both_ways(sheet, columns)
    cause = f"{sheet.name} has no item column. Its columns are {quoted(column.title for column in sheet.columns)}."
    advice = f"Name the column that tells items apart with {option('item')}."
    return Ambiguous(cause, readings if len(sheet) >= REPEATS_TO_BE_SURE else {}, advice)


def check_item_column(table: Table) -> None:
    """A column called id may number the rows, or the people."""
    sheet, text = table.sheet, table.details.get("text")
    if table.request.item or [column.plain for column in table.item] != ["id"]:
        return
    ids = sheet[table.item[0]]
    if text and 2 * sheet[text].n_unique() <= len(sheet) == ids.n_unique() and varies(sheet[text], ids):
        raise Ambiguous(
            f"{sheet.name}: every row has its own id, but texts repeat. Which is the item?",
            {"the text": {"item": text.title}, "the id": {"item": "id"}},
        )
    if table.annotator or table.request.annotator or text or len(table.spare) < 2:
        return
    some = table.sample
    if repeats(some[table.item[0]]) < REPEATS_TO_BE_SURE or not repeating(some, table.item):
        return
    for other in candidates(table, some):
        if readings := both_ways(some, [*table.item, other]):
            raise Ambiguous(
                f"{sheet.name}: each id has one row for each {other.title!r}. Does the id name items or people?",
                readings,
                f"If neither column names people, give {option('annotator', 'none')}.",
            )


def check_rows_are_items(table: Table) -> None:
    """Where a row holds all of an item's votes, rows that share their item are likely different items."""
    sheet = table.sample
    if table.request.item or not table.item or table.annotator or table.question:
        return
    if 3 * table.sample_item.n_unique() > 2 * len(sheet):
        return
    key = [sheet.address(column) for column in table.item]
    others = without([*table.details.values(), *table.spare], [*table.item, *table.chosen])
    worded = [c for c in others if mostly(sheet.text(c), r"^\s*\pL") and not JUDGED.search(words(c.title))]
    if telling := [column for column in worded[:MOST_CANDIDATES] if are_key(sheet, *table.item, column)]:
        names = map(sheet.address, telling)
        readings: dict[str, Changes] = {f"{name!r} is part of the item": {"item": [*key, name]} for name in names}
        raise Ambiguous(
            f"{sheet.name}: several rows have the same {quoted(key)}, and differ in other columns. Are they one item?",
            readings | {"they are one item": {"item": key}},
        )
