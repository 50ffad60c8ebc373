"""The models by name. Each is imported only when it is used."""

from collections.abc import Callable
from importlib import import_module

from descant.core.errors import InputError
from descant.core.shard import Shard, Task
from descant.engine import Parts
from descant.engine.blas import single_threaded_blas
from descant.models.contract import Fit, Options

SETS = ("single", "multi")
MODELS = {
    "crowd": ("crowd", "fit", (*SETS, "ratings")),
    "truth": ("truth", "fit", SETS),
    "mv": ("vote", "fit", SETS),
    "ol": ("conjoint", "fit_ol", SETS),
    "ec": ("conjoint", "fit_ec", SETS),
    "ec+": ("conjoint", "fit_ec_plus", SETS),
    "dawid-skene": ("dawid_skene", "fit", ("single",)),
}
KIND_NAMES = {"single": "single choices", "multi": "sets of labels", "ratings": "ratings"}


def check(model: str) -> None:
    if model not in MODELS:
        raise InputError(f"There is no model {model!r}. Choose one of {', '.join(MODELS)}.")


def fit(model: str, shards: Parts[Shard], task: Task, options: Options | None = None) -> Fit:
    check(model)
    module, function, kinds = MODELS[model]
    if task.kind.name not in kinds:
        able = ", ".join(name for name, (*_, kinds) in MODELS.items() if task.kind.name in kinds)
        raise InputError(f"{model} cannot model {KIND_NAMES[task.kind.name]}. Use --model {able}.")
    run: Callable[..., Fit] = getattr(import_module(f"descant.models.{module}"), function)
    with single_threaded_blas():
        return run(shards, task, options or Options())
