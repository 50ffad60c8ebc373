"""The one list of models. A new model is one module, and one entry in MODELS or under the entry point group."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from descant.core.errors import InputError

if TYPE_CHECKING:
    from descant.models.contract import Fitted

ENTRY_POINTS = "descant.models"


@dataclass(frozen=True)
class Model:
    """A way to estimate labels. Another package adds one under the entry point group `descant.models`.

    Args:
        function: `fit(shards, task, *, ...) -> Fitted`, or its path as "module:name", which is imported on first use.
            Its keywords are the model's parameters. It is given the `Options` of those names, and no others.
        kinds: The names of the kinds of answer that it takes.
        context: Which of "neighbours", "speaker" and "document" can shape an item's estimate.
        one_right_answer: Whether it assumes that each item has one, and uses those that are known.
    """

    function: "str | Callable[..., Fitted]"
    kinds: tuple[str, ...]
    context: tuple[str, ...] = ()
    one_right_answer: bool = False

    def load(self) -> "Callable[..., Fitted]":
        return resolve_name(self.function) if isinstance(self.function, str) else self.function

    @property
    def parameters(self) -> list[str]:
        return [each.name for each in signature(self.load()).parameters.values() if each.kind is each.KEYWORD_ONLY]


CHOICES = ("single", "multi")
ALL_CONTEXT = ("neighbours", "speaker", "document")
MODELS = {
    "crowd": Model("descant.models.crowd:fit", (*CHOICES, "ratings"), ALL_CONTEXT),
    "truth": Model("descant.models.confusion.truth:fit", CHOICES, one_right_answer=True),
    "vote": Model("descant.models.plain:fit", (*CHOICES, "ratings")),
    "mean": Model("descant.models.plain:fit", ("ratings",)),
    "mv": Model("descant.models.whole_sets:fit", CHOICES),
    "ol": Model("descant.models.conjoint:fit_ol", CHOICES),
    "ec": Model("descant.models.conjoint:fit_ec", CHOICES, ("speaker", "document")),
    "ec+": Model("descant.models.conjoint:fit_ec_plus", CHOICES, ALL_CONTEXT),
    "dawid-skene": Model("descant.models.confusion.dawid_skene:fit", ("single",), one_right_answer=True),
    "scaling": Model("descant.models.scaling:fit", ("comparison",)),
    "counting": Model("descant.models.scaling:fit_counting", ("comparison",)),
}


def all_models() -> dict[str, Model]:
    """descant's own models, then those of other packages, which cannot replace them."""
    from importlib.metadata import entry_points  # slow to import

    points = [point for point in entry_points(group=ENTRY_POINTS) if point.name.lower() not in MODELS]
    return MODELS | {point.name.lower(): point.load() for point in points}


def find(name: str) -> Model:
    """Other packages are asked only for a name that is not descant's own."""
    if model := MODELS.get(name) or all_models().get(name):
        return model
    raise InputError(f"There is no model {name!r}. Choose one of {', '.join(all_models())}.")
