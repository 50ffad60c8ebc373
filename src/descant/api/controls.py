"""What the controls tell a model about annotators."""

import numpy as np

from descant.core.dataset import Checks
from descant.models.contract import ControlAnswers


def control_answers(checks: Checks | None, labels: tuple[str, ...]) -> ControlAnswers | None:
    """The answers to those controls that are ordinary questions of the task with one right answer."""
    if checks is None:
        return None

    def ticks(sets: list[frozenset[str]]) -> np.ndarray:
        return np.array([[label in ticked for label in labels] for ticked in sets], bool).reshape(-1, len(labels))

    plain_key = np.array([len(key) == 1 and key[0] <= set(labels) for key in checks.keys], bool)
    plain_response = np.array([response <= set(labels) for response in checks.responses], bool)
    usable = plain_key[checks.control] & plain_response[checks.response]
    if not usable.any():
        return None
    given, right = ticks(list(checks.responses)), ticks([key[0] for key in checks.keys])
    return ControlAnswers(checks.annotator[usable], given[checks.response[usable]], right[checks.control[usable]])
