"""sequence.csv: every submission's questions in order, for those who collect their answers elsewhere."""

import numpy as np
import polars as pl

from descant.core.dataset import SEPARATOR
from descant.core.progress import track
from descant.io.side_tables import ALIAS
from descant.study.dealing import deal
from descant.study.folder import submission_plan
from descant.study.settings import Settings

SHOWN = ("item", "speaker", "text", "media", "options", "ask")


def sequence(items: pl.DataFrame, controls: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """submission, order and what to show. Narration comes with its next line, and has no order."""
    plan = submission_plan(settings, items, controls)
    in_order = settings.is_story(items)
    items = items if in_order else items.filter("ask")
    controls = controls.unique("item", keep="first", maintain_order=True).with_columns(ask=True)
    items = items.with_columns(item=ALIAS) if ALIAS in items else items
    shown = pl.concat([items, controls], how="diagonal_relaxed")
    row_of = {None: -1} | {item: row for row, item in enumerate(controls["item"], len(items))}
    places = track(range(settings.budget.places), "Ordering questions")
    rows = np.array([[row_of[slot] for slot in plan.slots(f"{settings.seed}/{n}")] for n in places])
    asked = items["ask"].arg_true().to_numpy()
    hands = deal(len(asked), plan.real, len(rows), in_order, settings.seed)
    rows[rows < 0] = asked[hands.ravel()]

    place, turn = np.divmod(np.arange(rows.size), plan.length)
    table = pl.DataFrame({"submission": place + 1, "order": turn + 1, "row": rows.ravel()})
    if not items["ask"].all():
        table = with_narration(table, items)
    table = table.hstack(shown.select(name for name in SHOWN if name in shown)[table["row"]])
    if "speaker" in table:  # a control without a speaker borrows that of the next line asked
        following = pl.col("speaker").gather(pl.when("ask").then(pl.row_index()).shift(-1).backward_fill())
        borrowed = pl.when(pl.col("row") >= len(items)).then(following)
        table = table.with_columns(pl.coalesce("speaker", borrowed))
    return table.drop("row") if not items["ask"].all() else table.drop("row", "ask")


def with_narration(questions: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    """Narration goes with the next line that its document asks or, at the end, with the last."""
    asked = pl.when("ask").then("row")
    host = asked.backward_fill().fill_null(asked.forward_fill())
    lines = items.with_columns(row=pl.int_range(pl.len()))
    lines = lines.select("row", "ask", host=host.over("document") if "document" in items else host)
    narration = questions.join(lines.filter(~pl.col("ask")), left_on="row", right_on="host")
    narration = narration.select("submission", "order", row="row_right", ask=False)
    table = pl.concat([questions.with_columns(ask=True), narration]).sort("submission", "order", "row")
    return table.with_columns(pl.when("ask").then("order")).drop("ask")


def with_members(sequence: pl.DataFrame, items: pl.DataFrame, size: int) -> pl.DataFrame:
    """Spells out each tuple as item1 to itemK, and their texts or media. A control's members are their own ids."""
    members = {n + 1: pl.col("options").str.split(SEPARATOR).list.get(n).str.strip_chars() for n in range(size)}
    columns = {f"item{n}": member for n, member in members.items()}
    for name in ("text", "media"):
        if name in items:
            shown = {
                n: member.replace_strict(items["item"], items[name], default=member if name == "text" else None)
                for n, member in members.items()
            }
            columns |= {f"{name}{n}": cells for n, cells in shown.items()}
    return sequence.select("submission", "order", "item", **columns)
