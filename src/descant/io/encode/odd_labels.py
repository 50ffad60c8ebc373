"""Signs that what was found in the answers is no list of labels. `uses` counts the answers with each."""

import re

from descant.core.errors import InputError, option, warn
from descant.core.phrases import count, listed, quoted
from descant.core.scheme import fold

# A label is taken for a slip only beside one that is used this many times as often.
TIMES_AS_COMMON = 10
# Longer ones are sentences. In 'level 1' and 'class b', one character is the whole difference.
WORDS = re.compile(r"(?!.*(?:\d|\b\w\b)).{3,40}")
MOST_SHOWN = 5


def notice_free_text(uses: dict[str, float], name: str) -> None:
    """Answers that nearly all differ, or many sentences that a few answers each repeat, as an item's own text does."""
    answers, once = sum(uses.values()), sum(n == 1 for n in uses.values())
    words = sum(len(label.split()) for label in uses) / max(len(uses), 1)
    differ = once >= 8 and 2 * once > answers
    are_ids = once == len(uses) >= 12 and words == 1 and all(re.search(r"\d", label) for label in uses)
    notice = (
        f"{name}: the answers look like {'ids' if are_ids else 'free text'}: {len(uses):,} different "
        f"labels, such as {quoted(sorted(uses)[:3])}."
    )
    if (
        are_ids
        or (differ and (once >= 50 or words > 2))
        or (len(uses) >= 20 and words > 5 and answers < 20 * len(uses))
    ):
        raise InputError(
            f"{notice} Choose another column with {option('answer')}, or name the labels with {option('labels')}."
        )
    if differ:
        warn(f"{notice} If this is the wrong column, choose another with {option('answer')}.")


def notice_misspellings(uses: dict[str, float], name: str) -> None:
    """They are never merged, since a rare label may be meant."""
    commonest: dict[str, str] = {}
    slips = []
    for label in sorted(filter(WORDS.fullmatch, uses), key=lambda label: (-uses[label], label)):
        # Words that are one slip apart are equal once each may lose a character. The first is seldom mistyped.
        word = fold(label)
        shortened = {word[:n] + word[n + 1 :] for n in range(1, len(word) + 1)}
        meant = max(sorted(commonest.setdefault(each, label) for each in shortened), key=uses.__getitem__)
        if uses[meant] >= TIMES_AS_COMMON * uses[label] > 0:
            slips.append(f"{label!r} ({count(uses[label], 'answer')}) for {meant!r}")
    if slips:
        shown = slips[:MOST_SHOWN] + [f"{len(slips) - MOST_SHOWN:,} more"] * (len(slips) > MOST_SHOWN)
        warn(
            f"{name}: these may be misspellings, and were read as labels of their own: {listed(shown)}. "
            f"Correct them, or name all labels with {option('labels')}."
        )
