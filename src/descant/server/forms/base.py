"""A question's fields on a page, and the answer that their values make."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from descant.study.settings import QuestionSettings
from descant.study.stimuli import Line
from descant.study.store.work import Mark

Form = Mapping[str, list[str]]


class Fault(NamedTuple):
    name: str  # of its message in the wording
    missing: tuple[str, ...] = ()  # the fields to mark


@dataclass(frozen=True)
class Fields(ABC):
    """Equal fields look the same, so their HTML can be cached."""

    template: ClassVar[str]
    story_prompt: ClassVar[str | None] = None  # the text of the wording that replaces prompt_KIND in a story
    can_be_decided: ClassVar[bool] = True  # by an adjudicator
    shows_text: ClassVar[bool] = False  # whether the fields repeat the item's text

    question: QuestionSettings = field(compare=False)
    name: str  # in the form
    options: tuple[str, ...]  # the question's labels in this person's order, or a control's own

    @classmethod
    def for_line(cls, question: QuestionSettings, name: str, options: tuple[str, ...], line: Line) -> "Fields":
        return cls(question, name, options)

    @property
    def is_answerable(self) -> bool:
        return True

    @abstractmethod
    def answer(self, form: Form, offered: Collection[str]) -> list[Mark] | Fault | None:
        """None if it was left blank. Options that an earlier answer has taken out of `offered` are ignored."""

    @abstractmethod
    def posted(self, marks: Sequence[Mark]) -> Form:
        """The form that gives this answer."""

    def in_words(self, marks: Sequence[Mark]) -> list[str]:
        return [mark["label"] for mark in marks]

    def meets(self, marks: Sequence[Mark], expected: Collection[str]) -> bool:
        """Whether this is the answer that a practice item expects, which is given in words."""
        return set(self.in_words(marks)) == set(expected)
