"""How a report describes each model."""

from typing import NamedTuple


class ModelWords(NamedTuple):
    """Where `rule` or `figure` is None, the kind of answer has the words."""

    method: str
    rule: str | None = None  # how the labels follow from the model
    figure: str | None = None  # what its figure for a label is
    confidence: str = "the model's own figure for how sure its labels are"


MOST_PROBABLE = "An item has the labels that the model finds most probably right."
PROBABILITY = "probability, in percent, that the label is right"
WHOLE_ANSWER = "An item has the best supported of the whole answers that the model weighs."
MODELS = {
    "crowd": ModelWords(
        "a hierarchical linear model that estimates each item's mean answer in a large crowd, drawing on the other "
        "items as far as the data supports",
        confidence="the estimated chance that an endless crowd would give exactly these labels by {rule}",
    ),
    "truth": ModelWords(
        "a model that takes each item to have one right answer and learns each annotator's errors",
        MOST_PROBABLE,
        PROBABILITY,
        "the probability that exactly these labels are right, if each item has one right answer",
    ),
    "dawid-skene": ModelWords(
        "a confusion matrix for each annotator (Dawid and Skene, 1979)", MOST_PROBABLE, PROBABILITY
    ),
    "vote": ModelWords("a plain vote on each label, in which every answer counts the same"),
    "mean": ModelWords("the plain mean of each item's ratings, in which every answer counts the same"),
    "mv": ModelWords("the most frequent whole answer", "An item has the labels of that answer."),
    "ol": ModelWords(
        "the model OL, which learns how each annotator confuses sets of labels (Duan et al., 2015)", WHOLE_ANSWER
    ),
    "ec": ModelWords(
        "the model EC, which adds each narrative's tendency and each character's personality to annotators' "
        "confusions (Duan et al., 2015)",
        WHOLE_ANSWER,
    ),
    "ec+": ModelWords(
        "the model EC+, which adds the narrative, the character and the preceding lines to annotators' confusions "
        "(Duan et al., 2015)",
        WHOLE_ANSWER,
    ),
}
FROM_ELSEWHERE = ModelWords("a model from another package", "That model chose the labels.", "model's figure")
