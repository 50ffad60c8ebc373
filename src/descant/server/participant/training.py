"""The pages between consent and the first question: instructions, practice and comprehension questions."""

from descant.server.assignment import Assigner
from descant.server.content import Line
from descant.server.forms import Fault, Form, question_fields
from descant.server.participant.returned import ReturnedForms
from descant.server.views import View
from descant.study.settings import Comprehension, Practice
from descant.study.standing import Sitting

TRIES = 2


class TrainingPages:
    def __init__(self, assigner: Assigner) -> None:
        self.assigner, self.returned = assigner, ReturnedForms()
        training = assigner.settings.training
        # None stands for the instructions.
        self.tasks: list[Practice | Comprehension | None] = [None, *training.practice, *training.comprehension]

    def show(self, sitting: Sitting) -> View:
        task, step = self._task(sitting), f"training-{sitting.step}-{sitting.mistakes}"
        if task is None:
            return View("instructions", {"step": step})
        if isinstance(task, Comprehension):
            return View("comprehension", {"step": step, "task": task, "retry": sitting.mistakes > 0})
        form = self.returned.find(sitting, step)
        fields = question_fields(self.assigner.settings, 0, self.assigner.options(sitting))
        reply = fields.parse(form)
        fault = reply if form and isinstance(reply, Fault) else None
        line = Line(None, task.speaker, task.text)
        context = {"step": step, "task": task, "form": form, "line": line, "fields": fields, "fault": fault}
        return View("practice", context, 422 if fault else 200)

    def submit(self, sitting: Sitting, form: Form) -> None:
        task = self._task(sitting)
        if isinstance(task, Practice) and "continue" not in form:
            self.returned.keep(sitting, form)
        elif not isinstance(task, Comprehension) or form.get("choice") == [str(task.options.index(task.answer))]:
            self._advance(sitting)
        elif "choice" in form:
            self.assigner.update(sitting, mistakes=sitting.mistakes + 1)
            if sitting.mistakes + 1 >= TRIES:
                self.assigner.set_status(sitting, "failed")

    def _advance(self, sitting: Sitting) -> None:
        self.returned.drop(sitting)
        self.assigner.update(sitting, step=sitting.step + 1, mistakes=0)
        if sitting.step + 1 >= len(self.tasks):
            self.assigner.deal(sitting)

    def _task(self, sitting: Sitting) -> Practice | Comprehension | None:
        """The owner may have removed tasks since this person began."""
        return self.tasks[min(sitting.step, len(self.tasks) - 1)]
