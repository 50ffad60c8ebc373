"""The account of rows, and a paragraph for a paper."""

from collections.abc import Iterator

from descant import __version__
from descant.measures.agreement.bootstrap import RESAMPLES
from descant.measures.agreement.figures import DISTANCE_NAMES, with_interval
from descant.reporting.blocks import Block, Passage
from descant.reporting.findings import MOST_LABELS, Findings
from descant.reporting.tables import COUNT, Column, Table
from descant.reporting.wording import count, listed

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
MODELS = {
    "crowd": "a hierarchical linear model that estimates each item's mean answer in a large crowd, drawing on the "
    "other items as far as the data supports",
    "truth": "a model that takes each item to have one right answer and learns each annotator's errors",
    "vote": "a vote on each label",
    "mean": "the mean of each item's ratings",
    "mv": "the most frequent whole answer",
    "ol": "the model OL, which learns how each annotator confuses sets of labels (Duan et al., 2015)",
    "ec": "the model EC, which adds each narrative's tendency and each character's personality to annotators' "
    "confusions (Duan et al., 2015)",
    "ec+": "the model EC+, which adds the narrative, the character and the preceding lines to annotators' confusions "
    "(Duan et al., 2015)",
    "dawid-skene": "a confusion matrix for each annotator (Dawid and Skene, 1979)",
}
RULES = {
    "evidence": "on objective signs only, namely control items (Haralabopoulos et al., 2020) and any impossible speed, "
    "and never on disagreement",
    "f1": "by their F1 on control items (Haralabopoulos et al., 2020)",
    "majority": "by how often they sided with the majority (Haralabopoulos et al., 2020)",
    "threshold": "by how often they gave one and the same answer (Haralabopoulos et al., 2020)",
}


def blocks(found: Findings) -> Iterator[Block]:
    yield "A methods paragraph, ready to paste. Add how the annotators were recruited and paid."
    text = " ".join([*collection(found), *estimation(found), *agreement(found)])
    yield Passage(text, [reference for citation, reference in REFERENCES.items() if citation in text])
    yield rows(found)


def collection(found: Findings) -> Iterator[str]:
    answers, run = found.aggregation.answers, found.aggregation.run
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
    if (rule := found.aggregation.verdicts.rule) == "none":
        yield "Annotators were not screened."
        return
    bar = f", with the bar at {run['options']['bar']:g}" if "bar" in run["options"] else ""
    dropped, partial = (run["annotators"].get(verdict, 0) for verdict in ("dropped", "partial"))
    removed = run["answers"]["screened_out"]
    yield f"Annotators were screened {RULES[rule]}{bar}."
    yield (
        f"This removed {count(dropped, 'annotator')}{f' and the later answers of {partial:,} more' * bool(partial)}: "
        f"{count(removed, 'answer')} in all ({removed / shard.n_answers:.1%})."
        if removed
        else "No answer was removed."
    )


def estimation(found: Findings) -> Iterator[str]:
    aggregation = found.aggregation
    model = aggregation.model
    yield f"Answers were aggregated with descant {__version__}, model “{model}”: {MODELS[model]}."
    if aggregation.run["options"].get("text"):
        yield "The items' text was used as further evidence."
    if not (convergence := aggregation.fit.convergence).converged:
        yield f"Fitting stopped after {count(convergence.iterations, 'iteration')}, before it had converged."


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


def rows(found: Findings) -> Table:
    account, answers = found.aggregation.answers.account, found.aggregation.run["answers"]
    lines = [
        ("Rows read", account.read),
        *((f"Rows set aside as {reason}", number) for reason, number in account.set_aside.items()),
        ("Rows kept", account.kept),
        *[("Answers to control items", answers["to_controls"])] * bool(answers["to_controls"]),
        *[("Answers removed by screening", answers["screened_out"])] * bool(answers["screened_out"]),
        ("Answers behind the labels", answers["used"]),
    ]
    caption = "run.json has the options and the input files' checksums."
    if account.kept != sum(answers.values()):
        caption = f"In this layout a row is not one answer, so their counts differ. {caption}"
    what, counts = zip(*lines, strict=True)
    return Table("What became of every row", caption, [Column("What", what), Column("Count", counts, COUNT)])
