"""Label schemes: the allowed labels, their other names, and the name of the empty set."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from descant.core.errors import InputError, option


def fold(label: str) -> str:
    """The form in which labels that differ only in case, spacing or Unicode form are equal, and so are 1 and 1.0."""
    return whole(" ".join(unicodedata.normalize("NFKC", label).casefold().split()))


def whole(label: str) -> str:
    """pandas writes 1 as 1.0 in any column that has a gap."""
    return label[:-2] if label.endswith(".0") and label[:-2].removeprefix("-").isdigit() else label


@dataclass(frozen=True)
class Scheme:
    """`neutral` lists the names of the empty set; `aliases` maps other spellings to labels."""

    labels: tuple[str, ...]
    name: str = "custom"
    neutral: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        folded = [fold(label) for label in self.labels]
        if not all(folded):
            raise InputError("A label is empty. Give every label a name.")
        if len(set(folded)) < len(folded):
            twice = next(label for label, key in zip(self.labels, folded, strict=True) if folded.count(key) > 1)
            raise InputError(f"The label {twice!r} is listed twice. Case and spacing do not tell labels apart.")

    @cached_property
    def meanings(self) -> dict[str, str]:
        """Each folded spelling's label; the empty set's names map to ''."""
        spellings = dict.fromkeys(self.neutral, "") | dict(self.aliases) | {label: label for label in self.labels}
        return {fold(spelling): label for spelling, label in spellings.items()}


NAKAMURA_JAPANESE = {
    "happiness": "喜",
    "fondness": "好",
    "relief": "安",
    "anger": "怒",
    "sadness": "哀",
    "fear": "怖",
    "shame": "恥",
    "disgust": "厭",
    "excitement": "昂",
    "surprise": "驚",
}

SCHEMES = {
    scheme.name: scheme
    for scheme in (
        Scheme(
            tuple(NAKAMURA_JAPANESE),
            "nakamura",
            ("neutral", "中立"),
            {japanese: english for english, japanese in NAKAMURA_JAPANESE.items()},
        ),
        Scheme(tuple(NAKAMURA_JAPANESE.values()), "nakamura-ja", ("中立", "neutral"), NAKAMURA_JAPANESE),
        Scheme(("anticipation", "joy", "trust", "fear", "sadness", "disgust", "anger", "surprise"), "plutchik"),
        Scheme(("anger", "disgust", "fear", "joy", "sadness", "surprise"), "ekman", aliases={"happiness": "joy"}),
    )
}


def choose_scheme(scheme: str | Scheme | None = None, labels: Sequence[str] = ()) -> Scheme | None:
    """The named scheme with `labels` added, a scheme of `labels` alone, or None when the data is to decide."""
    if isinstance(scheme, str):
        if fold(scheme) not in SCHEMES:
            raise InputError(
                f"There is no scheme {scheme!r}. Choose one of {', '.join(SCHEMES)}, or use {option('labels')}."
            )
        scheme = SCHEMES[fold(scheme)]
    if scheme is None:
        return Scheme(tuple(label.strip() for label in labels)) if labels else None
    added = tuple(label.strip() for label in labels if fold(label) not in scheme.meanings)
    return Scheme(scheme.labels + added, scheme.name, scheme.neutral, scheme.aliases)
