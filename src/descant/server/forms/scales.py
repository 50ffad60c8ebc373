"""Rating each label. A rating is posted under `{name}.{place}`, by its label's place in the order shown."""

from dataclasses import dataclass

from descant.server.forms.base import Fault, Fields, Form
from descant.server.forms.options import RadioButtons
from descant.study.settings import QuestionSettings
from descant.study.store.work import Mark


@dataclass(frozen=True)
class Scales(Fields):
    template = "forms/scales.html"
    prompt = story_prompt = "prompt_ratings"

    points: tuple[str, ...]

    @classmethod
    def for_question(
        cls, question: QuestionSettings, name: str, options: tuple[str, ...], passes: tuple[str, ...]
    ) -> Fields:
        if set(options) != set(question.labels):  # a control with options of its own
            return RadioButtons(question.name, name, options, passes)
        return cls(question.name, name, options, passes, tuple(map(str, range(question.lowest, question.highest + 1))))

    @property
    def rows(self) -> dict[str, str]:
        """Each label, by the name of its field."""
        return {f"{self.name}.{place}": label for place, label in enumerate(self.options)}

    def answer(self, form: Form) -> list[Mark] | Fault:
        ratings = [form.get(field, []) for field in self.rows]
        if not any(ratings):
            return Fault("unanswered")
        if missing := tuple(field for field in self.rows if not form.get(field)):
            return Fault("unrated", missing)
        if form.get(self.name) or any(len(given) > 1 or given[0] not in self.points for given in ratings):
            return Fault("conflict")
        return [{"label": label, "value": int(given[0])} for label, given in zip(self.options, ratings, strict=True)]
