"""The people, and the controls that they met. No real id leaves here unless it was asked for."""

from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from descant.core.phrases import count, listed
from descant.measures.tasks import workloads
from descant.reporting import charts
from descant.reporting.blocks import Block, Card, Figure
from descant.reporting.findings import MOST_LABELS, Findings, answer_totals
from descant.reporting.tables import COUNT, DECIMAL, LABELS, NAME, PROSE, SHARE, ReportTable, columns_from, interval

FEWEST_FOR_HISTOGRAM = 15
MOST_ROWS = 20_000
FLAGGED_IN_WORDS = 10
COLUMNS = {
    "name": ("Annotator", NAME),
    "verdict": ("Verdict", NAME),
    "reason": ("Why", PROSE),
    "workload": ("Answers", COUNT),
    "median_seconds": ("Median seconds", ",.1f"),
    "alpha": ("Alpha", DECIMAL),
    "reliability": ("Reliability", DECIMAL),
    **interval("90%", DECIMAL, "reliability_"),
    "discernment": ("Discernment", DECIMAL),
    "weight": ("Weight", DECIMAL),
    "outside": ("Note", NAME),
    "over": ("Leans to", LABELS),
    "under": ("Leans from", LABELS),
}
MEANINGS = {
    "workload": "Answers are those to real items, before screening.",
    "alpha": "Alpha is agreement with the others; a low one may be honest dissent.",
    "reliability": "Reliability is how strongly a person's answers follow the items, where 1 is average.",
    "discernment": "Discernment is how closely their choices follow the scores: 1 is average, and 0 is chance.",
    "weight": "Weight is how much their answers count.",
    "over": "Leanings are their largest clear biases for and against a label.",
}
GROUNDS = {
    "evidence": "People were judged on objective signs only, such as control items, and never for disagreeing.",
    "f1": "People were judged by their score on control items. A high bar also drops careful people who slip once.",
    "majority": "People were judged by how often they sided with the majority, which also drops honest dissenters.",
    "threshold": "People were judged by how often they gave the same answer, which can drop honest people too.",
}


def who_was_left_out(questions: Collection[Findings]) -> Card:
    found, (used, removed) = next(iter(questions)), answer_totals(questions)
    heading, aggregation = "Who was left out, and why?", found.aggregation
    account, rule = aggregation.answers.account, aggregation.verdicts.rule
    aside = [f"Of the input: {account}."] if account.set_aside else []
    if uninformative := aggregation.method.get("uninformative", 0):
        aside.append(
            f"The answers of {count(uninformative, 'person', 'people')} say nothing about the items, so the model "
            "leaves them out of the crowd that it describes. That is no verdict, and does not affect pay."
        )
    if rule == "none":
        why = "Screening was turned off."
        if found.kept.task.anonymous:
            why = "The answers do not say who gave them, so nobody could be screened."
        elif aggregation.answers.checks is None:
            why = "Screening needs control items, which have a right answer, and there were none."
        details = [why, *aside]
        if (light := int((aggregation.annotators["weight"] < 0.5).sum())) > uninformative:
            details.append(f"The model gives {count(light, 'person', 'people')} less than half the usual weight.")
        return Card(heading, "Nobody was screened out", details, "annotators")
    people, verdicts = aggregation.annotators.with_columns(name=found.annotator_names), aggregation.run["annotators"]
    gone = people.filter(pl.col("verdict").is_in(["dropped", "partial"]))
    details = [GROUNDS[rule]]
    if len(gone):
        share, partial = removed / (used + removed), verdicts.get("partial", 0)
        details.append(
            f"That removed {count(removed, 'answer')} ({share:.1%})"
            + (f"; {count(partial, 'person', 'people')} kept their earlier answers." if partial else ".")
        )
        name, reason = gone.sort("verdict", "name").select("name", "reason").row(0)
        details.append(f"{'For example, ' * (len(gone) > 1)}{name}: {reason}.")
    if unchecked := verdicts.get("unchecked"):
        details.append(f"{count(unchecked, 'person', 'people')} could not be checked, and stayed in.")
    answer = f"{len(gone):,} of {count(len(people), 'annotator')}" if len(gone) else "Nobody: no one failed screening"
    return Card(heading, answer, details + aside, "annotators")


def blocks(found: Findings) -> Iterator[Block]:
    if found.kept.task.anonymous:
        return
    table = people(found)
    if found.pseudonyms is not None:
        yield "People appear under pseudonyms. Only pseudonyms.csv, which is not for sharing, links them to real ids."
    if len(table) >= FEWEST_FOR_HISTOGRAM:
        yield from spreads(found, table)
    screened = found.aggregation.verdicts.rule != "none"
    table = table.sort(
        ~pl.col("verdict").is_in(["dropped", "partial"]), -pl.col("workload"), pl.col("name").str.len_bytes(), "name"
    )
    table = table if screened else table.drop("verdict", "reason")
    caption = [meaning for name, meaning in MEANINGS.items() if name in table and table[name].count()]
    if len(table) > MOST_ROWS:
        caption.append(f"These are {MOST_ROWS:,} of {len(table):,} people: first any left out, then the busiest.")
    yield ReportTable("Each annotator", " ".join(caption), columns_from(table.head(MOST_ROWS), COLUMNS))


def people(found: Findings) -> pl.DataFrame:
    crowd = found.under_default_model
    table = found.aggregation.annotators.select("annotator", "verdict", "reason", "weight").with_columns(
        *crowd.annotators.select("^(reliability(_low|_high)?|discernment)$"),
        *workloads(found.aggregation.answers).select("median_seconds", workload="answers"),
        name=found.annotator_names,
        alpha=found.annotator_alphas(),
    )
    if "informative" in found.aggregation.annotators:
        informative = pl.lit(found.aggregation.annotators["informative"])
        table = table.with_columns(outside=pl.when(~informative).then(pl.lit("says nothing about the items")))
    if (bias := crowd.parameters.get("bias")) is not None:
        by_size = bias.filter(pl.col("low") * pl.col("high") > 0).sort(-pl.col("bias").abs(), "label")
        over, under = (pl.col("label").filter(sign * pl.col("bias") > 0).first() for sign in (1, -1))
        table = table.join(by_size.group_by("annotator").agg(over=over, under=under), "annotator", "left")
    return table


def spreads(found: Findings, table: pl.DataFrame) -> Iterator[Figure]:
    work = table["workload"]
    if work.n_unique() > 1:
        busiest = np.sort(work)[-(len(work) // 10) :].sum() / work.to_numpy().sum()
        caption = (
            f"The median is {count(np.median(work), 'answer')}. "
            f"The busiest {len(work) // 10:,} gave {busiest:.0%} of all answers."
        )
        chart = charts.histogram(work, "Answers from one person, before screening", "People")
        yield Figure("workload", "Workload", caption, chart)
    if "reliability" in table and (reliability := table["reliability"].drop_nulls()).n_unique() >= FEWEST_FOR_HISTOGRAM:
        chart = charts.histogram(reliability, "A person's reliability (1 is average)", "People", landmarks=(0, 1))
        yield Figure("reliability", "Reliability", "Near zero, a person's answers do not follow the items.", chart)
    if (seconds := found.aggregation.answers.shard.seconds) is not None and np.isfinite(seconds).any():
        median, most = np.nanquantile(seconds, [0.5, 0.95])
        caption = (
            f"The median, before screening, is {median:,.1f} seconds. The slowest twentieth of answers is not drawn."
        )
        chart = charts.histogram(seconds[seconds <= most], "Seconds for an answer", "Answers")
        yield Figure("time", "Time for an answer", caption, chart)


def controls(found: Findings) -> Iterator[Block]:
    if (results := found.aggregation.verdicts.tables.get("control_results")) is None:
        return
    yield "A control has a right answer, so it tests attention and not opinion. Controls never enter the labels."
    scores = pl.DataFrame() if found.filters is None else found.filters.control_f1.drop_nulls("f1").head(MOST_LABELS)
    if len(scores) > 1:
        colours = {label: found.colours[label] for label in scores["label"]}
        chart = charts.estimates(colours, scores, "f1", "F1 on the label's controls", ".1f", bars=True, domain=(0, 1))
        yield Figure("control-f1", "Controls by label", "Everyone's F1 on each label's controls.", chart)
    if "flagged" in results:
        if flagged := results.filter("flagged")["item"].to_list():
            named = listed(flagged[:FLAGGED_IN_WORDS] + ["others"] * (len(flagged) > FLAGGED_IN_WORDS))
            yield f"Attentive people also fail {named}. A flagged control counts against nobody; check its key."
        results = results.with_columns(flagged=pl.when("flagged").then(pl.lit("flagged")))
    columns = {
        "item": ("Control", NAME),
        "text": ("Text", PROSE),
        "key": ("Right answer", NAME),
        "answers": ("Answers", COUNT),
        "pass_rate": ("Passed", SHARE),
        "attentive_pass_rate": ("Among the attentive", SHARE),
        "usual_miss": ("Usual miss", NAME),
        "flagged": ("Note", NAME),
    }
    results = results.sort("pass_rate", nulls_last=True, maintain_order=True)
    caption = "Hardest first." + f" control_results.csv has all {len(results):,}." * (len(results) > MOST_ROWS)
    yield ReportTable("How each control behaved", caption, columns_from(results.head(MOST_ROWS), columns))
