"""Numbers and names in sentences."""

from collections.abc import Iterable, Sequence


def count(number: float, noun: str, plural: str | None = None) -> str:
    return f"{number:,.10g} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def quoted(names: Iterable[object], most: int = 12, longest: int = 60) -> str:
    """Users' words for a message, cut short."""
    shown = [repr(text if len(text := str(name)) <= longest else text[: longest - 3] + "...") for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")
