import json
import math
from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from descant.study.asking.replies import Token, read_reply
from descant.study.asking.slots import SLOTS
from descant.study.settings import QuestionSettings


def slots(**settings):
    question = QuestionSettings(**settings)
    return SLOTS[question.kind](question)


def tokens_of(pieces, sentences):
    """The tokens of one sentence, with the exact probabilities of a model that says each of `sentences` so often."""
    tokens = []
    for n, piece in enumerate(pieces):
        following = {}
        for other, weight in sentences.items():
            if other[:n] == pieces[:n]:
                following[other[n]] = following.get(other[n], 0) + weight
        logprobs = {text: math.log(weight / sum(following.values())) for text, weight in following.items()}
        tokens.append(Token(piece, logprobs[piece], logprobs))
    return tokens


@given(st.lists(st.floats(0.01, 1), min_size=3, max_size=3), st.integers(0, 2), st.sets(st.integers(1, 7)))
def test_a_choices_probabilities_are_the_models_however_it_is_cut_into_tokens(weights, said, cuts):
    labels = ["joy", "fear", "怒り"]

    def pieces(label):
        text = json.dumps({"q": label}, ensure_ascii=False).encode()
        return tuple(text[a:b] for a, b in pairwise([0, *sorted(cuts), len(text)]))

    own = pieces(labels[said])
    tokens = tokens_of(own, dict(zip(map(pieces, labels), weights, strict=True)))
    (row,) = read_reply(b"".join(own).decode(), tokens, [slots(name="q", kind="single", labels=labels)])
    assert [row[f"p_{label}"] for label in labels] == pytest.approx([weight / sum(weights) for weight in weights])


def test_options_that_begin_alike_are_told_apart():
    sentences = {
        (b'{"q":{"a":', b" 1", b"}}"): 5,
        (b'{"q":{"a":', b" 1", b"0", b"}}"): 3,
        (b'{"q":{"a":', b" 2", b"}}"): 2,
    }
    question = slots(name="q", kind="ratings", labels=["a"], highest=10)
    (row,) = read_reply('{"q":{"a": 1}}', tokens_of(next(iter(sentences)), sentences), [question])
    assert row["value_a"] == pytest.approx(0.5 * 1 + 0.3 * 10 + 0.2 * 2)


def test_each_label_of_a_set_has_its_own_probability():
    sentences = {
        (b'{"q":{"a":', a, b',"b":', b, b"}}"): p * q
        for (a, p), (b, q) in product([(b"true", 0.9), (b"false", 0.1)], [(b"true", 0.3), (b"false", 0.7)])
    }
    own = (b'{"q":{"a":', b"true", b',"b":', b"false", b"}}")
    (row,) = read_reply(b"".join(own).decode(), tokens_of(own, sentences), [slots(name="q", labels=["a", "b"])])
    assert row == {"question": "q", "labels": "a", "p_a": pytest.approx(0.9), "p_b": pytest.approx(0.3)}


@pytest.mark.parametrize(
    "reply",
    ["", "joy", "{", '{"q": {"a": 9}}', '{"q": {"a": true}}', '{"q": {}}', '{"q": [1]}', '{"q":' * 9999 + "}"],
    ids=lambda reply: reply[:20],
)
def test_what_is_not_an_option_is_no_answer(reply):
    assert read_reply(reply, [], [slots(name="q", kind="ratings", labels=["a"])]) is None


def test_a_choice_that_the_schema_forced_is_not_sure():
    forced = Token(b"joy", math.log(0.001), {b"Well": math.log(0.9), b"The": math.log(0.05)})
    tokens = [Token(b'{"q":"', 0, {}), forced, Token(b'"}', 0, {})]
    (row,) = read_reply('{"q":"joy"}', tokens, [slots(name="q", kind="single", labels=["joy", "fear", "anger"])])
    assert [row["p_joy"], row["p_fear"]] == pytest.approx([0.5, 0.25])
