"""Picking the best and the worst of a tuple, or the better of a pair. A member is posted as its place.

The marks list every member in the order shown, so that an answer can be read without its tuple.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from descant.core.dataset import SEPARATOR
from descant.server.forms.base import Fault, Fields, Form
from descant.study.settings import QuestionSettings
from descant.study.stimuli import Line
from descant.study.store.work import Mark

ENDS = ("best", "worst")


@dataclass(frozen=True)
class BestWorst(Fields):
    template = "forms/best_worst.html"
    can_be_decided = False

    members: tuple[Line, ...]  # what is shown of each of `options`, which are their ids

    @classmethod
    def for_line(cls, question: QuestionSettings, name: str, options: tuple[str, ...], line: Line) -> Fields:
        ids = tuple(member.strip() for member in (line.options or "").split(SEPARATOR))
        return (Pair if len(ids) == 2 else cls)(question, name, ids, line.members)

    def answer(self, form: Form, offered: Collection[str]) -> list[Mark] | Fault | None:
        best, worst = (form.get(f"{self.name}.{end}", []) for end in ENDS)
        if not best or not worst:
            return Fault("half_compared") if best or worst else None
        return self._marks({best[0]: "best", worst[0]: "worst"}) if len(best) == len(worst) == 1 else Fault("conflict")

    def posted(self, marks: Sequence[Mark]) -> Form:
        return {f"{self.name}.{mark['label']}": [str(place)] for place, mark in enumerate(marks) if "label" in mark}

    def in_words(self, marks: Sequence[Mark]) -> list[str]:
        """The best and then the worst; nothing for a tie."""
        shown = {
            mark.get("label"): member.text or mark["item"] for mark, member in zip(marks, self.members, strict=True)
        }
        return [shown[end] for end in ENDS if end in shown]

    def meets(self, marks: Sequence[Mark], expected: Collection[str]) -> bool:
        return self.in_words(marks)[: len(expected) or None] == list(expected)

    def _marks(self, labels: dict[str, str]) -> list[Mark] | Fault:
        """`labels` has those of two members, by their places as posted."""
        marks = [
            {"item": member} | ({"label": labels[str(place)]} if str(place) in labels else {})
            for place, member in enumerate(self.options)
        ]
        return marks if sum("label" in mark for mark in marks) == 2 else Fault("same_twice")


class Pair(BestWorst):
    template = "forms/pair.html"

    def answer(self, form: Form, offered: Collection[str]) -> list[Mark] | Fault | None:
        match form.get(f"{self.name}.best"):
            case None:
                return None
            case ["0" | "1" as best]:
                return self._marks({"0": "worst", "1": "worst", best: "best"})
            case ["tie"] if self.question.allow_tie:
                return self._marks({"0": "tie", "1": "tie"})
        return Fault("conflict")

    def posted(self, marks: Sequence[Mark]) -> Form:
        return {f"{self.name}.best": super().posted(marks).get(f"{self.name}.best", ["tie"])}
