"""The words and lines from which controls are written. They exist only for labels whose meaning is known."""

from collections.abc import Iterable, Sequence

import polars as pl

from descant.core.errors import InputError, option
from descant.core.scheme import NAKAMURA_JAPANESE, fold
from descant.study.items import are_terms, is_story

CONTROL_COLUMNS = dict.fromkeys(("item", "labels", "text", "kind"), pl.String)

# Each feeling's noun, then words that plainly mean it. A label may be any of them.
# Plutchik's eight follow Table 1 of Haralabopoulos et al. (2020), without trustees, disgustful and angerful.
ENGLISH = """
anticipation anticipate anticipating anticipated; joy joyful joyous; trust trusted trusting;
fear feared fears fearful afraid scared; sadness sad sadly saddened; disgust disgusted disgusting;
anger angered angering angry; surprise surprised surprising surprisingly; admiration admired admiring;
affection affectionate; amusement amused amusing; annoyance annoyed annoying; anxiety anxious; approval approving;
awe awed awestruck; boredom bored boring; calm calmness calmly; confusion confused confusing;
contempt contemptuous; contentment contented; curiosity curious; delight delighted; desire desired desiring;
despair despairing; disappointment disappointed disappointing; disapproval disapproving;
embarrassment embarrassed embarrassing; enthusiasm enthusiastic; envy envious; excitement excited exciting;
fondness fond fondly; frustration frustrated frustrating; gratitude grateful thankful; grief grieving; guilt guilty;
happiness happy happily; hatred hate hated; hope hopeful; interest interested; jealousy jealous; loneliness lonely;
love loved loving; nervousness nervous; nostalgia nostalgic; optimism optimistic; pessimism pessimistic;
pride proud proudly; regret regretful; relief relieved; remorse remorseful; satisfaction satisfied;
shame ashamed shameful; sympathy sympathetic; worry worried worrying
"""
JAPANESE = {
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
OTHER_JAPANESE = [("悲しみ", "悲しい", "悲しむ"), ("恐れ", "恐ろしい"), ("期待", "期待する"), ("信頼", "信頼する")]

# For each language, the words for the feeling that a label names.
FEELINGS: dict[str, dict[str, Sequence[str]]] = {
    "en": {word: words.split() for words in ENGLISH.split(";") for word in words.split()},
    "ja": {word: words for words in (*JAPANESE.values(), *OTHER_JAPANESE) for word in words}
    | {NAKAMURA_JAPANESE[english]: words for english, words in JAPANESE.items()},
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
SENTIMENTS = {
    "positive": ("wonderful", "excellent", "delightful", "superb"),
    "negative": ("terrible", "awful", "dreadful", "horrible"),
}
VALENCE_NAMES = ("valence", "positivity", "pleasantness", "sentiment")
# What carries no feeling, to stand beside a control's obvious answer in a tuple.
DULL_TERMS = "table paper pencil shelf carpet envelope spoon curtain brick folder button ladder"
DULL = {
    "term": DULL_TERMS.split(),
    "passage": [
        "The bus stops here every twenty minutes.",
        "The report has four sections and an index.",
        "The shop is on the second floor.",
        "The box holds twelve pencils.",
        "The meeting is in room six.",
        "The door opens towards the street.",
        "The table is made of pine.",
        "The form has two sides.",
        "The road runs east from the bridge.",
    ],
}


def control_terms(label: str, language: str) -> Sequence[str]:
    """Words that plainly mean the label, the first choices first; none if its meaning is not known."""
    if language == "en" and fold(label) in SENTIMENTS:
        return SENTIMENTS[fold(label)]
    words = FEELINGS[language].get(fold(label), ())
    return (*words[1:], *words[:1]) if language == "en" else words


def control_passages(label: str, language: str, turn: int) -> Sequence[str]:
    """Spoken lines that name the label. `turn` varies the wording from one label to the next."""
    if language == "en" and fold(label) in SENTIMENTS:
        return [f"It was {word} from start to finish, simply {word}." for word in SENTIMENTS[fold(label)]]
    nouns, wordings = FEELINGS[language].get(fold(label), ())[:1], PASSAGES[language]
    return [wordings[(turn + n) % len(wordings)].format(noun) for noun in nouns for n in range(len(wordings))]


def control_kind(items: pl.DataFrame) -> str:
    """The kind of control that does not stand out among these items."""
    return "passage" if is_story(items) or ("text" in items and not are_terms(items["text"])) else "term"


class ControlTexts:
    """The texts that suit some items, and that are not themselves among them."""

    def __init__(self, items: pl.DataFrame, language: str) -> None:
        self.kind, self.language = control_kind(items), language
        self.real = set(map(fold, items["text"].drop_nulls())) if "text" in items else set()

    def meaning(self, label: str, turn: int = 0) -> list[str]:
        if self.kind == "term":
            return self.unused(control_terms(label, self.language))
        return self.unused(control_passages(label, self.language, turn))

    def unused(self, texts: Iterable[str]) -> list[str]:
        return [text for text in texts if fold(text) not in self.real]


def no_controls(subject: str, columns: str) -> InputError:
    return InputError(
        f"descant cannot write controls for {subject}: it knows common emotions, and uses no word that is an item. "
        f"Give your own with {option('controls')}, in the columns {columns}, or use {option('control_ratio', 0)}."
    )
