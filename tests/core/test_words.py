import pytest

from descant.core.words import word_spans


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
