"""The pages between consent and the first question: instructions, practice and comprehension questions."""

from descant.server.assignment import Assigner
from descant.server.forms import Form
from descant.server.forms.item import item_form
from descant.server.participant.feedback import feedback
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
        settings, line = self.assigner.settings, self.assigner.content.practice_line(task)
        item = item_form(settings, line, self.assigner.options(sitting))
        reply, faults = item.parse(form)
        context = {"step": step, "task": task, "form": form, "line": line, "item_form": item}
        context |= {"faults": faults if form else {}, "feedback": feedback(item, reply, settings.expected(task))}
        return View("practice", context, 422 if form and faults else 200)

    def submit(self, sitting: Sitting, form: Form) -> None:
        task = self._task(sitting)
        if isinstance(task, Practice) and "continue" not in form:
            self.returned.keep(sitting, form)
        elif not isinstance(task, Comprehension) or form.get("choice") == [str(task.options.index(task.answer))]:
            self._advance(sitting)
        elif "choice" in form:
            self.assigner.update(sitting, mistakes=sitting.mistakes + 1)
            if sitting.mistakes + 1 >= TRIES and not sitting.invited:
                self.assigner.set_status(sitting, "failed")

    def _advance(self, sitting: Sitting) -> None:
        self.returned.drop(sitting)
        self.assigner.update(sitting, step=sitting.step + 1, mistakes=0)
        if sitting.step + 1 >= len(self.tasks):
            self.assigner.deal(sitting)

    def _task(self, sitting: Sitting) -> Practice | Comprehension | None:
        """The owner may have removed tasks since this person began."""
        return self.tasks[min(sitting.step, len(self.tasks) - 1)]
