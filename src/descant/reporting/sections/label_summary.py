"""What the opening and the methods say of a question whose answers choose or rate labels."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from descant import __version__
from descant.core.phrases import count, listed
from descant.core.votes import count_votes
from descant.measures.agreement.figures import DISTANCE_NAMES, with_interval
from descant.measures.agreement.reliability import project
from descant.measures.bootstrap import RESAMPLES
from descant.reporting.blocks import Card
from descant.reporting.label_findings import LabelFindings
from descant.reporting.phrases import grade
from descant.reporting.sections.machines import alt_test_sentence, role_sentences

# A label on less than this share of the items is rare.
RARE = 0.05
CONTEXT = {
    "neighbours": "its neighbouring items",
    "speaker": "the same speaker's other items",
    "document": "the rest of its document",
}


def quality(found: LabelFindings) -> Card:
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
    if found.aggregation.method["machines_shaped_labels"]:
        details.append("Machines' answers helped to make the estimates. These figures are from people's alone.")
    if agreement.later:
        details.append("These figures are for the even first round, before the later answers to contested items.")
    return Card(heading, grade(row["reliability"]), [*details, people], "agreement")


def advice(found: LabelFindings) -> list[str]:
    return [*rare_labels(found), *doubling(found)]


def doubling(found: LabelFindings) -> list[str]:
    row = found.agreement.aggregated
    if not row or row["low"] is None or found.agreement.later or not 0 < row["reliability"] < 0.95:
        return []
    doubled = float(project(np.array(row["reliability"]), 2, row["of"]))
    return [
        f"Another {count(found.agreement.answers.shard.n_answers, 'answer')} would raise reliability from about "
        f"{row['reliability']:.2f} to {doubled:.2f}, if spread like the first."
    ]


def rare_labels(found: LabelFindings) -> list[str]:
    """Figures over all items hide a rare label, so the one that rests most on split votes is named."""
    votes, chosen = count_votes(found.kept.shard), found.aggregation.estimate.chosen[found.answered]
    split = (votes.counts > 0) & (votes.counts < votes.voters)
    unsettled = found.kept.items["item"].is_in(found.unsettled.implode()).to_numpy()
    labelled, in_doubt = chosen.sum(axis=0), split[unsettled].sum(axis=0)
    doubt = np.where(labelled < RARE * len(chosen), in_doubt / (labelled + 1), 0)
    if not doubt.any():
        return []
    label = doubt.argmax()
    return [
        f"“{found.kept.labels[label]}” is rare, on {count(labelled[label], 'item')}, and the votes on it are split on "
        f"{count(in_doubt[label], 'unsettled item')}. More answers could change its count markedly."
    ]


def methods(found: LabelFindings) -> list[str]:
    return [
        " ".join(collection(found)),
        *estimation(found),
        *labelling(found),
        *agreement_sentences(found),
        *machine_sentences(found),
    ]


def collection(found: LabelFindings) -> Iterator[str]:
    answers = found.aggregation.answers
    yield found.data_sentence()
    if found.aggregation.method["scales"]:
        yield f"Ratings ran {found.scale}."
        if answers.task.scale_assumed:
            yield "The scale was not recorded with the answers, and was assumed from their range."


def estimation(found: LabelFindings) -> Iterator[str]:
    aggregation = found.aggregation
    model, method = aggregation.model, aggregation.method
    yield f"Answers were aggregated with descant {__version__}, model “{model}”: {found.model_words.method}."
    if method["context"]:
        sources = listed([CONTEXT[source] for source in method["context"]])
        yield f"Besides its own answers, an item's estimate drew on the answers to {sources}."
    elif found.kept.task.n_documents or found.kept.task.n_speakers:
        yield "The items' order, speakers and documents were not used."
    if method["text"]:
        yield "The items' text was used as further evidence."
    if uninformative := method["uninformative"]:
        yield (
            f"The answers of {count(uninformative, 'annotator')} said nothing about the items (always the same, or no "
            "better than chance). They are no part of the crowd described, and count neither in the model nor in the "
            "rule for labels, though they do in the votes and the agreement reported."
        )
    if not (convergence := aggregation.fit.convergence).converged:
        yield f"Fitting stopped after {count(convergence.iterations, 'iteration')}, before it had converged."


def labelling(found: LabelFindings) -> Iterator[str]:
    task, run = found.kept.task, found.aggregation.run
    if task.follow_up:
        yield "People rated only the labels that they had chosen, so items got values and no labels."
        return
    bipolar = list(compress(found.kept.labels, np.isinf(task.thresholds)))
    if bipolar:
        yield f"Items got values and no labels for {listed(bipolar)}, since a bipolar scale runs between opposites."
    if task.bipolar:
        return
    if (cut := run["method"]["cut"]) is not None:
        reach = f"{100 * cut:g}%" + " of the way up its scale" * bool(run["method"]["scales"])
        yield f"An item has every label whose figure (the {found.estimate_name}) reached {reach}."
    else:
        yield found.words.crowd_rule if run["model"] == "crowd" else found.model_words.rule or found.words.plain_rule
        if len(scales := {scale for scale in task.kind.scales(task) if not scale.bipolar}) == 1:
            yield f"That is a rating of {scales.pop().threshold:g} or more."
    if run["model"] not in ("vote", task.kind.plain_model) or cut is not None:
        yield f"The labels differ from the plain vote's on {run['differs']:,} of {count(run['items'], 'item')}."


def agreement_sentences(found: LabelFindings) -> Iterator[str]:
    result = found.agreement
    if result.alpha is None:
        yield str(result.explanation)
        return
    distance = f"the {DISTANCE_NAMES[result.distance]} distance" + " (Passonneau, 2006)" * (result.distance == "masi")
    scope = " in the even first round" * bool(result.later)
    yield (
        f"Krippendorff's alpha (Krippendorff, 2004) with {distance}{scope} was "
        f"{with_interval(result.alpha, result.low, result.high)}. {result.raw_sentence}"
    )
    if result.low is None:
        return
    if row := result.aggregated:
        latent = ", applied to the latent correlation," * (row["of"] in ("labels", "sets"))
        yield (
            f"The reliability of the aggregated {row['of']} (Wong and Paritosh, 2022), as alpha between fits to random "
            f"halves of each item's answers, was {row['halves']:z.2f}, which the Spearman–Brown formula{latent} "
            f"projects to {with_interval(row['reliability'], row['low'], row['high'])} for all answers."
        )
    yield f"Intervals come from {RESAMPLES:,} Bayesian bootstrap resamples of the items (Rubin, 1981)."


def machine_sentences(found: LabelFindings) -> Iterator[str]:
    if not (names := found.aggregation.method["machines"]):
        return
    yield (
        f"{count(len(names), 'machine')} ({listed(names)}) also answered. Machines were not counted as annotators, in "
        "the votes, the agreement or the screening."
    )
    yield from role_sentences(found)
    if found.aggregation.prevalence:
        yield "Prevalence was estimated by prediction-powered inference (Angelopoulos et al., 2023)."
    if found.alt_test:
        yield alt_test_sentence(found.alt_test)
