"""Choosing among labels. An option is posted as its place in the order shown."""

from dataclasses import dataclass

from descant.server.forms.base import Fault, Fields, Form
from descant.study.settings import QuestionSettings
from descant.study.store.work import Mark


@dataclass(frozen=True)
class Options(Fields):
    template = "forms/options.html"

    offers_none: bool = False

    def answer(self, form: Form) -> list[Mark] | Fault:
        picked = set(form.get(self.name, ()))
        if not picked:
            return Fault("unanswered")
        if self.offers_none and picked == {"none"}:
            return []
        labels = [option for place, option in enumerate(self.options) if str(place) in picked]
        return [{"label": label} for label in sorted(labels)] if len(labels) == len(picked) else Fault("conflict")


class Checkboxes(Options):
    prompt, story_prompt = "prompt_multi", "prompt_story"

    @classmethod
    def for_question(
        cls, question: QuestionSettings, name: str, options: tuple[str, ...], passes: tuple[str, ...]
    ) -> Fields:
        return cls(question.name, name, options, passes, offers_none=True)


class RadioButtons(Options):
    prompt = story_prompt = "prompt_single"
    input_type = "radio"

    @classmethod
    def for_question(
        cls, question: QuestionSettings, name: str, options: tuple[str, ...], passes: tuple[str, ...]
    ) -> Fields:
        return cls(question.name, name, options, passes, offers_none=bool(question.neutral))

    def answer(self, form: Form) -> list[Mark] | Fault:
        return Fault("conflict") if len(set(form.get(self.name, ()))) > 1 else super().answer(form)
