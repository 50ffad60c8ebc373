"""All of the questions about one item, and the reply that they make together."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from descant.server.forms import Fault, Fields, Form, question_fields
from descant.study.settings import QuestionSettings, Settings
from descant.study.stimuli import Line
from descant.study.store.work import Mark, Reply

TIMED_OUT = Reply("timed out")
# The ways of passing over an item, under their names in the wording.
PASSES = {"media_failed": Reply("media failed"), "cant_tell": Reply("can't tell"), "skip": Reply("skipped")}


class Parsed(NamedTuple):
    reply: Reply  # with faults, what is kept if the time has run out
    faults: dict[str, Fault]  # by the name of their fields


class ItemForm(NamedTuple):
    """A pass is posted under `name`, which the first question's fields share."""

    name: str
    parts: tuple[Fields, ...]
    passes: tuple[str, ...]

    def parse(self, form: Form) -> Parsed:
        if passes := set(form.get(self.name, ())).intersection(self.passes):
            if len(passes) > 1:
                return Parsed(TIMED_OUT, {self.name: Fault("conflict")})
            return Parsed(PASSES[passes.pop()], {})
        responses: dict[str, list[Mark]] = {}
        faults = {}
        for fields in self.parts:
            question = fields.question
            chosen = {
                condition.question: [mark["label"] for mark in responses.get(condition.question, ())]
                for condition in question.conditions
            }
            if not all(condition.is_met(chosen[condition.question]) for condition in question.conditions):
                continue
            answer = fields.answer(form, chosen.get(question.labels_from, fields.options))
            if isinstance(answer, list):
                responses[question.name] = answer
            elif answer or question.required:
                faults[fields.name] = answer or Fault("unanswered")
        return Parsed(Reply("answered", responses) if responses else TIMED_OUT if faults else PASSES["skip"], faults)

    def posted(self, reply: Reply) -> Form:
        """The form that gives this reply."""
        form = {self.name: [way for way in self.passes if PASSES[way] == reply]}
        for fields in self.parts:
            if fields.question.name in reply.responses:
                form |= fields.posted(reply.responses[fields.question.name])
        return form

    def in_words(self, reply: Reply) -> list[tuple[QuestionSettings, list[str]]]:
        answered = (fields for fields in self.parts if fields.question.name in reply.responses)
        return [(fields.question, fields.in_words(reply.responses[fields.question.name])) for fields in answered]


def item_form(
    settings: Settings, line: Line, options: Mapping[str, Sequence[str]], has_media: bool = False
) -> ItemForm:
    """`options` are each question's, in the order shown."""
    name, pages = f"q{line.turn or 0}", settings.pages
    parts = [
        question_fields(
            question, f"{name}-{place}" if place else name, options.get(question.name, question.labels), line
        )
        for place, question in enumerate(settings.questions)
    ]
    offered = {"media_failed": has_media, "cant_tell": pages.allow_cant_tell, "skip": pages.allow_skip}
    passes = tuple(way for way, is_offered in offered.items() if is_offered)
    return ItemForm(name, tuple(fields for fields in parts if fields.is_answerable), passes)
