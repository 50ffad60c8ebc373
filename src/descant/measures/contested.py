"""Which items people disagree on, for an adjudicator."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from descant.core.arrays import Floats
from descant.core.dataset import Question
from descant.core.shard import Shard

# Ratings differ a little as a matter of course. They are contested once they are this share of the scale apart.
FAR_APART = 0.5


def contested_items(questions: Sequence[Question]) -> list[str]:
    """The most contested first."""
    if not questions:
        return []
    dissent = np.sum([disagreement(question.shard) for question in questions], axis=0)
    rows = np.argsort(-dissent, kind="stable")[: np.count_nonzero(dissent)]
    return questions[0].items["item"].gather(rows).to_list()


def disagreement(shard: Shard) -> Floats:
    """(items,) the share of answers that are not the commonest one, or of the scale between the farthest ratings."""
    found = np.zeros(shard.n_items)
    if shard.values is None:
        answers = pl.DataFrame({"item": shard.item, "answer": shard.choice if shard.content is None else shard.content})
        item, commonest = answers.group_by("item", "answer").len().group_by("item").agg(pl.max("len")).to_numpy().T
        found[item] = 1 - commonest / shard.counts[item]
    elif len(item := np.flatnonzero(shard.counts)):
        highest, lowest = (end.reduceat(shard.values, shard.starts[item]) for end in (np.fmax, np.fmin))
        apart = np.nan_to_num(highest - lowest).max(axis=1) / np.ptp(shard.task.scale)
        found[item] = apart * (apart >= FAR_APART)
    return found
