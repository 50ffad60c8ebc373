"""Answers encoded once as arrays, which is all that a model sees."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, Ints
from descant.core.scale import Scale

if TYPE_CHECKING:
    from descant.kinds.base import Kind

SHARD_ANSWERS = 200_000
MOST_SHARD_ANSWERS = 800_000
ANSWERS_PER_STATISTIC = 2
SMALLEST_SPLIT = 50_000
ABOUT_ANSWERS = ("item", "annotator", "choice", "values", "seconds", "order", "content", "shown", "picks")
ABOUT_ITEMS = ("document", "speaker", "position", "known", "text")


@dataclass(frozen=True, eq=False)
class Task:
    """What every shard of a study has in common. It holds no strings."""

    kind: "Kind"
    # (distinct sets, labels), ordered by size and then by label names, which no order of rows or labels changes.
    # A single choice lists every label's set; ratings have only the empty set.
    sets: Bools
    # (labels,) each label's alphabetical place, which breaks ties whatever the order of the columns.
    rank: Ints
    n_annotators: int
    # Without annotator ids, every answer comes from one pooled annotator.
    anonymous: bool = False
    n_documents: int = 0
    n_speakers: int = 0
    # The ends of the scale that people were offered, whether or not anyone used them; the widest, if labels differ.
    scale: tuple[float, float] = (0.0, 1.0)
    # Every label's scale runs between opposites, as valence does, so its low end does not mean that it is absent.
    bipolar: bool = False
    # Each label's own scale, where they differ.
    mixed_scales: tuple[Scale, ...] = ()
    # Nobody said what the scale was, so a customary one was chosen.
    scale_assumed: bool = False
    # People rated only the labels that they had chosen in an earlier question, which is what says if they are there.
    follow_up: bool = False

    @property
    def values_only(self) -> bool:
        return self.bipolar or self.follow_up

    @property
    def n_labels(self) -> int:
        return len(self.rank)

    @property
    def label_scales(self) -> tuple[Scale, ...]:
        return self.mixed_scales or (Scale(*self.scale, self.bipolar),) * self.n_labels

    @property
    def thresholds(self) -> Floats:
        """(labels,) the least rating at which each label is present; infinite for one that has only values."""
        return np.array([np.inf if self.follow_up else scale.threshold for scale in self.label_scales], np.float32)

    def counting(self, annotators: int, documents: int, speakers: int) -> Self:
        """The same task for so many named annotators, documents and speakers."""
        task = replace(self, n_annotators=max(annotators, 1), anonymous=not annotators)
        return replace(task, n_documents=documents, n_speakers=speakers)

    def rated_on(self, scales: tuple[Scale, ...], assumed: bool = False) -> Self:
        """The same task with a scale for each label."""
        widest = float(min(scale.low for scale in scales)), float(max(scale.high for scale in scales))
        bipolar, mixed = all(scale.bipolar for scale in scales), scales if len(set(scales)) > 1 else ()
        return replace(self, scale=widest, bipolar=bipolar, mixed_scales=mixed, scale_assumed=assumed)


@dataclass(frozen=True, eq=False)
class Shard:
    """Whole documents and all their answers.

    Items are ordered by document and position, and may have no answers. Answers are ordered by item, annotator and
    set. Items are numbered within the shard; annotators, sets, documents and speakers across the study.
    """

    task: Task
    # One entry for each answer.
    item: Ints
    annotator: Ints
    choice: Ints  # a row of task.sets
    # One entry for each item. Items with document -1 come first, have no speaker and no position, and are the only
    # ones that may be spread over several shards.
    document: Ints
    speaker: Ints  # -1 for none
    position: Floats  # NaN for none; such items come last in their document
    # Optional, for each answer.
    values: Floats | None = None  # (answers, labels) ratings, NaN where a label was not rated
    seconds: Floats | None = None  # NaN where unknown
    order: Ints | None = None  # counts the annotator's questions, controls included
    content: Ints | None = None  # for highlights and free text, a row of codebook.contents
    # For comparisons, whose `item` is the first one shown.
    shown: Ints | None = None  # (answers, size) the items in the order shown; -1 fills up a smaller tuple
    picks: Ints | None = None  # (answers, 2) the places of the best and the worst, or -1; a tie has neither
    # Optional, for each item.
    known: Ints | None = None  # the right row of task.sets, or -1
    text: pl.Series | None = None  # only when text is to be used as evidence

    @property
    def n_items(self) -> int:
        return len(self.document)

    @property
    def n_answers(self) -> int:
        return len(self.item)

    @cached_property
    def starts(self) -> Ints:
        """(items + 1,) item i has the answers starts[i]:starts[i + 1]."""
        starts = np.zeros(self.n_items + 1, np.int32)
        np.cumsum(np.bincount(self.item, minlength=self.n_items), out=starts[1:])
        return starts

    def __getstate__(self) -> dict[str, Any]:
        """A streamed shard is loaded for every pass, so its `starts` are saved with it."""
        return vars(self) | {"starts": self.starts}

    @property
    def counts(self) -> Ints:
        """(items,) answers to each item."""
        return np.diff(self.starts)

    @property
    def times_shown(self) -> Ints:
        """(items,) `counts`, except that a comparison counts for each of its members."""
        return self.task.kind.times_shown(self)

    @property
    def comparisons(self) -> tuple[Ints, Ints]:
        """`shown` and `picks`."""
        assert self.shown is not None
        assert self.picks is not None
        return self.shown, self.picks

    def vectors(self) -> Floats:
        """(answers, labels) float32: ticks as 0 or 1, or ratings."""
        return self.task.kind.vectors(self)

    def keep(self, chosen: Bools | Ints | slice) -> Self:
        """The same items with only the chosen answers. Indices must ascend."""
        rows = np.arange(self.n_answers)[chosen]  # several times as quick as a mask on each array
        return replace(self, **{name: column.take(rows, axis=0) for name, column in self._columns(ABOUT_ANSWERS)})

    def between(self, first: int, last: int) -> Self:
        """Items first:last and their answers."""
        rows = slice(self.starts[first], self.starts[last])
        answers = {name: column[rows] for name, column in self._columns(ABOUT_ANSWERS)}
        items = {name: column[first:last] for name, column in self._columns(ABOUT_ITEMS)}
        return replace(self, **answers | items | {"item": answers["item"] - np.int32(first)})

    def split(self, parts: int | None = None) -> list[Self]:
        """About `parts` shards of about equal size, in order. The default depends on the data, not the machine."""
        if parts is None:
            # Each shard returns statistics for every annotator, which must stay small beside its answers.
            statistics = self.task.n_annotators * self.task.kind.statistics_per_annotator(self.task.n_labels)
            size = min(max(SHARD_ANSWERS, ANSWERS_PER_STATISTIC * statistics), MOST_SHARD_ANSWERS)
            parts = 1 if self.n_answers < SMALLEST_SPLIT else 2 * -(-self.n_answers // (2 * size))
        if parts == 1 or not len(cuts := self.task.kind.boundaries(self)):
            return [self]
        wanted = np.searchsorted(self.starts[cuts], np.linspace(0, self.n_answers, parts + 1)[1:-1])
        edges = [0, *np.unique(cuts[np.minimum(wanted, len(cuts) - 1)]).tolist(), self.n_items]
        return [self.between(first, last) for first, last in pairwise(edges)]

    def _columns(self, names: tuple[str, ...]) -> list[tuple[str, Any]]:
        return [(name, column) for name in names if (column := getattr(self, name)) is not None]
