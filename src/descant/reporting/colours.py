"""One colour for each label.

The colours were spread as far apart as possible under simulated protanopia, deuteranopia and tritanopia. No palette
of thirty can be told apart at a glance, so a label's name always stands beside its colour.
"""

from collections.abc import Sequence
from itertools import cycle

from descant.core.scheme import NAKAMURA_JAPANESE, fold

# A common emotion has the same colour in every report.
USUAL = {
    "#e7c610": ("joy", "happiness", "happy"),
    "#e73321": ("anger", "angry"),
    "#415bc7": ("sadness", "sad"),
    "#411873": ("fear",),
    "#5b8828": ("disgust",),
    "#44c2fb": ("surprise",),
    "#c768b8": ("fondness", "love"),
    "#18937a": ("relief", "trust"),
    "#761043": ("shame",),
    "#ff8c64": ("excitement", "anticipation", "excited"),
    "#9a9a9a": ("neutral", "none", "中立"),
}
OTHERS = (
    "#5a371c", "#c83759", "#8e3e80", "#a3c7a6", "#8291f9", "#d8adcc", "#7e3e9c", "#f8ad45", "#2a6744",
    "#8e2604", "#64206a", "#7f73cb", "#c19978", "#a0658f", "#22399d", "#3aa2cd", "#b1c27d", "#a12562",
)  # fmt: skip
# For what is not a label: models, filters and groups differ by shape and dash as well.
INK = "#3d4756"
BELOW_ZERO = "#66758a"
SERIES = ("#1d2530", "#0072b2", "#d55e00", "#8a94a1", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def label_colours(labels: Sequence[str]) -> dict[str, str]:
    usual = {name: colour for colour, names in USUAL.items() for name in names}
    usual |= {japanese: usual[english] for english, japanese in NAKAMURA_JAPANESE.items()}
    colours: dict[str, str] = {}
    for label in sorted(labels):
        if (colour := usual.get(fold(label))) and colour not in colours.values():
            colours[label] = colour
    spare = [colour for colour in (*list(USUAL)[:-1], *OTHERS) if colour not in colours.values()]
    colours |= zip(sorted(set(labels) - set(colours)), cycle(spare), strict=False)
    return {label: colours[label] for label in labels}
