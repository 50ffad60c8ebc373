"""A question's fields on a page, and the reply that their values make."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from descant.study.settings import QuestionSettings
from descant.study.store.work import Mark, Reply

Form = Mapping[str, list[str]]


class Fault(NamedTuple):
    name: str  # of its message in the wording
    missing: tuple[str, ...] = ()  # the fields left blank


TIMED_OUT = Reply("timed out")
# The ways of giving no answer, under their names in the wording.
PASSES = {"media_failed": Reply("media failed"), "cant_tell": Reply("can't tell"), "skip": Reply("skipped")}


@dataclass(frozen=True)
class Fields(ABC):
    template: ClassVar[str]
    # The names in the wording of the built-in prompts.
    prompt: ClassVar[str]
    story_prompt: ClassVar[str]
    input_type: ClassVar[str] = "checkbox"

    question: str
    name: str  # in the form
    options: tuple[str, ...]  # in the order shown
    passes: tuple[str, ...]

    @classmethod
    @abstractmethod
    def for_question(
        cls, question: QuestionSettings, name: str, options: tuple[str, ...], passes: tuple[str, ...]
    ) -> "Fields":
        """`options` are the question's labels in this person's order, or a control's own."""

    @abstractmethod
    def answer(self, form: Form) -> list[Mark] | Fault:
        """The answer of someone who has not passed."""

    def parse(self, form: Form) -> Reply | Fault:
        picked = set(form.get(self.name, ()))
        if picked.isdisjoint(self.passes):
            marks = self.answer(form)
            return marks if isinstance(marks, Fault) else Reply("answered", {self.question: marks})
        return PASSES[picked.pop()] if len(picked) == 1 else Fault("conflict")
