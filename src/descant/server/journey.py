"""A participant's way through a study: consent, instructions, training, questions, debrief."""

from typing import Any, NamedTuple
from urllib.parse import quote

from descant.server.forms import TIMED_OUT, Fields, Form, Reply
from descant.server.ledger import Ledger, Person
from descant.server.script import Line
from descant.study.settings import Comprehension, Practice

TRIES = 2
# A page sent just as its time runs out still has to cross the network.
GRACE_SECONDS = 3


class Visitor(NamedTuple):
    id: str
    submission: str | None
    browser: str  # the SHA-256 of their cookie


class View(NamedTuple):
    template: str
    context: dict[str, Any]
    status: int = 200


def notice(name: str, status: int = 200) -> View:
    return View("notice", {"name": name}, status)


class Journey:
    """Each form names its step, so one that is sent twice, or late, cannot answer another page."""

    def __init__(self, ledger: Ledger, code: str, redirect: str) -> None:
        self.ledger, self.script, self.code, self.redirect = ledger, ledger.script, code, redirect
        self.question, training = ledger.settings.question, ledger.settings.training
        self.introduction: list[Practice | Comprehension | None] = [None, *training.practice, *training.comprehension]

    def show(self, visitor: Visitor) -> View:
        person = self._recognise(visitor)
        if isinstance(person, View):
            return person
        if person is None:
            return self._refusal() or View("consent", {"step": self.script.consent_version})
        if person["status"] == "finished":
            link = self.redirect
            for name, text in {"code": self.code, "id": visitor.id, "submission": person["submission"]}.items():
                link = link.replace(f"{{{name}}}", quote(text or "", safe=""))
            return View("debrief", {"code": self.code, "link": link})
        if person["page"]:
            return self._page(person, {})
        return self._training(person, {}) if self.ledger.next_turn(person) == 1 else View("pause", {"step": "pause"})

    def submit(self, visitor: Visitor, form: Form) -> View | None:
        """Act on a form. None acknowledges it: the browser is then sent on to `show`."""
        person, step = self._recognise(visitor), form.get("step", [""])[0]
        if isinstance(person, View):
            return person._replace(status=max(person.status, 403))
        if person is None:
            return self._consent(visitor, step, form)
        if step.startswith("page-"):
            return self._answer(person, step, form)
        if person["status"] == "active":
            view = self.show(visitor)
            if step == view.context["step"] == "pause":
                self.ledger.open_page(person, self.ledger.next_turn(person))
            elif step == view.context["step"]:
                return self._train(person, form)
        return None

    def media(self, visitor: Visitor, name: str) -> str | None:
        """The file behind `page.row`, if that is on the page that this person has open."""
        view = self.show(visitor)
        lines = view.context.get("lines", ())
        return {f"{view.context['first']}.{row}": line.media for row, line in enumerate(lines)}.get(name)

    def _recognise(self, visitor: Visitor) -> Person | View | None:
        person = self.ledger.find(visitor.id)
        if person is None:
            return notice("closed", 403) if self.ledger.was_erased(visitor.id) else None
        # Participant ids are no secret. The panel's submission id is, so the full link works in another browser.
        if person["browser"] != visitor.browser and not (
            visitor.submission and visitor.submission == person["submission"]
        ):
            return notice("elsewhere", 403)
        if person["left_out"]:
            return notice("closed", 403)
        if person["status"] == "failed":
            return notice("failed")
        if person["status"] == "abandoned":
            if not self.ledger.has_place():
                return notice("full", 409)
            self.ledger.set_status(person, "active")
            return self.ledger.find(visitor.id)
        return person

    def _refusal(self) -> View | None:
        return None if self.ledger.places().free else notice("full", 409)

    def _consent(self, visitor: Visitor, step: str, form: Form) -> View | None:
        if "decline" in form:
            return notice("declined")
        if step != self.script.consent_version or "agree" not in form:
            return notice("stale", 409)
        if not (refusal := self._refusal()):
            self.ledger.admit(*visitor)
        return refusal

    def _task(self, person: Person) -> Practice | Comprehension | None:
        """None stands for the instructions. The owner may have removed tasks since this person began."""
        return self.introduction[min(person["step"], len(self.introduction) - 1)]

    def _training(self, person: Person, form: Form) -> View:
        """The present page of the introduction, with the response to a form that it cannot accept yet."""
        task = self._task(person)
        context: dict[str, Any] = {
            "step": f"training-{person['step']}-{person['mistakes']}",
            "task": task,
            "form": form,
        }
        if isinstance(task, Comprehension):
            return View("comprehension", context | {"retry": person["mistakes"] > 0})
        if task is None:
            return View("instructions", context)
        fields = Fields.of(self.question, 0, self.ledger.options(person))
        reply = fields.parse(form)
        fault = reply if form and isinstance(reply, str) else None
        context |= {"line": Line(None, task.speaker, task.text), "fields": fields, "fault": fault}
        return View("practice", context, 422 if fault else 200)

    def _train(self, person: Person, form: Form) -> View | None:
        task = self._task(person)
        if isinstance(task, Practice) and "continue" not in form:
            return self._training(person, form)
        if isinstance(task, Comprehension) and form.get("choice") != [str(task.options.index(task.answer))]:
            if "choice" not in form:
                return self._training(person, form)._replace(status=422)
            self.ledger.update(person, mistakes=person["mistakes"] + 1)
            if person["mistakes"] + 1 >= TRIES:
                self.ledger.set_status(person, "failed")
            return None
        self.ledger.update(person, step=person["step"] + 1, mistakes=0)
        if person["step"] + 1 >= len(self.introduction):
            self.ledger.deal(person)
            self.ledger.open_page(person, 1)
        return None

    def _page(self, person: Person, form: Form, faults: dict[int, str] | None = None) -> View:
        turns = self.script.turns(person["page"])
        near = self.ledger.questions(person, range(turns.start - 3, turns.stop + 1) if self.script.is_story else turns)
        rows = [row for row in near if row["page"] == turns.start]
        turns = range(turns.start, turns.start + len(rows))
        limit = self.question.time_limit * len(rows)
        context = {
            "step": f"page-{turns.start}",
            "first": turns.start,
            "last": turns[-1],
            "lines": self.script.page(turns, [(row["turn"], row["item"]) for row in near]),
            "fields": {row["turn"]: Fields.of(self.question, row["turn"], row["options"]) for row in rows},
            "seconds": max(limit - (self.ledger.clock() - rows[0]["shown_at"]), 0) if limit else None,
            "form": form,
            "faults": faults or {},
        }
        return View("questions", context, 422 if faults else 200)

    def _answer(self, person: Person, step: str, form: Form) -> View | None:
        number = step.removeprefix("page-")
        page = int(number) if number.isdecimal() and len(number) < 9 else 0
        rows = [row for row in self.ledger.questions(person, self.script.turns(page)) if row["page"] == page]
        parsed = {row["turn"]: Fields.of(self.question, row["turn"], row["options"]).parse(form) for row in rows}
        replies = {turn: reply if isinstance(reply, Reply) else TIMED_OUT for turn, reply in parsed.items()}
        if page != person["page"]:
            repeated = rows and all(
                replies[row["turn"]] == (row["outcome"], row["labels"], row["ratings"]) for row in rows
            )
            return None if repeated else notice("stale", 409)

        seconds = max(self.ledger.clock() - rows[0]["shown_at"], 0)
        overtime = seconds - self.question.time_limit * len(rows) if self.question.time_limit else -1
        if overtime > GRACE_SECONDS:
            replies = dict.fromkeys(replies, TIMED_OUT)
        elif overtime < 0 and (faults := {turn: fault for turn, fault in parsed.items() if isinstance(fault, str)}):
            return self._page(person, form, faults)
        self.ledger.record(person, replies, seconds)
        if max(replies) == self.script.length:
            self.ledger.update(person, page=None, status="finished", finished_at=self.ledger.clock())
        elif overtime >= 0:  # wait, or the pages of someone who has walked away would run out one by one
            self.ledger.update(person, page=None)
        else:
            self.ledger.open_page(person, max(replies) + 1)
        return None
