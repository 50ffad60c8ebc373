"""Phrases that the kinds of answer share in the opening and the methods."""

from math import inf

from descant.reporting.findings import MOST_LABELS, Findings
from descant.reporting.phrases import count, listed

# The first two are Krippendorff's customary bars.
GRADES = (
    (0.8, "Reliable: another crowd would give much the same"),
    (0.667, "Fairly reliable: good for tentative conclusions"),
    (0.4, "Good for trends, but uncertain item by item"),
    (-inf, "Weak: another crowd would often differ"),
)


def grade(reliability: float) -> str:
    return next(words for bar, words in GRADES if reliability >= bar)


def annotators_phrase(found: Findings) -> str:
    book = found.kept.codebook
    return "annotators whose ids were not recorded" if book.task.anonymous else count(len(book.annotators), "annotator")


def data_sentence(found: Findings, task: str | None = None, noun: str = "item") -> str:
    """`task` is what the annotators did. By default the kind says what they did with the labels."""
    answers = found.aggregation.answers
    shard, labels = answers.shard, answers.labels
    names = f" ({listed(labels)})" if len(labels) <= MOST_LABELS else ""
    task = task or f"{answers.task.kind.words.task} {count(len(labels), 'label')}{names}"
    items = int((shard.counts > 0).sum())
    return (
        f"The data is {count(shard.n_answers, 'answer')} to {count(items, noun)} ({shard.n_answers / items:.1f} for "
        f"each) from {annotators_phrase(found)}, who {task}."
    )
