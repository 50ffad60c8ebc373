"""Writes controls for a scheme: forms of the label words, and short passages that name a label outright."""

from collections.abc import Sequence
from functools import cache

from descant.core.scheme import NAKAMURA_JAPANESE, fold

TERMS_PER_LABEL = 3

# Table 1 of Haralabopoulos et al. (2020).
PLUTCHIK_TERMS = {
    "anticipation": ("anticipate", "anticipating", "anticipated"),
    "joy": ("joyful", "joyous", "joy"),
    "trust": ("trusted", "trustees", "trusting"),
    "fear": ("feared", "fears", "fearful"),
    "sadness": ("sad", "sadly", "saddened"),
    "disgust": ("disgusted", "disgusting", "disgustful"),
    "anger": ("angered", "angering", "angerful"),
    "surprise": ("surprised", "surprising", "surprisingly"),
}

# Endings that keep a word's meaning, the safest first. A shared stem alone would take admiral for admiration.
ENDINGS = ("ed", "d", "ing", "ful", "ous", "ly", "y", "ness", "ment", "fully", "", "e", "s", "es")
# The word list gives this count to words that its corpus hardly has.
RARE = 50

JAPANESE_TERMS = {
    "happiness": ("喜び", "喜ぶ", "大喜び"),
    "fondness": ("好意", "好き", "大好き"),
    "relief": ("安心", "安らぎ", "安堵"),
    "anger": ("怒り", "怒る", "激怒"),
    "sadness": ("哀しみ", "哀しい", "悲哀"),
    "fear": ("恐怖", "怖い", "怖がる"),
    "shame": ("恥ずかしさ", "恥ずかしい", "恥じる"),
    "disgust": ("嫌悪", "厭わしい", "厭う"),
    "excitement": ("興奮", "昂ぶる", "昂ぶり"),
    "surprise": ("驚き", "驚く", "驚いた"),
}

PASSAGES = {
    "en": (
        "I cannot hide it any longer. All I feel is {}.",
        "Oh, such {}! I have never felt it so strongly.",
        "Look at me. Surely you can see the {} in my face?",
        "There is only one word for what I feel just now, and it is {}.",
        "You ask what has come over me? It is {}, and nothing else.",
    ),
    "ja": (
        "もう隠せない。今感じているのは{}だけだ。",
        "ああ、これほどの{}を感じたのは初めてだ。",
        "私の顔を見て。この{}がわかるでしょう。",
        "今の気持ちをひと言で言うなら、{}だ。",
        "どうしたのかって？　{}で胸がいっぱいなの。",
    ),
}


@cache
def english_words() -> dict[str, int]:
    """How often each English word is used."""
    from spellchecker import SpellChecker

    return dict(SpellChecker().word_frequency.dictionary)


def is_english(label: str) -> bool:
    return all(word in english_words() for word in fold(label).replace("-", " ").split())


def word_forms(label: str) -> list[str]:
    """The label, then other real words with its stem."""
    from snowballstemmer import stemmer  # type: ignore[import-untyped]

    word, stem = fold(label), stemmer("english").stemWord
    root = stem(word)
    # The verb behind an adjective in -ive has drifted away from it: posited is not positive.
    bases = (word,) if word.endswith("ive") else (word, root, root.removesuffix("i"))
    forms = (base + ending for ending in ENDINGS for base in bases)
    related = [form for form in forms if english_words().get(form, 0) > RARE and stem(form) == root]
    return list(dict.fromkeys([word, *related]))


def control_terms(label: str, language: str) -> Sequence[str]:
    """Words that plainly mean the label, the first choices first; none if descant does not know its language."""
    english = {japanese: english for english, japanese in NAKAMURA_JAPANESE.items()}.get(label, fold(label))
    if language == "ja":
        return JAPANESE_TERMS.get(english, ())
    if english in PLUTCHIK_TERMS:
        return PLUTCHIK_TERMS[english]
    return word_forms(english) if is_english(english) else ()


def control_passages(label: str, language: str, turn: int) -> Sequence[str]:
    """Spoken lines that name the label. `turn` varies the wording from one label to the next."""
    if not (terms := control_terms(label, language)):
        return ()
    name = terms[0] if language == "ja" or not label.isascii() else fold(label)
    wordings = PASSAGES[language]
    return [wordings[(turn + n) % len(wordings)].format(name) for n in range(len(wordings))]
