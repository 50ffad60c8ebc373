"""Choosing among labels. An option is posted as its place in the order shown."""

from collections.abc import Collection, Sequence
from typing import ClassVar

from descant.server.forms.base import Fault, Fields, Form
from descant.study.store.work import Mark


class LabelOptions(Fields):
    template = "forms/options.html"
    input_type: ClassVar[str]

    @property
    def offers_none(self) -> bool:
        return True

    def answer(self, form: Form, offered: Collection[str]) -> list[Mark] | Fault | None:
        picked = set(form.get(self.name, ()))
        if self.offers_none and picked == {"none"}:
            return []
        labels = [option for place, option in enumerate(self.options) if str(place) in picked]
        if len(labels) != len(picked):
            return Fault("conflict")
        return [{"label": label} for label in sorted(labels) if label in offered] or None

    def posted(self, marks: Sequence[Mark]) -> Form:
        return {self.name: [str(self.options.index(mark["label"])) for mark in marks] or ["none"]}


class Checkboxes(LabelOptions):
    story_prompt = "prompt_story"
    input_type = "checkbox"


class RadioButtons(LabelOptions):
    input_type = "radio"

    @property
    def offers_none(self) -> bool:
        return self.question.is_choice and bool(self.question.neutral)

    def answer(self, form: Form, offered: Collection[str]) -> list[Mark] | Fault | None:
        return Fault("conflict") if len(set(form.get(self.name, ()))) > 1 else super().answer(form, offered)
