"""Rating each label. A rating is posted under `{name}.{place}`, by its label's place in the order shown."""

import re
from collections.abc import Collection, Sequence

from descant.server.forms.base import Fault, Fields, Form
from descant.server.forms.options import RadioButtons
from descant.study.settings import QuestionSettings
from descant.study.stimuli import Line
from descant.study.store.work import Mark


class RatingScales(Fields):
    template = "forms/scales.html"

    @classmethod
    def for_line(cls, question: QuestionSettings, name: str, options: tuple[str, ...], line: Line) -> Fields:
        has_own_options = set(options) != set(question.labels)  # as a control may
        return (RadioButtons if has_own_options else cls)(question, name, options)

    @property
    def rows(self) -> dict[str, str]:
        """Each label, by the name of its field."""
        return {f"{self.name}.{place}": label for place, label in enumerate(self.options)}

    def answer(self, form: Form, offered: Collection[str]) -> list[Mark] | Fault | None:
        rows = {field: label for field, label in self.rows.items() if label in offered}
        missing = tuple(field for field in rows if not form.get(field))
        if len(missing) == len(rows):
            return None
        if missing:
            return Fault("unrated", missing)
        if off_scale := tuple(field for field in rows if not self._is_point(form[field])):
            return Fault("off_scale", off_scale)
        return [{"label": label, "value": int(form[field][0])} for field, label in rows.items()]

    def posted(self, marks: Sequence[Mark]) -> Form:
        return {f"{self.name}.{self.options.index(mark['label'])}": [f"{mark['value']:.0f}"] for mark in marks}

    def in_words(self, marks: Sequence[Mark]) -> list[str]:
        return [f"{mark['label']} {mark['value']:g}" for mark in marks]

    def meets(self, marks: Sequence[Mark], expected: Collection[str]) -> bool:
        """The owner need not give every label's rating."""
        return set(self.in_words(marks)) >= set(expected)

    def _is_point(self, given: list[str]) -> bool:
        return len(given) == 1 and bool(re.fullmatch(r"-?\d{1,9}", given[0])) and int(given[0]) in self.question.ratings
