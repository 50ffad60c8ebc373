"""Where groups of annotators read the same items differently.

Small groups are left out. Every figure is a gap between groups that are shown, worked out from their answers alone.
No group's own level is given, so subtracting from the whole crowd's figures does not uncover those left out.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import ndtr, stdtrit

from descant.core.arrays import Bools, Floats, Ints, changes, sum_rows
from descant.core.dataset import Question
from descant.core.errors import InputError, option, warn
from descant.core.scheme import fold
from descant.core.shard import Shard
from descant.io.files.sheet import Sheet
from descant.measures.discoveries import benjamini_hochberg
from descant.measures.tallies import item_sums, ratio

SMALLEST_GROUP = 5
MOST_GROUPS = 12
ERROR_RATE = 0.05
FEWEST_GAPS = 10
# Prolific writes the last two in place of a person's details.
NO_GROUP = ("", "CONSENT_REVOKED", "DATA_EXPIRED")


@dataclass(frozen=True, eq=False)
class Groups:
    by: str
    # group, people. Empty unless two groups are large enough.
    sizes: pl.DataFrame
    # group, label, gap, low, high, clear: how far the group is above the other groups on the same items.
    labels: pl.DataFrame
    # item, label, group, gap, low, high, clear: on single items, every clear gap or else the few likeliest.
    items: pl.DataFrame
    # Whether some people are in no group that is shown.
    left_out: bool


def read_groups(answers: Question, sheet: Sheet, by: str) -> pl.Series:
    """Each annotator code's group, or null, in a series named `by`."""
    if answers.task.anonymous:
        raise InputError(
            f"The answers have no annotator ids, so they have no groups. Leave out {option('annotators')}."
        )
    column, people = sheet.require(by, remedy=f"Give {option('by')} one of them."), answers.codebook.annotators
    cells = {each: sheet.text(each).str.strip_chars() for each in sheet.columns}
    # Panels name the id column as they like, so it is the one that holds the answers' ids.
    found = {each: people.is_in(cells[each].implode()).sum() for each in cells if each != column}
    if not any(found.values()):
        raise InputError(f"{sheet.name} has none of the answers' annotator ids. Put them in a column named annotator.")
    key = sheet.find("annotator")
    key = key if key and found.get(key) else max(found, key=found.__getitem__)
    table = pl.DataFrame({"annotator": cells[key], "group": cells[column]})
    table = table.filter(~pl.col("group").is_in(NO_GROUP), pl.col("annotator").is_in(people.implode()))
    spellings = table["group"].value_counts().sort("count", "group")["group"]
    usual = {fold(spelling): spelling for spelling in spellings}
    table = table.with_columns(pl.col("group").replace({each: usual[fold(each)] for each in spellings})).unique()
    if len(twice := table.filter(pl.col("annotator").is_duplicated()).sort("annotator", "group")):
        person, first, second = twice["annotator"][0], *twice["group"][:2]
        raise InputError(f"{sheet.name} puts {person!r} in both {first!r} and {second!r}. Keep one row for each.")
    return people.replace_strict(table["annotator"], table["group"], default=None, return_dtype=pl.String).alias(by)


def compare_groups(answers: Question, membership: pl.Series) -> Groups:
    by = membership.name
    active = np.bincount(answers.shard.annotator, minlength=len(membership)) > 0
    sizes = membership.alias("group").filter(active).drop_nulls().value_counts(name="people")
    sizes = sizes.filter(pl.col("people") >= SMALLEST_GROUP).sort("people", "group", descending=[True, False])
    sizes = sizes.head(MOST_GROUPS)
    if len(sizes) < 2:
        warn(f"Fewer than two groups by {by} have {SMALLEST_GROUP} people, so none is compared. Merge small groups.")
        return Groups(by, sizes.clear(), pl.DataFrame(), pl.DataFrame(), True)
    codes = membership.replace_strict(sizes["group"], range(len(sizes)), default=-1).to_numpy()
    shown = codes[answers.shard.annotator] >= 0
    shard, hidden = answers.shard.keep(shown), _people(answers.shard.keep(~shown))
    labels, items = [], []
    for code, group in enumerate(sizes["group"]):
        inside = codes[shard.annotator] == code
        labels.append(pl.DataFrame({"group": group, "label": answers.labels} | _label_gaps(shard, inside, len(sizes))))
        items.append(_item_gaps(answers, shard, inside, hidden).with_columns(group=pl.lit(group)))
    return Groups(by, sizes, pl.concat(labels).fill_nan(None), _likely_gaps(pl.concat(items)), not shown.all())


def _people(shard: Shard) -> Ints:
    """(items,) how many different people answered."""
    return np.bincount(shard.item[changes(shard.item, shard.annotator)], minlength=shard.n_items)


def _label_gaps(shard: Shard, inside: Bools, groups: int) -> dict[str, Floats | Bools]:
    """A regression on membership within items, with errors clustered by person (Bell and McCaffrey's correction)."""
    totals, counts = item_sums(shard)
    share = ratio(item_sums(shard.keep(inside))[1], counts).astype(np.float32)
    residual = shard.vectors() - ratio(totals, counts).astype(np.float32)[shard.item]
    member = np.where(np.isnan(residual), 0, inside[:, None] - share[shard.item])
    people = shard.task.n_annotators
    pull, mass = (sum_rows(shard.annotator, people, member * other) for other in (np.nan_to_num(residual), member))
    total, within = mass.sum(axis=0), np.bincount(shard.annotator, inside, people) > 0
    gap = ratio(pull.sum(axis=0), total)
    # A person's pull on the gap is at most their part in their own side.
    leverage = ratio(mass, np.where(within[:, None], mass[within].sum(axis=0), mass[~within].sum(axis=0)))
    error = ratio(np.sqrt(np.nansum(ratio((pull - gap * mass) ** 2, 1 - leverage), axis=0)), total)
    # Only people who share items with the other side count, and too few of them would not be anonymous.
    fewest = np.minimum((mass[within] > 0).sum(axis=0), (mass[~within] > 0).sum(axis=0))
    gap = np.where(fewest >= SMALLEST_GROUP, gap, np.nan)
    comparisons = shard.task.n_labels * (groups if groups > 2 else 1)
    reach, strict = (stdtrit(fewest - 1, 1 - ERROR_RATE / 2 / tests) * error for tests in (1, comparisons))
    return {"gap": gap, "low": gap - reach, "high": gap + reach, "clear": np.abs(gap) > strict + 1e-6}


def _item_gaps(answers: Question, shard: Shard, inside: Bools, hidden: Ints) -> pl.DataFrame:
    """Each item and label on which the group is above the others, with its one-sided p."""
    sides = shard.keep(inside), shard.keep(~inside)
    (first, ours), (second, theirs) = map(item_sums, sides)
    enough = np.minimum(*map(_people, sides))[:, None] >= SMALLEST_GROUP
    item, label = np.nonzero(enough & (np.minimum(ours, theirs) >= SMALLEST_GROUP))
    first, ours, second, theirs = (each[item, label] for each in (first, ours, second, theirs))
    squares = sum_rows(shard.item, shard.n_items, np.nan_to_num(shard.vectors()) ** 2)[item, label]
    gap, count = first / ours - second / theirs, ours + theirs
    # The spread if groups made no difference, which stays honest for a label that few tick.
    error = np.sqrt(np.maximum(squares - (first + second) ** 2 / count, 1e-12) / (count - 1) * (1 / ours + 1 / theirs))
    step = shard.task.kind.step / 2 * (1 / ours + 1 / theirs)
    span = float(np.ptp(shard.task.scale))
    # On one item, an exact gap gives away both sides' counts, and with them those of a few others.
    safe = np.where((hidden[item] == 0) | (hidden[item] >= SMALLEST_GROUP), gap, np.nan)
    names = {"item": answers.items["item"].gather(item), "label": pl.Series(answers.labels).gather(label)}
    figures = {"gap": safe, "low": safe - 1.96 * error, "high": np.minimum(safe + 1.96 * error, span)}
    return pl.DataFrame(names | figures | {"p": ndtr(-(gap - step) / error)}).fill_nan(None)


def _likely_gaps(tests: pl.DataFrame) -> pl.DataFrame:
    tests = tests.with_columns(pl.col("p").round_sig_figs(9)).sort("p", "item", "label", "group")
    clear = int(benjamini_hochberg(tests["p"].to_numpy(), ERROR_RATE).sum())
    likely = tests.head(max(clear, FEWEST_GAPS)).filter(pl.col("p") < 0.5)
    likely = likely.select("item", "label", "group", "gap", "low", "high", clear=pl.int_range(pl.len()) < clear)
    # Rows without a size stay in order of p, but apart: a place between two known sizes would give theirs away.
    return likely.sort(~pl.col("clear"), -pl.col("gap"), nulls_last=True, maintain_order=True)
