"""A fit as plain JSON, which runs no code when it is loaded and holds nothing about any annotator."""

from typing import Any, NamedTuple, TypeVar

import numpy as np

from descant.core.scale import Scale
from descant.core.shard import Task
from descant.kinds import KINDS
from descant.models.crowd.components import Axes
from descant.models.crowd.context import Context
from descant.models.crowd.machines import MachineMap
from descant.models.crowd.prediction import Predictor
from descant.models.text.regression import TextMap

T = TypeVar("T")
FORMAT, VERSION = "descant fit", 1


class SavedFit(NamedTuple):
    """One question's predictor, and the names behind its codes."""

    task: Task
    labels: list[str]
    machines: list[str]
    speakers: list[str]
    predictor: Predictor


def as_fields(value: Any) -> Any:
    """Records become objects. An array becomes its shape and its numbers, as text where JSON has no such number."""
    if isinstance(value, np.ndarray):
        numbers = [number if np.isfinite(number) else str(number) for number in value.ravel().tolist()]
        return {"shape": value.shape, "numbers": numbers}
    fields = value._asdict() if hasattr(value, "_asdict") else value
    return {name: as_fields(field) for name, field in fields.items()} if isinstance(fields, dict) else value


def restore(record: type[T], fields: dict[str, Any], **parts: Any) -> T:
    """The reverse of `as_fields`, for one record. `parts` are the records within it."""
    arrays = {
        name: np.array(field["numbers"], np.float32).reshape(field["shape"])
        for name, field in fields.items()
        if isinstance(field, dict) and name not in parts
    }
    return record(**fields | arrays | parts)


def to_json(saved: SavedFit) -> dict[str, Any]:
    task = saved.task
    return {
        "kind": task.kind.name,
        "labels": saved.labels,
        "scales": task.label_scales,
        "one_label": bool((task.sets.sum(1) == 1).all()),
        "machines": saved.machines,
        "speakers": saved.speakers,
        "predictor": as_fields(saved.predictor),
    }


def from_json(fields: dict[str, Any]) -> SavedFit:
    """Raises LookupError, TypeError or ValueError if something is missing or of the wrong type."""
    labels, own = [str(label) for label in fields["labels"]], fields["predictor"]
    sets = np.eye(len(labels), dtype=bool) if fields["one_label"] else np.zeros((1, len(labels)), bool)
    task = Task(KINDS[fields["kind"]], sets, np.argsort(np.argsort(labels)), n_annotators=0)
    predictor = restore(
        Predictor,
        own,
        context=restore(Context, own["context"], axes=restore(Axes, own["context"]["axes"])),
        machines=own["machines"] and restore(MachineMap, own["machines"]),
        texts={name: restore(TextMap, text) for name, text in dict(own["texts"]).items()},
    )
    task = task.rated_on(tuple(Scale(*scale) for scale in fields["scales"]))
    return SavedFit(task, labels, list(map(str, fields["machines"])), list(map(str, fields["speakers"])), predictor)
