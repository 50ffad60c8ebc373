"""The units of a text that people can mark."""

import regex

# Scripts written without spaces, and emoji: each character, as a reader sees it (\X), stands alone.
ALONE = r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Extended_Pictographic}\p{RI}]"
LETTERS = rf"(?:(?!{ALONE})(?=[\p{{L}}\p{{N}}_])\X)+"
# Punctuation that can carry feeling, such as "!" or ":-(". A lone comma or full stop is no unit.
EXPRESSIVE = rf"(?:(?!{ALONE})(?=[\p{{P}}\p{{S}}])\X){{2,}}|(?=[!?！？])\X"
WORD = regex.compile(rf"(?={ALONE})\X|{LETTERS}(?:['’]{LETTERS})*|{EXPRESSIVE}")


def word_spans(text: str) -> list[tuple[int, int]]:
    """Each word's start and end, in code points, the end excluded."""
    return [word.span() for word in WORD.finditer(text)]
