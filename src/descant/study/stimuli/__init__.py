"""What is put before a person at each turn: one item, or a tuple of items to compare."""

from descant.study.settings import Settings
from descant.study.stimuli.base import Line as Line
from descant.study.stimuli.base import Stimuli as Stimuli
from descant.study.stimuli.tuples import Tuples


def stimuli_type(settings: Settings) -> type[Stimuli]:
    return Tuples if settings.tuple_size else Stimuli
