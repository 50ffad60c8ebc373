"""Where groups of people read differently."""

from collections.abc import Iterator

import polars as pl

from descant.core.phrases import listed
from descant.measures.groups import MOST_GROUPS, SMALLEST_GROUP
from descant.reporting import charts
from descant.reporting.blocks import Block, Figure
from descant.reporting.label_findings import LabelFindings
from descant.reporting.tables import LABELS, NAME, ReportTable, columns_from, interval

GAPS_IN_WORDS = 4
MOST_ITEMS = 1000


def blocks(found: LabelFindings) -> Iterator[Block]:
    if (groups := found.groups) is None:
        return
    if groups.sizes.is_empty():
        yield f"Fewer than two groups by {groups.by} have {SMALLEST_GROUP} people, so none could stay anonymous."
        return
    sizes = listed([f"{group} ({people:,} people)" for group, people in groups.sizes.iter_rows()])
    yield f"By {groups.by}: {sizes}. Each group is compared with the others on the same items." + groups.left_out * (
        f" People in groups of under {SMALLEST_GROUP}, in none, or outside the {MOST_GROUPS} largest are left out."
    )
    gaps = groups.labels.drop_nulls("gap")
    if gaps.is_empty():
        yield "Too few people from different groups answered the same items for a comparison."
        return
    # With two groups, one's gaps are the other's with the sign turned.
    pair = len(groups.sizes) == 2
    clear = gaps.filter("clear", pl.col("gap") > 0 if pair else True).sort(pl.col("gap").abs(), descending=True)
    said = [
        f"{group} {found.words.gaps[gap > 0].format(label=label)}"
        for group, label, gap in clear.select("group", "label", "gap").head(GAPS_IN_WORDS).iter_rows()
    ]
    verdict = f"Most clearly, {listed(said)}." if said else "No label differs clearly over all items."
    yield f"{verdict} “Clear” allows for the number of comparisons."

    legend, names = found.legend(), groups.sizes["group"]
    reach = max(gaps.select(pl.max_horizontal(pl.col("low", "high").abs()).max()).item(), 0.01)
    for number, group in enumerate(names.head(1) if pair else names, 1):
        own, others = groups.labels.filter(group=group)[found.shown], names[1] if pair else "the other groups"
        if own["gap"].null_count() < len(own):
            title = f"{group} minus {others} ({groups.by}), in {found.mean_name}"
            chart = charts.estimates(legend, own, "gap", title, found.words.axis_format, domain=(-reach, reach))
            caption = f"Right of zero, {group} is higher. 95% intervals allow for differences between people."
            yield Figure(f"group-{number}", f"{group} against {others}", caption, chart)

    if len(groups.items):
        yield on_items(found, groups.items)


def on_items(found: LabelFindings, gaps: pl.DataFrame) -> ReportTable:
    shown = gaps.head(MOST_ITEMS).with_columns(pl.col("clear").replace_strict({True: "clear", False: "may be chance"}))
    layout = {"label": ("Label", LABELS), "group": ("Higher among", NAME), "gap": ("Gap", found.form)}
    layout |= interval("95%", found.form) | {"clear": ("Note", NAME)}
    caption = f"Among items with {SMALLEST_GROUP} people on each side. Of clear gaps, one in twenty may be chance."
    if len(shown) < len(gaps):
        caption += f" These are {len(shown):,} of {len(gaps):,}."
    if shown["gap"].has_nulls():
        caption += (
            " A gap's size is withheld where it could give away the answers of the few people who are in no group "
            "shown. Such rows are ranked by the strength of their evidence, after any that have a size."
        )
    else:
        caption += " The clear ones come first, and then the largest."
    columns = [*found.describe(shown["item"]), *columns_from(shown, layout)]
    return ReportTable("Items that groups read most differently", caption, columns)
