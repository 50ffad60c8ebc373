"""Rating scales."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf, isfinite
from typing import NamedTuple

from descant.core.errors import InputError, option
from descant.core.scheme import fold

ScaleOption = str | tuple[float, float] | Sequence[str] | Mapping[str, str | tuple[float, float]]

# A label is present from this part of its scale on: 1 on 0 to 3, and 20 on 0 to 100.
PRESENT_FROM = 1 / 5
# Dimensions that run between opposites, however their points are numbered.
BIPOLAR_NAMES = frozenset({"valence", "arousal", "dominance", "pleasure", "pleasantness", "polarity", "sentiment"})
WRITTEN = re.compile(r"([^:]+):([^:]+)(?::(bipolar|unipolar))?")


class Scale(NamedTuple):
    """The ends that people were offered. On a bipolar scale the low end is an opposite, and not an absence."""

    low: float
    high: float
    bipolar: bool | None = None  # None until `for_label` decides

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}" + " (bipolar)" * bool(self.bipolar)

    @property
    def threshold(self) -> float:
        """The least rating at which a label is present. No rating makes a label of a bipolar scale."""
        return inf if self.bipolar else self.low + PRESENT_FROM * (self.high - self.low)

    def for_label(self, label: str) -> "Scale":
        """Unless it was said, a scale is bipolar if its low end is negative or the label is one such as valence."""
        if self.bipolar is not None:
            return self
        return self._replace(bipolar=self.low < 0 or fold(label) in BIPOLAR_NAMES)


def parse_scale(text: str) -> Scale:
    """From '0:100', '-3:3', '1:9:bipolar' or '1:5:unipolar'."""
    parts = WRITTEN.fullmatch(fold(text).replace(" ", "").replace("−", "-"))
    try:
        low, high = (float(parts[1]), float(parts[2])) if parts else (0, 0)
    except ValueError:
        low = high = 0
    if not (parts and low < high and isfinite(high - low)):
        raise InputError(
            f"{text!r} is not a scale. Give its lowest and then its highest point, as in {option('scale', '0:100')}, "
            f"or {option('scale', '1:9:bipolar')} if it runs between opposites."
        )
    return Scale(low, high, parts[3] == "bipolar" if parts[3] else None)


@dataclass(frozen=True)
class Scales:
    """Each label's scale, by its folded name. The name '' stands for every other label."""

    by_label: Mapping[str, Scale] = field(default_factory=dict)
    assumed: bool = False

    def get(self, label: str) -> Scale | None:
        scale = self.by_label.get(fold(label)) or self.by_label.get("")
        return scale and scale.for_label(label)

    def __getitem__(self, label: str) -> Scale:
        """A label that nobody rated shares the first scale."""
        return self.get(label) or next(iter(self.by_label.values()), Scale(0, 1)).for_label(label)


def given_scales(given: ScaleOption | None) -> Scales:
    """From '0:100' or (0, 100); or, label by label, ['0:100', 'valence=-100:100'] or {'valence': (-100, 100)}."""

    def written(scale: object) -> str:
        return ":".join(map(str, scale)) if isinstance(scale, tuple | list) else str(scale)

    if not given:
        return Scales()
    if isinstance(given, Scale):
        return Scales({"": given})
    if isinstance(given, Mapping):
        texts = [f"{label}={written(scale)}" for label, scale in given.items()]
    elif isinstance(given, tuple | list) and isinstance(given[0], str):
        texts = list(map(str, given))
    else:
        texts = [written(given)]
    return Scales({fold(label): parse_scale(scale) for label, _, scale in (text.rpartition("=") for text in texts)})
