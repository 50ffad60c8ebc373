"""descant: design, collect, screen, aggregate and report crowdsourced subjective labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from descant.core.errors import DescantWarning, InputError

if TYPE_CHECKING:
    from descant.api.aggregation import aggregate as aggregate
    from descant.api.conversion import convert as convert
    from descant.api.design import design as design
    from descant.api.lexicon import lexicon as lexicon
    from descant.api.next_items import next_items as next_items
    from descant.api.screen import screen as screen
    from descant.core.scheme import Scheme as Scheme
    from descant.io import read as read
    from descant.measures.agreement import agreement as agreement
    from descant.measures.evaluation import evaluate as evaluate
    from descant.measures.filters import compare_filters as compare_filters
    from descant.reporting import report as report
    from descant.server import serve as serve
    from descant.simulation import simulate as simulate
    from descant.study.payments import forget as forget
    from descant.study.payments import pay as pay

__version__ = "0.1.0"

# Imported on first use, so that `descant --help` loads no numerical library.
_HOMES = {
    "Scheme": "core.scheme",
    "aggregate": "api.aggregation",
    "agreement": "measures.agreement",
    "compare_filters": "measures.filters",
    "convert": "api.conversion",
    "design": "api.design",
    "evaluate": "measures.evaluation",
    "forget": "study.payments",
    "lexicon": "api.lexicon",
    "next_items": "api.next_items",
    "pay": "study.payments",
    "read": "io",
    "report": "reporting",
    "screen": "api.screen",
    "serve": "server",
    "simulate": "simulation",
}
__all__ = ["DescantWarning", "InputError"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'descant' has no attribute {name!r}")
    return getattr(import_module(f"descant.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
