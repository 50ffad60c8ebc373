"""The page of questions about the person, before the task or after it."""

from descant.server.assignment import Assigner
from descant.server.forms import Fault, Fields, Form, question_fields
from descant.server.participant.returned import ReturnedForms
from descant.server.views import View
from descant.study.standing import Sitting
from descant.study.stimuli import Line
from descant.study.store import questionnaire
from descant.study.store.work import Mark


class QuestionnairePages:
    def __init__(self, assigner: Assigner) -> None:
        self.assigner, self.returned = assigner, ReturnedForms()

    def show(self, sitting: Sitting) -> View | None:
        """None if nothing is to be asked now."""
        if not (parts := self._due(sitting)):
            return None
        step = f"questionnaire-{sitting.status}"
        form = self.returned.find(sitting, step)
        faults = {fields.name: fault for fields in parts if form and isinstance(fault := answer(fields, form), Fault)}
        context = {"step": step, "parts": parts, "form": form, "faults": faults}
        return View("questionnaire", context, 422 if faults else 200)

    def submit(self, sitting: Sitting, form: Form) -> None:
        answers = {}
        for fields in self._due(sitting):
            if isinstance(given := answer(fields, form), Fault):
                self.returned.keep(sitting, form)
                return
            answers[fields.question.name] = given
        self.returned.drop(sitting)
        questionnaire.save(self.assigner.db, sitting.annotator, answers)
        # The closing page is paid time too, unless they have left and come back to it.
        now, idle_seconds = self.assigner.clock(), 60 * self.assigner.settings.budget.abandon_minutes
        extends = sitting.finished_at is not None and now - sitting.finished_at < idle_seconds
        self.assigner.update(sitting, finished_at=now if extends else sitting.finished_at)

    def _due(self, sitting: Sitting) -> list[Fields]:
        """Each question is asked once in a person's life. One that was added after they began comes at the end."""
        settings, finished = self.assigner.settings, sitting.status == "finished"
        if not settings.questionnaire or (sitting.step and not finished):
            return []
        answered = questionnaire.answered(self.assigner.db, sitting.annotator)
        return [
            question_fields(question, f"about{place}", self.assigner.ordered(sitting, question), Line())
            for place, question in enumerate(settings.questionnaire)
            if question.name not in answered and (finished or question.when == "before")
        ]


def answer(fields: Fields, form: Form) -> list[Mark] | Fault | None:
    """None if they prefer not to say."""
    if "declined" in form.get(fields.name, ()):
        return None
    given = fields.answer(form, fields.options)
    return Fault("unanswered") if given is None and fields.question.required else given
