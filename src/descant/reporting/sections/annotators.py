"""The people, and the controls that they met. No real id leaves here unless it was asked for."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from descant.reporting import charts
from descant.reporting.blocks import COUNT, FIGURE, LABELS, PROSE, SHARE, Block, Figure, Table, count, fitting, listed
from descant.reporting.findings import Findings

FEWEST_FOR_HISTOGRAM = 15
MOST_PEOPLE = 1000
COLUMNS = {
    "name": ("Annotator", None),
    "verdict": ("Verdict", None),
    "reason": ("Why", PROSE),
    "workload": ("Answers", COUNT),
    "seconds": ("Median seconds", ",.1f"),
    "alpha": ("Alpha", FIGURE),
    "reliability": ("Reliability", FIGURE),
    "reliability_low": ("90% from", FIGURE),
    "reliability_high": ("to", FIGURE),
    "weight": ("Weight", FIGURE),
    "over": ("Leans to", LABELS),
    "under": ("Leans from", LABELS),
}
MEANINGS = {
    "Alpha": "Alpha is agreement with the others; a low one may be honest dissent.",
    "Reliability": "Reliability is how strongly a person's answers follow the items, where 1 is average.",
    "Weight": "Weight is how much their answers count.",
    "Leans to": "Leanings are their largest clear biases for and against a label.",
}


def blocks(found: Findings) -> Iterator[Block]:
    if found.kept.task.anonymous:
        return
    table = people(found)
    if found.pseudonyms is not None:
        yield "People appear under pseudonyms. pseudonyms.csv links them to the real ids: do not share it with this page."
    if len(table) >= FEWEST_FOR_HISTOGRAM:
        yield from spreads(found, table)
    screened = found.aggregation.verdicts.rule != "none"
    table = table.sort(
        ~pl.col("verdict").is_in(["dropped", "partial"]), -pl.col("workload"), pl.col("name").str.len_bytes(), "name"
    )
    names = [name for name in COLUMNS if name in table and (screened or name not in ("verdict", "reason"))]
    frame = fitting(table.head(MOST_PEOPLE).select(pl.col(name).alias(COLUMNS[name][0]) for name in names))
    caption = [meaning for heading, meaning in MEANINGS.items() if heading in frame]
    if len(frame) < len(table):
        caption.append(f"These are {len(frame):,} of {len(table):,} people: first any left out, then the busiest.")
    yield Table("Each annotator", " ".join(caption), frame, {key: form for key, form in COLUMNS.values() if form})


def people(found: Findings) -> pl.DataFrame:
    shard, crowd = found.aggregation.answers.shard, found.crowd
    table = found.aggregation.annotators.select("annotator", "verdict", "reason", "weight").with_columns(
        *crowd.annotators.select("^reliability(_low|_high)?$"),
        name=found.names,
        code=pl.int_range(pl.len()),
        workload=np.bincount(shard.annotator, minlength=shard.task.n_annotators),
    )
    if shard.seconds is not None:
        times = pl.DataFrame({"code": shard.annotator, "seconds": shard.seconds}).fill_nan(None)
        table = table.join(times.group_by("code").median(), "code", "left")
    if (agreement := found.agreement.annotators) is not None:
        table = table.join(agreement.select("annotator", "alpha"), "annotator", "left")
    if (bias := crowd.parameters.get("bias")) is not None:
        by_size = bias.filter(pl.col("low") * pl.col("high") > 0).sort(-pl.col("bias").abs(), "label")
        over, under = (pl.col("label").filter(sign * pl.col("bias") > 0).first() for sign in (1, -1))
        table = table.join(by_size.group_by("annotator").agg(over=over, under=under), "annotator", "left")
    return table


def spreads(found: Findings, table: pl.DataFrame) -> Iterator[Figure]:
    work = table["workload"]
    if work.n_unique() > 1:
        busiest = work.top_k(len(work) // 10).sum() / work.sum()
        caption = (
            f"The median is {count(np.median(work), 'answer')}. The busiest tenth gave {busiest:.0%} of all answers."
        )
        yield Figure("workload", "Workload", caption, charts.histogram(work, "Answers", "People"))
    if "reliability" in table and len(reliability := table["reliability"].drop_nulls()) >= FEWEST_FOR_HISTOGRAM:
        chart = charts.histogram(reliability, "Reliability", "People")
        yield Figure("reliability", "Reliability", "Near zero, a person's answers do not follow the items.", chart)
    if (seconds := found.aggregation.answers.shard.seconds) is not None and np.isfinite(seconds).any():
        median, most = np.nanquantile(seconds, [0.5, 0.95])
        caption = f"The median is {median:,.1f} seconds. The slowest twentieth of answers is not drawn."
        yield Figure(
            "time", "Time for an answer", caption, charts.histogram(seconds[seconds <= most], "Seconds", "Answers")
        )


def controls(found: Findings) -> Iterator[Block]:
    if (results := found.aggregation.verdicts.tables.get("control_results")) is None:
        return
    yield "A control has a right answer, so it tests attention and not opinion. Controls never enter the labels."
    if "flagged" in results:
        if flagged := results.filter("flagged")["item"].to_list():
            yield f"Attentive people also fail {listed(flagged[:10])}. A flagged control counts against nobody; check its key."
        results = results.with_columns(flagged=pl.when("flagged").then(pl.lit("flagged")))
    columns = {
        "item": ("Control", None),
        "text": ("Text", PROSE),
        "key": ("Right answer", None),
        "answers": ("Answers", COUNT),
        "pass_rate": ("Passed", SHARE),
        "attentive_pass_rate": ("Among the attentive", SHARE),
        "usual_miss": ("Usual miss", None),
        "flagged": ("Note", None),
    }
    results = results.sort("pass_rate", nulls_last=True, maintain_order=True)
    frame = fitting(results.select(pl.col(name).alias(key) for name, (key, _) in columns.items() if name in results))
    caption = "Hardest first." + f" These are {len(frame):,} of {len(results):,}." * (len(frame) < len(results))
    yield Table("How each control behaved", caption, frame, {key: form for key, form in columns.values() if form})
