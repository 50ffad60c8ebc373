"""What every model takes and gives. A model is a function `fit(shards, task, *, parameters) -> Fitted`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from descant.core.arrays import Bools, Floats, Ints
from descant.engine import Parts

if TYPE_CHECKING:
    from descant.models.crowd.prediction import Predictor

# Columns of equal length. Those named annotator, document, speaker, label or *_label hold codes (-1 for none), and
# those named labels or *_labels hold rows of task.sets; the pipeline turns both into names.
Table = dict[str, NDArray[Any]]
Start = Literal["tree", "votes"]


class ControlAnswers(NamedTuple):
    """Answers to controls whose options are the task's labels and whose key is one set."""

    annotator: Ints
    given: Bools  # (answers, labels)
    right: Bools  # (answers, labels)


@dataclass(frozen=True, eq=False)
class Options:
    """What a caller can tell any model. Each gets those that it has a keyword for; None leaves its default."""

    start: Start | None = None
    order: int | None = None
    # Run exactly this many iterations, instead of stopping on convergence.
    iterations: int | None = None
    # Text is evidence when the shards carry it; this adds sentence embeddings.
    text_model: str | None = None
    # Give the labels whose share is at least this, in place of the model's own rule.
    cut: float | None = None
    # If False, the model is shown no item's position, speaker or document.
    context: bool = True
    # (annotators,) who met controls and was kept on them.
    passed: Bools | None = None
    control_answers: ControlAnswers | None = None
    # (items, machines, labels) for each shard, with NaN for a gap.
    machine_answers: Parts[Floats] | None = None


class Estimate(NamedTuple):
    """One row for each of a shard's items, answered or not."""

    shares: Floats  # (items, labels): the p_ or value_ columns
    chosen: Bools  # (items, labels)
    tied: Bools
    confidence: Floats | None = None
    low: Floats | None = None  # (items, labels): a 90% interval
    high: Floats | None = None
    worth: Floats | None = None  # what one more answer is expected to gain, where the model can say
    done: Bools | None = None

    def rows(self, chosen: Bools) -> "Estimate":
        if chosen.all():
            return self
        return Estimate._make(None if column is None else column[chosen] for column in self)

    @classmethod
    def gather(cls, parts: Iterable[Self]) -> Self:
        """Every shard's rows, in order."""
        columns = zip(*parts, strict=True)
        return cls._make(None if column[0] is None else np.concatenate(column) for column in columns)


class Convergence(NamedTuple):
    iterations: int = 0
    converged: bool = True


@dataclass(frozen=True, eq=False)
class Fitted:
    """What a model has learnt, and its estimates. It must pickle."""

    estimates: Parts[Estimate]
    convergence: Convergence = field(default_factory=Convergence)
    # (annotators,) columns for annotators.csv. Without a `weight`, everyone has weight 1.
    annotators: dict[str, Floats] = field(default_factory=dict)
    # Fitted parameters for users to read, each written as NAME.csv. Building one may be put off until it is wanted.
    tables: dict[str, Callable[[], Table]] = field(default_factory=dict)
    # (annotators,) False for people whose answers say nothing about the items. None if the model does not tell.
    informative: Bools | None = None
    # Groups of annotators who gave the same answers to the same items.
    copies: list[Ints] = field(default_factory=list)
    # What the fit says of items that nobody answered, if it has anything to go by. It is what `save` writes.
    predictor: "Predictor | None" = None
