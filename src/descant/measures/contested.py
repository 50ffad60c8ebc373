"""Which items people disagree on, for an adjudicator."""

from collections.abc import Sequence

import numpy as np

from descant.core.dataset import Question


def contested_items(questions: Sequence[Question]) -> list[str]:
    """The most contested first."""
    if not questions:
        return []
    dissent = np.sum([question.task.kind.dissent(question.shard) for question in questions], axis=0)
    rows = np.argsort(-dissent, kind="stable")[: np.count_nonzero(dissent)]
    return questions[0].items["item"].gather(rows).to_list()
