"""What a cell may hold: text, a list, a number, a tick, or text guarded against spreadsheets."""

import json

import polars as pl

# Joins labels whose bounds are certain, such as those of a list. No one types it.
JOINT = "\x1f"
TRUE = ("1", "true", "t", "yes", "y", "x", "on", "checked", "✓", "✔", "wahr", "vrai", "verdadero")
FALSE = ("0", "false", "f", "no", "n", "off", "unchecked", "falsch", "faux", "falso")
# 0 or 1 as a program may print it.
BIT = r"^([01])(?:[.,]0*)?(?:e[+-]?0+)?$"
CLOCK = r"^\s*(?:1899-12-3[01][ T])?(?:(?<hours>\d+):)?(?<minutes>\d+):(?<seconds>\d\d(?:\.\d+)?)\s*$"
EMAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
NO_NUMBER = ("", "na", "n/a", "nan", "null", "none", "-", ".", "#n/a")

# A spreadsheet runs a cell that starts like this, unless it is a plain number. A leading apostrophe keeps it text.
# Cells that had apostrophes there already get one more, so that reading can always take one off.
FORMULA = r"^'*(?:\s*[=+\-@＝＋－＠]|[\t\r])"
NUMBER = r"^'*[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"


def looks_like_formula(cells: pl.Series) -> pl.Series:
    return (cells.str.contains(FORMULA) & ~cells.str.contains(NUMBER)).fill_null(False)


def guard(cells: pl.Series) -> pl.Series:
    # Comparing is quicker than matching, and clears whatever starts with a Latin letter.
    if not cells.filter((cells < "A") | (cells > "~")).str.contains(FORMULA).any():
        return cells
    return cells.zip_with(~looks_like_formula(cells), "'" + cells)


def unguard(cells: pl.Series) -> pl.Series:
    if not cells.str.starts_with("'").any():
        return cells
    return cells.zip_with(~looks_like_formula(cells), cells.str.strip_prefix("'"))


def as_text(cells: pl.Series) -> pl.Series:
    """Cells as someone would have typed them: pandas holds the id 7 as 7.0 once its column has a gap."""
    if cells.dtype == pl.String:
        return cells
    if isinstance(cells.dtype, pl.List | pl.Array):
        if cells.dtype.inner.is_nested():
            return pl.Series(cells.name, [None if c is None else json.dumps(c, default=str) for c in cells.to_list()])
        return cells.cast(pl.List(pl.String)).list.join(JOINT) + JOINT
    if isinstance(cells.dtype, pl.Struct):
        return cells.struct.json_encode()
    if isinstance(cells.dtype, pl.Duration):
        return as_text(cells.dt.total_microseconds() / 1e6)
    if cells.dtype == pl.Binary:  # text, or an id such as a UUID
        try:
            return cells.cast(pl.String)
        except pl.exceptions.ComputeError:
            return cells.bin.encode("hex")
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String)


def blank(cells: pl.Series) -> pl.Series:
    if isinstance(cells.dtype, pl.Categorical):
        return is_one_of(cells, ("",))
    return ~as_text(cells).str.contains(r"\S").fill_null(False)


def words(cells: pl.Series) -> pl.Series:
    """Cells in the form in which statuses and ticks are compared."""
    return as_text(cells).str.strip_chars().str.to_lowercase().str.replace(BIT, "$1").fill_null("")


def is_one_of(cells: pl.Series, wanted: tuple[str, ...]) -> pl.Series:
    """Which cells say one of these words, whatever their case."""
    distinct = cells.unique()
    return cells.is_in(distinct.filter(words(distinct).is_in(wanted)).implode(), nulls_equal=True)


def ticked(cells: pl.Series) -> pl.Series:
    return is_one_of(cells, TRUE)


def without_grouping(cells: pl.Series) -> pl.Series:
    """A cell such as 1,250.75 or 1.250,75 shows which mark its column uses for thousands."""
    for group, decimal in ((",", r"\."), (r"\.", ",")):
        if cells.str.contains(rf"^\s*[+-]?[1-9]\d{{0,2}}(?:{group}\d{{3}})+(?:{decimal}\d+|{group}\d{{3}})\s*$").any():
            return cells.str.replace_all(rf"{group}(\d{{3}})\b", "$1").str.replace(",", ".", literal=True)
    return cells


def clock_as_seconds(cells: pl.Series) -> pl.Series:
    """Times such as 1:05 and 00:01:05 as text of seconds. Excel keeps a time as one on its first day."""
    if cells.dtype == pl.Time:
        return cells.cast(pl.Int64) / 1e9
    if cells.dtype != pl.String or not cells.str.contains(":", literal=True).any():
        return cells
    parts = cells.str.extract_groups(CLOCK).struct.unnest().cast(pl.Float64)
    seconds = 3600 * parts["hours"].fill_null(0) + 60 * parts["minutes"] + parts["seconds"]
    return seconds.cast(pl.String).fill_null(cells).alias(cells.name)


def as_numbers(cells: pl.Series) -> pl.Series:
    """Float64, with null for a cell that is not a finite number. The decimal mark may be a comma."""
    if cells.dtype.is_numeric():
        numbers = cells.cast(pl.Float64)
    else:
        text = as_text(cells)
        numbers = text.cast(pl.Float64, strict=False)
        if numbers.null_count() > text.null_count():
            numbers = (
                text.str.normalize("NFKC")
                .str.strip_chars()
                .str.replace_many([",", "−"], [".", "-"])
                .cast(pl.Float64, strict=False)
            )
    finite = numbers.is_finite()
    return numbers if finite.all() else numbers.set(~finite, None)
