"""Reads a model's reply: its answers, and each option's probability from those of the tokens."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from descant.study.asking.slots import Chances, Option, SlotPath, Slots

STRING = re.compile(rb'("(?:[^"\\]|\\.)*")(\s*:)?')


class Token(NamedTuple):
    text: bytes
    logprob: float
    alternatives: Mapping[bytes, float]


def read_reply(content: str, tokens: Sequence[Token], questions: Sequence[Slots]) -> list[dict[str, Any]] | None:
    """A row for each question that a person who answered so is asked. None if an answer is not an option."""
    text = content[content.find("{") : content.rfind("}") + 1]  # some models add a code fence
    try:
        reply = dict(nested_items(json.loads(text)))
    except (ValueError, RecursionError):
        return None
    options = {path: slots.options for slots in questions for path in slots.paths}
    if not all(type(reply.get(path)) is type(among[0]) and reply[path] in among for path, among in options.items()):
        return None
    chances, rows, chosen = slot_chances(text, tokens, list(reply), options), [], dict[str, list[str]]()
    for slots in questions:
        question = slots.question
        if all(condition.is_met(chosen.get(condition.question, ())) for condition in question.conditions):
            offered = chosen[question.labels_from] if question.labels_from else question.labels
            values = {path: reply[path] for path in slots.paths if len(path) == 1 or path[-1] in offered}
            chosen[question.name] = slots.chosen(values)
            rows.append({"question": question.name} | slots.cells(values, chances))
    return rows


def nested_items(value: Any, path: SlotPath = ()) -> Iterator[tuple[SlotPath, Any]]:
    """Every key with its value, in the order written."""
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield (*path, key), inner
        yield from nested_items(inner, (*path, key))


def slot_chances(
    text: str, tokens: Sequence[Token], keys: Sequence[SlotPath], options: Mapping[SlotPath, Sequence[Option]]
) -> Chances:
    """Empty if the tokens do not spell the reply."""
    written = b"".join(token.text for token in tokens)
    offset, ends = written.rfind(text.encode()), [found.end(1) for found in STRING.finditer(text.encode()) if found[2]]
    if offset < 0 or len(ends) != len(keys):
        return {}
    starts = list(accumulate((len(token.text) for token in tokens), initial=0))
    chances = {}
    for path, end in zip(keys, ends, strict=True):
        if path in options:
            key_end = offset + end
            after = (
                (written[key_end : starts[n]], max(key_end - starts[n], 0), tokens[n])
                for n in range(bisect_right(starts, key_end) - 1, len(tokens))
            )
            chances[path] = option_chances(after, options[path])
    return chances if all(map(any, chances.values())) else {}


def unlisted_chance(token: Token, options: int) -> float:
    """For an option that no listed token leads to: half of the most that it can have.

    Zero would make a model look sure when the schema has forced it to a token that it found unlikely.
    """
    listed = [math.exp(logprob) for logprob in {**token.alternatives, token.text: token.logprob}.values()]
    return min(*listed, max(1 - sum(listed), 0) / options) / 2


def option_chances(steps: Iterable[tuple[bytes, int, Token]], options: Sequence[Option]) -> list[float]:
    """Follows the tokens after a key. Each step has the text since the key, the token's bytes to skip, and the token.

    An alternative token hands its probability to the options that it could have led to, in equal parts.
    """
    spellings = [json.dumps(option, ensure_ascii=False).encode() for option in options]
    chances, rest, open_options = [0.0] * len(options), 1.0, list(range(len(options)))

    def leads_to(text: bytes) -> list[int]:
        value = text.lstrip(b": \t\r\n")
        return [
            n
            for n in open_options
            if spellings[n].startswith(value)
            or (value.startswith(spellings[n]) and not value[len(spellings[n]) :][:1].isalnum())
        ]

    for before, skip, token in steps:
        if len(open_options) <= 1:
            break
        others = [
            (math.exp(logprob), fitting)
            for text, logprob in token.alternatives.items()
            if text != token.text and text[:skip] == token.text[:skip]
            if 0 < len(fitting := leads_to(before + text[skip:])) < len(open_options)
        ]
        own, ahead = math.exp(token.logprob), leads_to(before + token.text[skip:])
        unlisted = set(open_options).difference(ahead, *(fitting for _, fitting in others))
        others += [(unlisted_chance(token, len(unlisted)), [n]) for n in unlisted]
        total = own + sum(chance for chance, _ in others)
        for chance, fitting in others if total else ():
            for n in fitting:
                chances[n] += rest * chance / total / len(fitting)
        rest *= own / total if total else 1
        open_options = ahead
    if not open_options:  # the value was spelt in another way, as with escapes
        return [0.0] * len(options)
    for n in open_options:
        chances[n] += rest / len(open_options)
    return chances
