"""The pages between consent and the first question: instructions, practice and comprehension questions."""

from descant.server.content import Line
from descant.server.forms import Fault, Form, question_fields
from descant.server.ledger import Ledger, Person
from descant.server.participant.returned import ReturnedForms
from descant.server.views import View
from descant.study.settings import Comprehension, Practice

TRIES = 2


class TrainingPages:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.returned = ledger, ReturnedForms()
        training = ledger.settings.training
        # None stands for the instructions.
        self.tasks: list[Practice | Comprehension | None] = [None, *training.practice, *training.comprehension]

    def show(self, person: Person) -> View:
        task, step = self._task(person), f"training-{person['step']}-{person['mistakes']}"
        if task is None:
            return View("instructions", {"step": step})
        if isinstance(task, Comprehension):
            return View("comprehension", {"step": step, "task": task, "retry": person["mistakes"] > 0})
        form = self.returned.find(person, step)
        fields = question_fields(self.ledger.settings, 0, self.ledger.options(person))
        reply = fields.parse(form)
        fault = reply if form and isinstance(reply, Fault) else None
        line = Line(None, task.speaker, task.text)
        context = {"step": step, "task": task, "form": form, "line": line, "fields": fields, "fault": fault}
        return View("practice", context, 422 if fault else 200)

    def submit(self, person: Person, form: Form) -> None:
        task = self._task(person)
        if isinstance(task, Practice) and "continue" not in form:
            self.returned.keep(person, form)
        elif not isinstance(task, Comprehension) or form.get("choice") == [str(task.options.index(task.answer))]:
            self._advance(person)
        elif "choice" in form:
            self.ledger.update(person, mistakes=person["mistakes"] + 1)
            if person["mistakes"] + 1 >= TRIES:
                self.ledger.set_status(person, "failed")

    def _advance(self, person: Person) -> None:
        self.returned.drop(person)
        self.ledger.update(person, step=person["step"] + 1, mistakes=0)
        if person["step"] + 1 >= len(self.tasks):
            self.ledger.deal(person)
            self.ledger.open_page(person, 1)

    def _task(self, person: Person) -> Practice | Comprehension | None:
        """The owner may have removed tasks since this person began."""
        return self.tasks[min(person["step"], len(self.tasks) - 1)]
