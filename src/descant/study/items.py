"""What a table of items is: a story, a list of terms, or neither. And ids that tell nothing of an item."""

import re
from hashlib import blake2b

import polars as pl

LONGEST_TERM = 3  # words
OPAQUE = re.compile("q[0-9a-f]{16}")


def are_terms(texts: pl.Series) -> bool:
    """Whether most texts are a word or two. Japanese has no spaces, so its sentences are known by their length."""
    is_sentence = texts.str.contains(r"[\p{Han}\p{Hiragana}]{7}|[。、!?.]")
    return 2 * ((texts.str.count_matches(r"\S+") <= LONGEST_TERM) & ~is_sentence).sum() >= texts.count()


def is_story(items: pl.DataFrame) -> bool:
    """Whether the items have positions, speakers or narration. A term that is not asked is retired, not narration."""
    if any(items[name].count() for name in ("position", "speaker") if name in items):
        return True
    return not items["ask"].all() and "text" in items and not are_terms(items["text"])


def is_japanese(items: pl.DataFrame) -> bool:
    return "text" in items and 2 * items["text"].str.contains(r"[\p{Hiragana}\p{Katakana}]").sum() > len(items)


def opaque_ids(names: pl.Series, role: str = "item") -> pl.Series:
    """Ids that tell nothing. Each depends on its name alone, so designing again never gives it to another item."""

    def opaque(name: str) -> str:
        return name if OPAQUE.fullmatch(name) else "q" + blake2b(f"{role} {name}".encode(), digest_size=8).hexdigest()

    return pl.Series(map(opaque, names), dtype=pl.String)
