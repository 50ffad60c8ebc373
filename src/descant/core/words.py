"""The units of a text that people can mark, and the spaces between them."""

import polars as pl

# Scripts written without spaces, in which each character stands alone.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
PICTURE = r"\p{Extended_Pictographic}"
FLAG = r"\p{Regional_Indicator}"
# What belongs to the character before it: combining marks, skin tones, and the tags of some flags.
ATTACHED = r"[\p{M}\p{Emoji_Modifier}ﾞﾟ\U000E0020-\U000E007F]*"
LETTER = rf"[[\p{{L}}\p{{N}}_]--[{UNSPACED}{PICTURE}]]"
LETTERS = rf"{LETTER}[{LETTER}\p{{M}}\u200c\u200d]*"
# Written in the syntax that polars, which is quick on many texts, shares with `regex`, which is quick on one.
WORD = "|".join(
    [
        rf"{LETTERS}(?:['’]{LETTERS})*",
        rf"{PICTURE}{ATTACHED}(?:\u200d{PICTURE}{ATTACHED})*|{FLAG}{{1,2}}",
        rf"[{UNSPACED}]{ATTACHED}",
        # Punctuation that can carry feeling, such as "!" or ":-(". A lone comma or full stop is no unit.
        rf"[[\p{{P}}\p{{S}}]--[{PICTURE}{FLAG}]]{{2,}}|[!?！？]",
    ]
)


def single_spaced(texts: pl.Series) -> pl.Series:
    """Each run of white space becomes one space. Matching lone spaces too would take several times as long."""
    return texts.str.replace_all(r"\s{2,}|[^\S ]", " ")


def word_spans(text: str) -> list[tuple[int, int]]:
    """Each word's start and end, in code points, the end excluded."""
    import regex  # slow to import

    return [word.span() for word in regex.finditer(WORD, text, regex.VERSION1)]


def word_table(texts: pl.Series) -> pl.DataFrame:
    """The words of all texts, in order: row (of the text), word, start and end."""
    text, word = pl.col("text"), pl.col("word")
    table = texts.to_frame("text").with_row_index("row")
    table = table.select("row", word=text.str.extract_all(WORD), gap=text.str.split(WORD, literal=False))
    table = table.filter(word.list.len() > 0).with_columns(pl.col("gap").list.head(word.list.len()))
    size = word.str.len_chars().cast(pl.Int64)
    end = (size + pl.col("gap").str.len_chars()).cum_sum().over("row")
    return table.explode("word", "gap").select("row", word, end=end).with_columns(start=pl.col("end") - size)
