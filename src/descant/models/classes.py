"""What the models of one right answer share. A class is a row of `task.sets`."""

import numpy as np

from descant.answers import Floats, Task
from descant.models.contract import Estimate

TIE = 1e-5
# exp() of anything lower is a denormal float32 once it is multiplied, and those are many times slower to work with.
LOWEST_LOG = -60.0


def softmax(scores: Floats) -> Floats:
    """(classes, ...) log odds to probabilities, in place. Classes come first: numpy reduces a short last axis slowly."""
    scores -= scores.max(0)
    np.exp(np.maximum(scores, LOWEST_LOG, out=scores), out=scores)
    scores /= scores.sum(0)
    return scores


def choose(posterior: Floats, task: Task) -> Estimate:
    """The likeliest class of each item, from (classes, items) probabilities."""
    best = posterior >= posterior.max(0) - TIE
    return Estimate(posterior.T[:, task.sets.argmax(0)], task.sets[best.argmax(0)], best.sum(0) > 1)
