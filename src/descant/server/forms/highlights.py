"""Marking words. The browser counts no characters: it posts which words are marked, and the offsets are found here.

Under `{name}.words` a word is posted as `{its place}:{its label's place}`. Without the page's script the second half is
missing, and the label is the one chosen under `{name}.label`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from descant.core.words import word_spans
from descant.server.forms.base import Fault, Fields, Form
from descant.study.settings import QuestionSettings
from descant.study.stimuli import Line
from descant.study.store.work import Mark


@dataclass(frozen=True)
class Highlights(Fields):
    template = "forms/highlights.html"
    shows_text = True

    text: str

    @classmethod
    def for_line(cls, question: QuestionSettings, name: str, options: tuple[str, ...], line: Line) -> Fields:
        return cls(question, name, options, line.text or "")

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return word_spans(self.text)

    @property
    def is_answerable(self) -> bool:
        return bool(self.spans)

    @property
    def pieces(self) -> list[tuple[str, str]]:
        """Each word, with what stands between it and the next."""
        starts = [*(start for start, _ in self.spans[1:]), len(self.text)]
        return [
            (self.text[start:end], self.text[end:after]) for (start, end), after in zip(self.spans, starts, strict=True)
        ]

    def marked(self, form: Form) -> dict[str, str]:
        """The place of each marked word's label by the word's own place, both as posted."""
        chosen = form.get(f"{self.name}.label", ["0"])[0]
        words = (posted.partition(":") for posted in form.get(f"{self.name}.words", ()))
        return {word: label or chosen for word, _, label in words}

    def answer(self, form: Form, offered: Collection[str]) -> list[Mark] | Fault | None:
        marked = self.marked(form)
        if picked := form.get(self.name):
            return [] if picked == ["none"] and not marked else Fault("conflict")
        labels = {str(place): label for place, label in enumerate(self.options or [""])}
        if marked.keys() - map(str, range(len(self.spans))) or set(marked.values()) - labels.keys():
            return Fault("outside_text")
        marks: list[Mark] = []
        for place in sorted(map(int, marked)):
            (start, end), label = self.spans[place], labels[marked[str(place)]]
            if label and label not in offered:
                continue
            if marked.get(str(place - 1)) == marked[str(place)]:  # neighbours under one label make one span
                marks[-1]["end"] = end
            else:
                marks.append({"start": start, "end": end} | ({"label": label} if label else {}))
        return marks or None

    def posted(self, marks: Sequence[Mark]) -> Form:
        words = [
            f"{place}:{self.options.index(mark['label']) if self.options else 0}"
            for mark in marks
            for place, (start, _) in enumerate(self.spans)
            if mark["start"] <= start < mark["end"]
        ]
        return {f"{self.name}.words": words} if marks else {self.name: ["none"]}

    def in_words(self, marks: Sequence[Mark]) -> list[str]:
        phrases = [(self.text[mark["start"] : mark["end"]], mark.get("label")) for mark in marks]
        return [f"{phrase} ({label})" if label else phrase for phrase, label in phrases]

    def meets(self, marks: Sequence[Mark], expected: Collection[str]) -> bool:
        """The expected phrases name no labels."""
        return {self.text[mark["start"] : mark["end"]] for mark in marks} == set(expected)
