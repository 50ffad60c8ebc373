"""descant: design, collect, screen, aggregate and report crowdsourced subjective labels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from descant.errors import DescantWarning, InputError

if TYPE_CHECKING:
    from descant.allocation import next_items as next_items
    from descant.designing.study import design as design
    from descant.measures.agreement import agreement as agreement
    from descant.measures.evaluation import evaluate as evaluate
    from descant.measures.filters import compare_filters as compare_filters
    from descant.paying import forget as forget
    from descant.paying import pay as pay
    from descant.pipeline.aggregation import aggregate as aggregate
    from descant.pipeline.conversion import convert as convert
    from descant.pipeline.lexicon import lexicon as lexicon
    from descant.pipeline.screen import screen as screen
    from descant.reading import read as read
    from descant.reporting import report as report
    from descant.scheme import Scheme as Scheme
    from descant.server import serve as serve
    from descant.simulation import simulate as simulate

__version__ = "0.1.0"

# Imported on first use, so that `descant --help` loads no numerical library.
_HOMES = {
    "Scheme": "scheme",
    "aggregate": "pipeline.aggregation",
    "agreement": "measures.agreement",
    "compare_filters": "measures.filters",
    "convert": "pipeline.conversion",
    "design": "designing.study",
    "evaluate": "measures.evaluation",
    "forget": "paying",
    "lexicon": "pipeline.lexicon",
    "next_items": "allocation",
    "pay": "paying",
    "read": "reading",
    "report": "reporting",
    "screen": "pipeline.screen",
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
