"""Free text, posted under `{name}.text`."""

from collections.abc import Collection, Sequence

from descant.server.forms.base import Fault, Fields, Form
from descant.study.store.work import Mark


class TextBox(Fields):
    template = "forms/text.html"
    can_be_decided = False

    def text(self, form: Form) -> str:
        """Browsers send each line break as two characters."""
        return form.get(f"{self.name}.text", [""])[0].replace("\r\n", "\n")

    def answer(self, form: Form, offered: Collection[str]) -> list[Mark] | Fault | None:
        text = self.text(form)
        if len(text) > self.question.max_length:
            return Fault("too_long")
        return [{"text": text}] if text.strip() else None

    def posted(self, marks: Sequence[Mark]) -> Form:
        return {f"{self.name}.text": self.in_words(marks)}

    def in_words(self, marks: Sequence[Mark]) -> list[str]:
        return [mark["text"] for mark in marks]
