"""Compares the answers to a practice item with those that the owner expects."""

from collections.abc import Mapping
from typing import NamedTuple

from descant.server.forms.item import ItemForm
from descant.study.settings import QuestionSettings
from descant.study.store.work import Reply


class Feedback(NamedTuple):
    question: QuestionSettings
    given: list[str] | None  # None if it was not answered
    expected: list[str]
    agrees: bool


def feedback(item: ItemForm, reply: Reply, expected: Mapping[str, list[str] | dict[str, int]]) -> list[Feedback]:
    found = []
    for fields in item.parts:
        if (wanted := expected.get(fields.question.name)) is not None:
            marks = reply.responses.get(fields.question.name)
            given = None if marks is None else fields.in_words(marks)
            words = [f"{label} {point}" for label, point in wanted.items()] if isinstance(wanted, dict) else wanted
            found.append(Feedback(fields.question, given, words, marks is not None and fields.meets(marks, words)))
    return found
