"""Best-worst tuples and pairs: a row shows a few items, and says which was the best and which the worst."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from string import ascii_lowercase
from typing import NamedTuple

import polars as pl

from descant.core.errors import InputError, option, warn
from descant.io.files.cells import as_text, blank, is_one_of, ticked
from descant.io.files.sheet import Column, Sheet, plain
from descant.io.layouts.columns import by_stem, select
from descant.io.layouts.evidence import any_of
from descant.io.layouts.rows import SKIPPED, Part, Rows, constant, reasons
from descant.io.layouts.table import Table
from descant.kinds.comparison import LARGEST_TUPLE, MEMBERS

# Titles such as item1 and word_b. Of several sets of them, the one with the earliest stem holds the items.
STEMS = ("item", "id", "word", "term", "option", "choice", "stimulus", "image", "model", "text", "sentence", "tuple")
MEMBER = re.compile(rf"(?:input\.)?({'|'.join(STEMS)})(\d|[a-h])")
SIDES = (("left", "right"), ("leftid", "rightid"), ("first", "second"), ("a", "b"))
BEST, WORST = (re.compile(rf"(answer\.)?({ends})[a-z]*") for ends in ("best|most", "worst|least"))
WINNER = ("winner", "preferred", "preference", "chosen")
# These hold a winner only if their cells are the items' ids, or name a side.
LIKELY_WINNER = ("label", "choice", "answer", "response")
TIES = ("tie", "tied", "draw", "equal", "same")
SIDE_NAMES = (("left", "first", "x"), ("right", "second", "y"))
SAMPLE, NAMED_ROWS = 1_000, 5


class ComparisonColumns(NamedTuple):
    members: list[Column]
    best: Column | None
    worst: Column | None


def member_columns(sheet: Sheet, request_items: Sequence[str]) -> list[Column]:
    if len(named := select(sheet, request_items, "item")) > 1:
        return named
    stems = by_stem(sorted(sheet.columns, key=lambda column: column.plain), lambda column: column.plain, MEMBER)
    numbered = [list(stems[stem].values()) for stem in STEMS if len(stems.get(stem, ())) > 1]
    sides = [[sheet.require(name) for name in names] for names in SIDES if sheet.has(*names)]
    return next(iter(numbered + sides), [])


def find_comparisons(table: Table) -> ComparisonColumns | None:
    sheet, request = table.sheet, table.request
    chosen = select(sheet, request.answer, "answer") if request.format else []
    best, worst = (next((c for c in sheet.columns if end.fullmatch(c.plain)), None) for end in (BEST, WORST))
    if chosen:
        best, worst = chosen[0], chosen[1] if len(chosen) > 1 else None
    elif request.answer:
        return None
    best = best or sheet.find(*WINNER)
    if not (members := member_columns(sheet, request.item if best or request.format else ())):
        if best and worst:
            raise InputError(
                f"{sheet.name} has a best and a worst, but no columns such as item1 and item2 for what was shown. "
                f"Name them with {option('item', ['FIRST', 'SECOND'])} and so on."
            )
        return None
    if not best and (likely := sheet.find(*LIKELY_WINNER)):
        top = sheet.head(SAMPLE)
        is_winner = by_id(top[likely], [top[member] for member in members]).is_not_null()
        is_winner |= is_one_of(top[likely], ("left", "right", *TIES))
        best = likely if request.format or 2 * is_winner.sum() > len(top) else None
    return ComparisonColumns(members, best, worst) if best or worst else None


def comparisons(table: Table) -> Rows:
    sheet = table.sheet
    if not (found := find_comparisons(table)):
        remedy = "Comparisons are item1,item2,...,best,worst or left,right,winner."
        raise sheet.missing("best", f"{remedy} Name others with {option('item')} and {option('answer')}.")
    best, worst = (None if column is None else sheet[column] for column in found[1:])
    part = compared(sheet, [sheet[member] for member in found.members], best, worst)
    if (own_id := sheet.find("item", "tuple", "tuple id")) and own_id not in found.members:
        part["item"] = sheet[own_id]
    if asked := table.question if table.request.question else sheet.find("question", "dimension"):
        part["question"] = sheet.text(asked).str.strip_chars()
    if even_round := sheet.find("even_round"):
        part["even_round"] = ticked(sheet[even_round]).alias(even_round.key)
    return Rows.from_parts(sheet, part | table.who() | table.timing())


def compared(sheet: Sheet, members: Sequence[pl.Series], best: pl.Series | None, worst: pl.Series | None) -> Part:
    """The columns of comparisons, for any reader. A choice is a member's id or its position; a pair's may be a tie."""
    if len(members) > LARGEST_TUPLE:
        raise InputError(f"{sheet.name} compares {len(members)} items at once, and the limit is {LARGEST_TUPLE}.")
    ids = [without_blanks(as_text(member)) for member in members]
    size = pl.select(pl.sum_horizontal(pl.lit(member).is_not_null() for member in ids)).to_series().cast(pl.Int8)
    cells = [constant(sheet, None) if given is None else given for given in (best, worst)]
    places = choice_places(sheet, cells, ids, [sheet.sources(member) for member in members])
    unplaced = [place.is_null() & given.is_not_null() for place, given in zip(places, cells, strict=True)]
    if unplaced[0].any() or unplaced[1].any():
        unplaced = [lost & ~blank(given) for lost, given in zip(unplaced, cells, strict=True)]
    tied = unplaced[0] & (size == 2)
    tied = tied & is_one_of(cells[0], (*TIES, *["0"] * is_evalicas(cells[0]))) if tied.any() else tied

    faults = {
        "item shown twice": any_of(first == second for first, second in combinations(ids, 2)),
        "item shown alone": (size < 2) | ids[0].is_null(),
        "choice not shown": (unplaced[0] | unplaced[1]) & ~tied,
        "best equal to worst": places[0] == places[1],
    }
    skipped = places[0].is_null() & places[1].is_null() & ~unplaced[0] & ~unplaced[1]
    reason = reasons(sheet, {SKIPPED: skipped} | faults)
    name_faults(sheet, reason, faults)
    picks = {end: place.alias(given.name) for end, place, given in zip(("best", "worst"), places, cells, strict=True)}
    about = {"item": ids[0].alias(""), "size": size.alias(""), "reason": reason if reason.count() else None}
    return about | dict(zip(MEMBERS, ids, strict=False)) | picks


def without_blanks(ids: pl.Series) -> pl.Series:
    return ids.set(ids == "", None) if (ids == "").any() else ids


def by_id(cells: pl.Series, ids: Sequence[pl.Series]) -> pl.Series:
    """The place of the member that each cell names."""
    text = as_text(cells)
    matches = (pl.when(pl.lit(text == as_text(member))).then(pl.lit(n, pl.Int8)) for n, member in enumerate(ids))
    return pl.select(pl.coalesce(matches)).to_series()


def choice_places(
    sheet: Sheet, cells: Sequence[pl.Series], ids: Sequence[pl.Series], titles: Sequence[list[Column]]
) -> list[pl.Series]:
    """Cells are ids or else positions, whichever explains more of them."""
    as_ids = [by_id(given, ids) for given in cells]
    if all(place.count() == given.count() for place, given in zip(as_ids, cells, strict=True)):
        return as_ids
    tidied = [as_text(given).str.strip_chars().str.to_lowercase() for given in cells]
    tidy_ids = [member.str.strip_chars().str.to_lowercase() for member in ids]
    as_ids = [place.fill_null(by_id(given, tidy_ids)) for place, given in zip(as_ids, tidied, strict=True)]
    from_zero = any((given == "0").any() for given in tidied) and not (len(ids) == 2 and is_evalicas(tidied[0]))
    names = position_names(titles, first=0 if from_zero else 1)
    is_shown = pl.select(pl.concat_list(member.is_not_null() for member in ids)).to_series()

    def by_position(given: pl.Series) -> pl.Series:
        places = {cell: names.get(plain(cell)) for cell in given.drop_nulls().unique()}
        place = given.replace_strict(places, default=None, return_dtype=pl.Int8)
        return place.set(~is_shown.list.get(place).fill_null(False), None)

    as_positions = [by_position(given) for given in tidied]
    if sum(place.count() for place in as_positions) <= sum(place.count() for place in as_ids):
        return as_ids
    if from_zero and len(ids) == 2:
        raise InputError(
            f"{sheet.name}: the winner is 0 or 1, which does not say which side each means. Write left or right."
        )
    return as_positions


def is_evalicas(winners: pl.Series) -> bool:
    """evalica's Winner is 1 for the left, 2 for the right and 0 for a draw."""
    return {"2"} <= set(as_text(winners).drop_nulls().unique().head(4)) <= {"0", "1", "2"}


def position_names(titles: Sequence[list[Column]], first: int) -> Mapping[str, int]:
    """1, A, a side of a pair, or the title of the member's column."""
    names: dict[str, int] = {}
    for place, columns in enumerate(titles):
        sides = SIDE_NAMES[place] if len(titles) == 2 else ()
        own = (str(place + first), ascii_lowercase[place], *sides, *(column.plain for column in columns))
        names |= dict.fromkeys(own, place)
    return names


def name_faults(sheet: Sheet, reason: pl.Series, faults: Mapping[str, pl.Series]) -> None:
    for fault in faults if reason.count() else ():
        if len(rows := sheet.rows.filter(reason == fault)):
            named = ", ".join(map(str, rows.head(NAMED_ROWS))) + " and more" * (len(rows) > NAMED_ROWS)
            warn(f"{sheet.name}, row{'s' * (len(rows) > 1)} {named}: {fault}, so set aside.")
