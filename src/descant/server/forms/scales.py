"""Rating each label. A rating is posted under `{name}.{place}`, by its label's place in the order shown."""

from dataclasses import dataclass

from descant.core.dataset import SEPARATOR
from descant.server.forms.base import Fault, Fields, Form, Reply
from descant.server.forms.options import RadioButtons
from descant.study.settings import QuestionSettings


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
            return RadioButtons(name, options, passes)
        return cls(name, options, passes, tuple(map(str, range(question.lowest, question.highest + 1))))

    @property
    def rows(self) -> dict[str, str]:
        """Each label, by the name of its field."""
        return {f"{self.name}.{place}": label for place, label in enumerate(self.options)}

    def answer(self, form: Form) -> Reply | Fault:
        ratings = [form.get(field, []) for field in self.rows]
        if not any(ratings):
            return Fault("unanswered")
        if missing := tuple(field for field in self.rows if not form.get(field)):
            return Fault("unrated", missing)
        if form.get(self.name) or any(len(given) > 1 or given[0] not in self.points for given in ratings):
            return Fault("conflict")
        return Reply("answered", SEPARATOR.join(self.options), SEPARATOR.join(given[0] for given in ratings))
