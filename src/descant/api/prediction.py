"""`predict`: a saved fit, applied to new items."""

import json
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from descant.api.questions import ByQuestion
from descant.api.tables import predicted_tables
from descant.core.arrays import Floats
from descant.core.dataset import Account, Codebook, Question
from descant.core.errors import InputError, option, warn
from descant.core.paths import user_path
from descant.core.phrases import quoted
from descant.core.shard import Shard
from descant.engine.blas import single_threaded_blas
from descant.io import read_items
from descant.io.machines import read_machines
from descant.io.options import Source, Sources, as_list
from descant.io.result import Result
from descant.models.saved import FORMAT, VERSION, SavedFit, from_json

MOST_BYTES = 2**29


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Result):
    """What people would say of items that they did not answer."""

    predicted: pl.DataFrame  # the columns of labels.csv
    predicted_intervals: pl.DataFrame  # a 90% interval for each item and label
    sources: list[str]
    inputs: list[str]

    shown = ("predicted", "predicted_intervals")

    def facts(self) -> dict[str, Any]:
        return {"predicted": len(self.predicted), "sources": self.sources}

    def summary(self) -> str:
        return f"Predicted {len(self.predicted):,} items from {', '.join(self.sources)}. No person labelled them."

    def files(self) -> dict[str, pl.DataFrame]:
        return {"predicted.csv": self.predicted, "predicted_intervals.csv": self.predicted_intervals}


def predict(
    fit: str | PathLike[str],
    items: Source | None = None,
    *,
    machines: Sources | None = None,
    text_model: str | None = None,
) -> Prediction | ByQuestion[Prediction]:
    """Predict what people would say of new items, from a fit that `aggregate` saved.

    Args:
        fit: The file that `Aggregation.save` wrote.
        items: The new items, with their `text` or `speaker` if the fit uses those.
        machines: The same machines' answers to the new items. Items that only they name are predicted too.
        text_model: The sentence embeddings that the fit used, if any. A file alone never starts a download.

    Returns:
        The tables `.predicted` and `.predicted_intervals`. With several questions, `result[name]` has those of each.

    Example:
        >>> file = descant.aggregate("answers.csv", machines="truth.csv").save("fit.json")
        >>> descant.predict(file, machines="truth.csv").predicted.columns[:3]
        ['item', 'labels', 'answers']
    """
    machines = machines if machines is not None and as_list(machines) else None
    if items is None and machines is None:
        raise InputError(f"There is nothing to predict. Give {option('items')}, {option('machines')} or both.")
    questions, several = load(user_path(fit))
    table = pl.DataFrame(schema={"item": pl.String}) if items is None else read_items(items)
    table = table.filter("ask") if "ask" in table else table
    inputs = [fspath(path) for path in (fit, items, *as_list(machines)) if isinstance(path, str | PathLike)]
    results = {
        name: apply(saved, table, machines, name if several else None, text_model, inputs)
        for name, saved in questions.items()
    }
    return ByQuestion(results) if several else next(iter(results.values()))


def load(path: Path) -> tuple[dict[str, SavedFit], bool]:
    """Each question's fit, and whether the answers held several questions."""
    remedy = "Give the file into which aggregate saved its fit."
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError
        content = json.loads(path.read_bytes())
        if content["format"] != FORMAT:
            raise ValueError
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. {remedy}") from None
    except (LookupError, TypeError, ValueError, RecursionError):
        raise InputError(f"{path} is not a saved fit. {remedy}") from None
    if content.get("version") != VERSION:
        raise InputError(f"{path} has format {content.get('version')}, and this descant reads {VERSION}. Upgrade it.")
    try:
        questions = {name: from_json(fields) for name, fields in content["questions"].items()}
        for saved in questions.values():  # arrays that do not belong together show here
            said = np.zeros((1, len(saved.machines), len(saved.labels)), np.float32)
            saved.predictor.predict(saved.task, said, {}, np.array([len(saved.speakers) - 1]))
        next(iter(questions))
    except (AttributeError, LookupError, StopIteration, TypeError, ValueError):
        raise InputError(f"{path} is damaged. Save the fit again.") from None
    return questions, bool(content.get("several"))


def apply(
    saved: SavedFit,
    items: pl.DataFrame,
    machines: Sources | None,
    name: str | None,
    model: str | None,
    inputs: list[str],
) -> Prediction:
    none, predictor = pl.Series(dtype=pl.String), saved.predictor
    book, said, sources = Codebook(saved.task, tuple(saved.labels), none, none, none), None, []
    if machines is not None:
        ids, said = machine_answers(saved, book, items, machines, name)
        items = ids.to_frame().join(items, "item", "left", maintain_order="left")
        sources += ["machines' answers"] * (said is not None)
    speaker = np.full(len(items), -1)
    if "speaker" in items and saved.speakers:
        speaker = items["speaker"].replace_strict(saved.speakers, range(len(saved.speakers)), default=-1).to_numpy()
        sources += ["speakers"] * bool((speaker >= 0).any())
    texts = {}
    if "text" in items and predictor.texts:
        for source, text in predictor.texts.items():
            if text.model in (None, model):
                texts[source] = items["text"].fill_null("")
            else:
                warn(
                    f"The fit's sentence embeddings are left out. To use them, give {option('text_model', text.model)}."
                )
        sources.append("text")
    if not sources:
        usable = {
            f"{option('machines')} with the answers of {quoted(saved.machines)}": saved.machines,
            f"a column `text` in {option('items')}": predictor.texts,
            f"known speakers in {option('items')}": saved.speakers,
        }
        needs = " or ".join(what for what, used in usable.items() if used)
        raise InputError(f"Nothing tells these items apart. The fit needs {needs}.")
    with single_threaded_blas():
        estimate = predictor.predict(saved.task, said, texts, speaker)
    return Prediction(**predicted_tables(book, items["item"], estimate), sources=sources, inputs=inputs)


def machine_answers(
    saved: SavedFit, book: Codebook, items: pl.DataFrame, sources: Sources, name: str | None
) -> tuple[pl.Series, Floats | None]:
    """The items, then those that only machines name; and (items, the fit's machines, labels)."""
    nothing = np.zeros(0, np.int32)
    shard = Shard(saved.task, nothing, nothing, nothing, nothing, nothing, np.zeros(0))
    found = read_machines(sources, Question(book, shard, items.select("item"), Account(0, 0)), name, None)
    if found is None:
        return items["item"], None
    if np.isnan(found.values).all():
        raise InputError(f"The fit is for other labels, {quoted(saved.labels)}. No machine gave any of those.")
    names = list(found.names)
    if len(names) == len(saved.machines) == 1:  # a lone machine may be named after its file
        names = saved.machines
    if strangers := [machine for machine in names if machine not in saved.machines]:
        known = f"It knows {quoted(saved.machines)}." if saved.machines else "It was made without machines."
        if len(strangers) == len(names):
            raise InputError(f"The fit knows nothing of {quoted(strangers)}. {known}")
        warn(f"The fit knows nothing of {quoted(strangers)}, whose answers are left out. {known}")
    said = np.full((len(saved.machines), *found.values.shape[1:]), np.nan, np.float32)
    for machine, values in zip(names, found.values, strict=True):
        if machine in saved.machines:
            said[saved.machines.index(machine)] = values
    return found.items, said.transpose(1, 0, 2)
