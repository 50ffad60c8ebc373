"""What matters, in plain words."""

from collections.abc import Collection

import numpy as np
import polars as pl

from descant.measures.agreement.figures import with_interval
from descant.measures.agreement.reliability import project
from descant.models.votes import count_votes
from descant.reporting.blocks import Card
from descant.reporting.findings import Findings, Ranking, answer_counts
from descant.reporting.phrases import count, listed, short_names

LONGEST_ID = 90
# A label on less than this share of the items is rare.
RARE = 0.05

# The first two are Krippendorff's customary bars.
GRADES = (
    (0.8, "Reliable: another crowd would give much the same"),
    (0.667, "Fairly reliable: good for tentative conclusions"),
    (0.4, "Good for trends, but uncertain item by item"),
    (-np.inf, "Weak: another crowd would often differ"),
)
GROUNDS = {
    "evidence": "People were judged on objective signs only, such as control items, and never for disagreeing.",
    "f1": "People were judged by their score on control items. A high bar also drops careful people who slip once.",
    "majority": "People were judged by how often they sided with the majority, which also drops honest dissenters.",
    "threshold": "People were judged by how often they gave the same answer, which can drop honest people too.",
}


def quality(found: Findings) -> Card:
    heading, agreement = f"How good are the {found.kept.task.kind.words.results}?", found.agreement
    if agreement.alpha is None:
        answer = "There is no way to tell yet" if agreement.raw_agreement is None else "Everyone gave the same answer"
        return Card(heading, answer, [str(agreement.explanation)], "agreement")
    people = (
        f"Between single people, alpha is {with_interval(agreement.alpha, agreement.low, agreement.high)}. "
        f"{agreement.raw_sentence} {agreement.explanation or ''}"
    ).strip()
    if agreement.low is None:
        few = f"The answers overlap on only {count(agreement.n_items, 'item')}, so any figure is mostly chance."
        return Card(heading, "Too few items to tell", [few, people], "agreement")
    row = agreement.aggregated
    if row is None:
        same = "The model gives every item the same result, so there is no reliability to measure."
        return Card(heading, "The answers do not tell the items apart", [same, people], "agreement")
    details = [
        f"Their reliability is about {with_interval(row['reliability'], row['low'], row['high'])}. "
        "At 1 another crowd of this size would give the same; at 0 it would match only by chance."
    ]
    vectors = agreement.reliability.filter(of="shares").drop_nulls("reliability")["reliability"]
    if row["of"] == "labels" and len(vectors) and vectors[0] > row["reliability"] + 0.05:
        details.append(f"Each item's percentages repeat better ({vectors[0]:.2f}), so use those where you can.")
    if agreement.later:
        details.append("These figures are for the even first round, before the later answers to contested items.")
    grade = next(words for bar, words in GRADES if row["reliability"] >= bar)
    return Card(heading, grade, [*details, people], "agreement")


def left_out(questions: Collection[Findings]) -> Card:
    found, (used, removed) = next(iter(questions)), answer_counts(questions)
    heading, aggregation = "Who was left out, and why?", found.aggregation
    account, rule = aggregation.answers.account, aggregation.verdicts.rule
    aside = [f"Of the input: {account}."] if account.set_aside else []
    if uninformative := aggregation.method["uninformative"]:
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


def next_step(found: Findings, ranking: Ranking) -> Card:
    heading, facts = "What should come next?", ranking.facts()
    unsettled = facts["items"] - facts["done"]
    if not unsettled:
        details = ["The model expects that more answers would change no item much.", *doubling(found)]
        return Card(heading, "No item stands out as needing more answers", details, "answers")
    first = short_names(facts["first"][:3], LONGEST_ID)
    named = f"item{'s' * (len(first) > 1)} {listed(first)}"
    details = [f"Ask first about {named}. next.csv ranks every item by what one more answer is worth."]
    if facts["unanswered"]:
        details.append(f"No answers at all remain for {count(facts['unanswered'], 'item')}.")
    answer = f"More answers could change {unsettled:,} of {count(facts['items'], 'item')}"
    return Card(heading, answer, [*details, *rare_labels(found), *doubling(found)], "answers")


def doubling(found: Findings) -> list[str]:
    row = found.agreement.aggregated
    if not row or row["low"] is None or found.agreement.later or not 0 < row["reliability"] < 0.95:
        return []
    doubled = float(project(np.array(row["reliability"]), 2, row["of"]))
    return [
        f"Another {count(found.agreement.answers.shard.n_answers, 'answer')} would raise reliability from about "
        f"{row['reliability']:.2f} to {doubled:.2f}, if spread like the first."
    ]


def rare_labels(found: Findings) -> list[str]:
    """Figures over all items hide a rare label, so the one that rests most on split votes is named."""
    votes, chosen = count_votes(found.kept.shard), found.aggregation.estimate.chosen[found.answered]
    split = (votes.counts > 0) & (votes.counts < votes.voters)
    unsettled = found.rows_of(found.unsettled)
    labelled, in_doubt = chosen.sum(axis=0), split[unsettled].sum(axis=0)
    doubt = np.where(labelled < RARE * len(chosen), in_doubt / (labelled + 1), 0)
    if not doubt.any():
        return []
    label = doubt.argmax()
    return [
        f"“{found.kept.labels[label]}” is rare, on {count(labelled[label], 'item')}, and the votes on it are split on "
        f"{count(in_doubt[label], 'unsettled item')}. More answers could change its count markedly."
    ]
