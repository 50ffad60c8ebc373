"""sequence.csv: every submission's questions in order, for those who collect their answers elsewhere."""

import numpy as np
import polars as pl

from descant.core.progress import track
from descant.io.side_tables import ALIAS
from descant.study.pool import Pool
from descant.study.settings import Settings
from descant.study.stimuli import Stimuli


def sequence(stimuli: Stimuli, controls: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """submission, order and what to show. Narration comes with its next line, and has no order."""
    plan, items = stimuli.plan(settings, controls), stimuli.rows if stimuli.is_story else stimuli.rows.filter("ask")
    controls = controls.unique("item", keep="first", maintain_order=True)
    items = items.with_columns(item=ALIAS) if ALIAS in items else items
    shown = stimuli.sequence_columns(pl.concat([items, controls], how="diagonal_relaxed"))
    row_of = {None: -1} | {item: row for row, item in enumerate(controls["item"], len(items))}
    places = track(range(settings.budget.places), "Ordering questions")
    rows = np.array([[row_of[slot] for slot in plan.slots(f"{settings.seed}/{n}")] for n in places])
    asked = items["ask"].arg_true().to_numpy()
    pool = Pool(items["item"].filter(items["ask"]).to_list(), settings, stimuli.is_story)
    rows[rows < 0] = asked[pool.deal(len(rows), plan.real).ravel()]

    place, turn = np.divmod(np.arange(rows.size), plan.length)
    table = pl.DataFrame({"submission": place + 1, "order": turn + 1, "row": rows.ravel()})
    if not items["ask"].all():
        table = with_narration(table, items)
    table = table.hstack(shown[table["row"]])
    is_asked = pl.col("order").is_not_null()
    if "speaker" in table:  # a control without a speaker borrows that of the next line asked
        following = pl.col("speaker").gather(pl.when(is_asked).then(pl.row_index()).shift(-1).backward_fill())
        borrowed = pl.when(pl.col("row") >= len(items)).then(following)
        table = table.with_columns(pl.coalesce("speaker", borrowed))
    return table.drop("row") if items["ask"].all() else table.drop("row").with_columns(ask=is_asked)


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
