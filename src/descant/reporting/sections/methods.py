"""The account of rows, and a paragraph for a paper."""

from collections.abc import Collection, Iterator, Mapping
from itertools import compress

import numpy as np

from descant import __version__
from descant.measures.agreement.figures import DISTANCE_NAMES, with_interval
from descant.measures.bootstrap import RESAMPLES
from descant.reporting.blocks import Block, Passage
from descant.reporting.findings import MOST_LABELS, Findings, answer_counts
from descant.reporting.phrases import count, listed
from descant.reporting.tables import COUNT, Column, Table

REFERENCES = {
    "(Dawid and Skene, 1979)": "Dawid, A. P. and Skene, A. M. (1979). Maximum likelihood estimation of observer "
    "error-rates using the EM algorithm. Applied Statistics, 28(1), 20–28.",
    "(Duan et al., 2015)": "Duan, L., Oyama, S., Sato, H. and Kurihara, M. (2015). Multi-emotion estimation in "
    "narratives from crowdsourced annotations. Joint Conference on Digital Libraries, 91–100.",
    "(Haralabopoulos et al., 2020)": "Haralabopoulos, G., Tsikandilakis, M., Torres Torres, M. and McAuley, D. (2020). "
    "Objective assessment of subjective tasks in crowdsourcing applications. LREC Workshop on Citizen Linguistics in "
    "Language Resource Development.",
    "(Krippendorff, 2004)": "Krippendorff, K. (2004). Content Analysis: An Introduction to Its Methodology, second "
    "edition. Sage.",
    "(Passonneau, 2006)": "Passonneau, R. (2006). Measuring agreement on set-valued items (MASI) for semantic and "
    "pragmatic annotation. Language Resources and Evaluation Conference.",
    "(Rubin, 1981)": "Rubin, D. B. (1981). The Bayesian bootstrap. The Annals of Statistics, 9(1), 130–134.",
    "(Wong and Paritosh, 2022)": "Wong, K. and Paritosh, P. (2022). k-Rater reliability: the correct unit of "
    "reliability for aggregated human annotations. Annual Meeting of the Association for Computational Linguistics.",
}
CONTEXT = {
    "neighbours": "its neighbouring items",
    "speaker": "the same speaker's other items",
    "document": "the rest of its document",
}
RULES = {
    "evidence": "on objective signs only, namely control items (Haralabopoulos et al., 2020) and any impossible speed, "
    "and never on disagreement",
    "f1": "by their F1 on control items (Haralabopoulos et al., 2020)",
    "majority": "by how often they sided with the majority (Haralabopoulos et al., 2020)",
    "threshold": "by how often they gave one and the same answer (Haralabopoulos et al., 2020)",
}


def blocks(questions: Mapping[str, Findings]) -> Iterator[Block]:
    yield "A methods paragraph, ready to paste. Add how the annotators were recruited and paid."
    yield passage(questions)
    yield rows(questions.values())


def passage(questions: Mapping[str, Findings]) -> Passage:
    first = next(iter(questions.values()))
    if len(questions) == 1:
        paragraphs = [" ".join([*collection(first), *screening([first]), *analysis(first)])]
    else:
        asked = f"Annotators answered {len(questions)} questions, each of which was analysed by itself."
        paragraphs = [" ".join([asked, *screening(questions.values())])]
        paragraphs += [
            " ".join([f"“{name}”.", *collection(found), *analysis(found)]) for name, found in questions.items()
        ]
    return Passage(paragraphs, [work for citation, work in REFERENCES.items() if citation in "".join(paragraphs)])


def analysis(found: Findings) -> list[str]:
    return [*estimation(found), *labelling(found), *agreement(found)]


def collection(found: Findings) -> Iterator[str]:
    answers = found.aggregation.answers
    shard, labels = answers.shard, answers.labels
    people = "annotators whose ids were not recorded"
    if not answers.task.anonymous:
        people = count(len(answers.codebook.annotators), "annotator")
    names = f" ({listed(labels)})" if len(labels) <= MOST_LABELS else ""
    items = int((shard.counts > 0).sum())
    yield (
        f"The data is {count(shard.n_answers, 'answer')} to {count(items, 'item')} ({shard.n_answers / items:.1f} for "
        f"each) from {people}, who {answers.task.kind.words.task} {count(len(labels), 'label')}{names}."
    )
    if found.aggregation.method["scales"]:
        yield f"Ratings ran {found.scale}."
        if answers.task.scale_assumed:
            yield "The scale was not recorded with the answers, and was assumed from their range."


def screening(questions: Collection[Findings]) -> Iterator[str]:
    found, (used, removed) = next(iter(questions)), answer_counts(questions)
    run = found.aggregation.run
    if (rule := found.aggregation.verdicts.rule) == "none":
        yield "Annotators were not screened."
        return
    bar = "" if (setting := found.aggregation.verdicts.bar) is None else f", with the bar at {setting:g}"
    dropped, partial = (run["annotators"].get(verdict, 0) for verdict in ("dropped", "partial"))
    yield f"Annotators were screened {RULES[rule]}{bar}."
    yield (
        f"This removed {count(dropped, 'annotator')}{f' and the later answers of {partial:,} more' * bool(partial)}: "
        f"{count(removed, 'answer')} in all ({removed / (used + removed):.1%})."
        if removed
        else "No answer was removed."
    )


def estimation(found: Findings) -> Iterator[str]:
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


def labelling(found: Findings) -> Iterator[str]:
    task, run = found.kept.task, found.aggregation.run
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
        if (
            len(scales := {scale for scale in task.label_scales if not scale.bipolar}) == 1
            and found.aggregation.method["scales"]
        ):
            yield f"That is a rating of {scales.pop().threshold:g} or more."
    if run["model"] not in ("vote", task.kind.plain_model) or cut is not None:
        yield f"The labels differ from the plain vote's on {run['differs']:,} of {count(run['items'], 'item')}."


def agreement(found: Findings) -> Iterator[str]:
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


def rows(questions: Collection[Findings]) -> Table:
    aggregation, (used, removed) = next(iter(questions)).aggregation, answer_counts(questions)
    account, to_controls = aggregation.answers.account, aggregation.run["answers"]["to_controls"]
    lines = [
        ("Rows read", account.read),
        *((f"Rows set aside as {reason}", number) for reason, number in account.set_aside.items()),
        ("Rows kept", account.kept),
        *[("Answers to control items", to_controls)] * bool(to_controls),
        *[("Answers removed by screening", removed)] * bool(removed),
        ("Answers behind the labels", used),
    ]
    caption = "run.json has the options and the input files' checksums."
    if account.kept != to_controls + removed + used:
        caption = f"In this layout a row is not one answer, so their counts differ. {caption}"
    what, counts = zip(*lines, strict=True)
    return Table("What became of every row", caption, [Column("What", what), Column("Count", counts, COUNT)])
