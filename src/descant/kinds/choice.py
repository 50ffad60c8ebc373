"""What single and multiple choices share: an answer is a row of `task.sets`."""

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, sum_rows
from descant.core.dataset import Question
from descant.core.shard import Shard, Task
from descant.kinds.base import Kind, ReportWords, with_labels

# Shares that differ by less than this are equal.
TIE = 1e-5
CHOICE_WORDS = ReportWords(
    mean="percentage of answers",
    estimate="percentage of a large crowd that would choose the label",
    axis_format="~%",
    vote="an answer that chose the label",
    matching="An answer is exactly the same as another answer to its item",
    label_agreement="Raw agreement is how often two answers to one item both have the label or both lack it, so it is "
    "high for any rare label. “Seconded” is the chance that, when one person chooses the label, another does too.",
    gaps=("chooses {label} less often", "chooses {label} more often"),
    plain_rule="An item has the label that was chosen most often, or the first by name if several were.",
    crowd_rule="An item never has a label that nobody gave it, and always keeps one that all of its annotators (two or "
    "more), or at least three and a majority, gave. The model decided the other cases, giving each label to the items "
    "on which new annotators were likeliest to choose it, up to about as many items as the plain vote would.",
)


class Choice(Kind):
    prefix = "p"
    plain_model = "vote"
    metrics = ("f1", "smc", "jaccard", "exact", "macro-f1", "rmse")
    rules = ("evidence", "f1", "majority", "threshold")

    def answer_table(self, question: Question, about: pl.DataFrame) -> pl.DataFrame:
        return with_labels(about, question.codebook.join(question.task.sets).gather(question.shard.choice))

    def ticks(self, shard: Shard) -> Bools:
        return shard.task.sets[shard.choice]

    def sums(self, shard: Shard) -> tuple[Floats, Floats]:
        totals = sum_rows(shard.item, shard.n_items, shard.task.sets, shard.choice)
        return totals, np.broadcast_to(shard.counts[:, None].astype(float), totals.shape)


def leader(shares: Floats, task: Task) -> tuple[Bools, Bools]:
    """Of (items, labels) shares, each item's greatest, the first by name among equals; and whether it had equals."""
    leaders, rank = shares >= shares.max(1, keepdims=True) - TIE, task.rank.astype(np.int32)
    return np.where(leaders, rank, task.n_labels).min(1, keepdims=True) == rank, leaders.sum(1) > 1
