from itertools import product

import polars as pl
import pytest

from descant.core.words import single_spaced, word_spans


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("No, it can't be. Really?! :-(", ["No", "it", "can't", "be", "Really", "?!", ":-("]),
        ("cafe\u0301 नमस्ते", ["cafe\u0301", "नमस्ते"]),
        ("so👨‍👩‍👧good👍🏽🇯🇵🇫🇷❤️", ["so", "👨‍👩‍👧", "good", "👍🏽", "🇯🇵", "🇫🇷", "❤️"]),
        ("𠮷田はOKた\u3099。", ["𠮷", "田", "は", "OK", "た\u3099"]),
        (" . ", []),
    ],
)
def test_words_keep_their_marks_and_emoji_stay_whole(text, words):
    assert [text[start:end] for start, end in word_spans(text)] == words


def test_every_run_of_white_space_becomes_one_space():
    texts = pl.Series(["".join(characters) for characters in product("a \n\u3000", repeat=5)])
    assert single_spaced(texts).equals(texts.str.replace_all(r"\s+", " "))
