"""Grades and names as a report gives them."""

from collections import Counter
from collections.abc import Sequence
from math import inf
from os.path import commonprefix

# The first two are Krippendorff's customary bars.
GRADES = (
    (0.8, "Reliable: another crowd would give much the same"),
    (0.667, "Fairly reliable: good for tentative conclusions"),
    (0.4, "Good for trends, but uncertain item by item"),
    (-inf, "Weak: another crowd would often differ"),
)


def grade(reliability: float) -> str:
    return next(words for bar, words in GRADES if reliability >= bar)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def short_names(names: Sequence[str], longest: int) -> list[str]:
    """Long names lose their middle, unless that is where they differ. Any that still look alike are numbered."""
    third = longest // 3

    def ends(name: str) -> str:
        return name if len(name) <= longest else f"{name[: longest - third - 1]}…{name[-third:]}"

    def shorten(name: str) -> str:
        alike = [other for other in names if other != name and ends(other) == ends(name)]
        if not alike:
            return ends(name)
        start = max(third, max(len(commonprefix([name, other])) for other in alike) - third // 2)  # noqa: RUF071
        end = start + longest - third - 2
        return f"{name[:third]}…{name[start:end]}{'…' * (end < len(name))}"

    short = [shorten(name) for name in names]
    uses = Counter(short)
    return [name if uses[name] == 1 else f"{name} ({short[: at + 1].count(name)})" for at, name in enumerate(short)]
