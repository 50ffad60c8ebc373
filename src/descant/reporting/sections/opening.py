"""Who was left out, in plain words for the opening."""

from collections.abc import Collection

import polars as pl

from descant.reporting.blocks import Card
from descant.reporting.findings import Findings, answer_counts
from descant.reporting.phrases import count

GROUNDS = {
    "evidence": "People were judged on objective signs only, such as control items, and never for disagreeing.",
    "f1": "People were judged by their score on control items. A high bar also drops careful people who slip once.",
    "majority": "People were judged by how often they sided with the majority, which also drops honest dissenters.",
    "threshold": "People were judged by how often they gave the same answer, which can drop honest people too.",
}


def left_out(questions: Collection[Findings]) -> Card:
    found, (used, removed) = next(iter(questions)), answer_counts(questions)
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
