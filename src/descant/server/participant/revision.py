"""A team member's own answers: a list of them, and each page again, to revise or to flag."""

from hashlib import sha256

from descant.server.assignment import Assigner
from descant.server.forms import Form
from descant.server.forms.item import item_form
from descant.server.participant.questions import Page, QuestionPages
from descant.server.participant.returned import ReturnedForms
from descant.server.views import View, notice, number_in
from descant.study.standing import Sitting
from descant.study.store import admission, people, review, team, work

LISTED = 50


class RevisionPages:
    """`place` is list-N for a page of the list, or page-N for the page of questions that began with that turn."""

    def __init__(self, assigner: Assigner, questions: QuestionPages) -> None:
        self.assigner, self.db, self.questions, self.returned = assigner, assigner.db, questions, ReturnedForms()

    def show(self, sitting: Sitting, place: str) -> View:
        if (page := self._answered_page(sitting, place)) is None:
            return self._list(sitting, max(number_in(place, "list-"), 1))
        saved = self._saved_form(sitting, page)
        form = self.returned.find(sitting, step := step_of(page, saved))
        faults = page.parse(form)[1] if form else {}
        context = {"step": step, "first": page.rows[0].turn, "lines": page.lines, "items": page.items}
        context |= {"form": form or saved, "faults": faults, "locked": self._lock(sitting, page)}
        return View("revision", context, 422 if faults else 200)

    def submit(self, sitting: Sitting, place: str, form: Form) -> View | None:
        if (page := self._answered_page(sitting, place)) is None or self._lock(sitting, page):
            return notice("stale", 409)
        replies, faults = page.parse(form)
        changed = {turn: reply for turn, reply in replies.items() if reply != self._saved(sitting, turn)}
        if form.get("step") != [step_of(page, self._saved_form(sitting, page))]:  # sent twice, or from an old tab
            is_repeat = not changed and page.notes(form) == self._notes(sitting, page)
            return None if is_repeat else notice("stale", 409)
        if faults:
            self.returned.keep(sitting, form)
            return None
        self.returned.drop(sitting)
        for turn, reply in changed.items():
            self.assigner.revise(sitting, turn, reply)
        self.questions.save_notes(sitting, page, form)
        return None

    def _list(self, sitting: Sitting, number: int) -> View:
        content, rows = self.assigner.content, []
        found = review.answered(self.db, sitting.annotator, LISTED + 1, LISTED * (number - 1))
        for row in found[:LISTED]:
            line, reply = content.line(row.item), self._saved(sitting, row.turn)
            said = item_form(content.settings, line, row.options).in_words(reply)
            note = review.note(self.db, sitting.annotator, row.item)
            rows.append({"row": row, "line": line, "outcome": reply.outcome, "said": said, "note": note})
        context = {"rows": rows, "number": number, "has_more": len(found) > LISTED}
        context |= {"done": team.items_done(self.db, sitting.annotator), "left": self._left(sitting)}
        return View("answers", context)

    def _left(self, sitting: Sitting) -> int:
        waiting = sum(not is_answered for is_answered in review.own_items(self.db, sitting.annotator).values())
        return self.assigner.items_for(sitting) + waiting

    def _answered_page(self, latest: Sitting, place: str) -> Page | None:
        first = number_in(place, "page-")
        own = [one for one in people.sittings_of(self.db, latest.id) if one.first_turn <= first <= (one.last_turn or 0)]
        page = self.questions.page(own[0], first) if own else None
        return page if page and self._saved(latest, first).outcome else None

    def _lock(self, sitting: Sitting, page: Page) -> str | None:
        """Why the page cannot be changed, by the name of that in the wording."""
        if admission.state(self.db) == "closed":
            return "team_closed"
        if sitting.role == "adjudicator":
            return "locked_for_adjudicator"
        return "locked_by_decision" if any(review.decisions_on(self.db, row.item) for row in page.rows) else None

    def _saved(self, sitting: Sitting, turn: int) -> work.Reply:
        return work.saved_reply(self.db, sitting.annotator, turn)

    def _notes(self, sitting: Sitting, page: Page) -> dict[int, str]:
        return {row.turn: review.note(self.db, sitting.annotator, row.item) for row in page.rows}

    def _saved_form(self, sitting: Sitting, page: Page) -> Form:
        form = {f"{page.items[turn].name}.note": [note] for turn, note in self._notes(sitting, page).items()}
        for turn, item in page.items.items():
            form |= item.posted(self._saved(sitting, turn))
        return form


def step_of(page: Page, saved: Form) -> str:
    """It changes with what is stored, so that a form cannot undo a revision that it has not seen."""
    return f"revision-{page.rows[0].turn}-{sha256(repr(saved).encode()).hexdigest()[:12]}"
