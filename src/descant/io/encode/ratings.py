"""Encodes ratings: rows that each rate one label are gathered into answers that rate them all."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from descant.core.arrays import Ints
from descant.core.errors import InputError, option
from descant.core.scale import Scales
from descant.core.scheme import fold
from descant.io.encode.codes import encode_text, factorise, look_up
from descant.io.encode.labels import find_labels
from descant.io.encode.scales import decide_scales, is_stray
from descant.io.encode.tally import first_place, merge_tallies
from descant.io.encode.vocabulary import Clues, Encoded, Vocabulary, task_without_choices
from descant.io.files.cells import JOINT, blank
from descant.io.files.splitting import Splitter
from descant.io.layouts.rows import STRAY
from descant.io.limits import MAX_RATING_CELLS
from descant.kinds import RATINGS


@dataclass(frozen=True, eq=False)
class RatingVocabulary(Vocabulary):
    cells: pl.Series  # the labels as they were typed
    label: Ints  # of each cell
    scales: Scales

    why_unusable = STRAY

    @classmethod
    def learn(cls, tally: pl.DataFrame, clues: Clues) -> Self:
        rows, scheme = clues.rows, clues.scheme
        if clues.known is not None:
            raise InputError(
                f"{clues.known.name}: known answers are choices, but the answers are ratings. Leave it out."
            )
        if len(chosen := tally.filter(pl.col("value").is_null())):
            raise InputError(
                f"{first_place(chosen, rows.names)}: this is a choice, but other answers are ratings. "
                f"If it is a control, give {option('controls')}."
            )
        named = merge_tallies([tally], "label")
        cells = named["label"]
        if len(unnamed := named.filter(blank(cells))):
            raise InputError(f"{first_place(unnamed, rows.names)}: this rating has no label. Fill it in.")
        if scheme:  # neutral is the empty set among choices, but can be rated like any label
            rated = sorted({fold(label) for label in cells if scheme.meanings.get(fold(label)) == ""})
            scheme = replace(scheme, labels=(*scheme.labels, *rated))
        scheme, _, mentions = find_labels(cells + JOINT, named["count"], JOINT, scheme, rows.name)
        label = mentions.ticks(scheme, lambda unknown: first_place(named[unknown], rows.names)).argmax(axis=1)
        given = clues.request.scales
        if clues.declared and clues.declared.scale:
            given = Scales({"": clues.declared.scale, **given.by_label})
        scales = decide_scales(tally, given, scheme, rows.names)
        task = task_without_choices(RATINGS, scheme.labels)
        task = task.rated_on(tuple(scales[name] for name in scheme.labels), scales.assumed)
        task = replace(task, follow_up=bool(clues.declared and clues.declared.follow_up))
        return cls(task, scheme, Splitter.learn(cells.clear(), rows.pattern), cells, label, scales)

    def unusable(self, table: pl.DataFrame, is_real: pl.Series) -> pl.Series:
        return is_stray(table, self.scales) & is_real  # controls may have a scale of their own

    def encode(self, table: pl.DataFrame, item: Ints, annotator: Ints, anonymous: bool) -> Encoded:
        cell, cells = encode_text(table["label"])
        label = self.label.take(look_up(cells, self.cells)).take(cell)
        item, annotator, extras = gather_ratings(table, item, annotator, label, self.task.n_labels, anonymous)
        return Encoded(item, annotator, np.zeros(len(item), np.int32), extras)


def gather_ratings(
    table: pl.DataFrame, item: Ints, who: Ints, label: Ints, n_labels: int, anonymous: bool
) -> tuple[Ints, Ints, dict[str, NDArray[Any]]]:
    """Each answer's item and annotator; its values; and its order, seconds and even_round where the table has them.

    Ratings belong together if one person gave them in one sitting. Without annotators each stands alone, unless they
    shared a row. If a person rated a label twice and nothing says when, the lower ratings make the first answer.
    """
    value = table["value"].cast(pl.Float32).to_numpy()
    sitting = ["file", "sitting"] if "sitting" in table else []
    sitting += ["order"] if "order" in table and not anonymous else []
    answer: Ints = np.arange(len(table))
    if sitting or not anonymous:
        answer = number_groups(item, who, *(factorise(table[name])[0] for name in sitting))
        cell = number_groups(answer, label)
        if len(repeated := np.flatnonzero(np.bincount(cell).take(cell) > 1)):
            seconds = [table["seconds"].to_numpy().take(repeated)] if "seconds" in table else []
            repeated = repeated.take(np.lexsort((*seconds, value.take(repeated), cell.take(repeated))))
            repeat = np.zeros(len(table), np.int32)
            repeat[repeated] = np.arange(len(repeated)) - np.searchsorted(cell.take(repeated), cell.take(repeated))
            answer = number_groups(answer, repeat)
    n_answers = int(answer.max(initial=-1)) + 1
    if n_answers * n_labels > MAX_RATING_CELLS:
        raise InputError(f"The ratings need more than the limit of {MAX_RATING_CELLS:,} answers times labels.")
    values = np.full((n_answers, n_labels), np.nan, np.float32)
    values[answer, label] = value
    some_row = np.empty(len(values), np.int64)
    some_row[answer] = np.arange(len(answer))
    extras = {name: table[name].to_numpy().take(some_row) for name in ("order", "even_round") if name in table}
    extras["values"] = values
    if "seconds" in table:
        extras["seconds"] = np.full(len(values), np.nan, np.float32)
        np.fmax.at(extras["seconds"], answer, table["seconds"].to_numpy())
    return item.take(some_row), who.take(some_row), extras


def number_groups(group: Ints, *keys: Ints) -> Ints:
    """Equal for rows with equal keys, from 0 up."""
    for key in keys:
        group = factorise(pl.Series(group * np.int64(key.max(initial=0) + 1) + key))[0]
    return group
