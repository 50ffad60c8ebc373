"""The pages of questions whose answers are stored."""

import sqlite3
from typing import NamedTuple

from descant.server.content import Line
from descant.server.forms import TIMED_OUT, Fault, Fields, Form, Reply, question_fields
from descant.server.ledger import Ledger, Person
from descant.server.participant.returned import ReturnedForms
from descant.server.participant.timing import PageTime, page_time
from descant.server.views import View, notice


class Page(NamedTuple):
    rows: list[sqlite3.Row]  # as stored, one for each turn
    lines: list[Line]
    fields: dict[int, Fields]  # by turn
    limit: float  # in seconds; 0 for none

    def parse(self, form: Form) -> dict[int, Reply | Fault]:
        return {turn: fields.parse(form) for turn, fields in self.fields.items()}


class QuestionPages:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.content, self.returned = ledger, ledger.content, ReturnedForms()

    def show(self, person: Person) -> View:
        page, step = self._page(person, person["page"]), f"page-{person['page']}"
        assert page is not None
        form = self.returned.find(person, step)
        faults = {turn: fault for turn, fault in page.parse(form).items() if isinstance(fault, Fault)} if form else {}
        context = {
            "step": step,
            "first": min(page.fields),
            "last": max(page.fields),
            "lines": page.lines,
            "fields": page.fields,
            "limit": page.limit,
            "seconds_left": self._time(page, {}).left,
            "form": form,
            "faults": faults,
        }
        return View("questions", context, 422 if faults else 200)

    def submit(self, person: Person, step: str, form: Form) -> View | None:
        number = step.removeprefix("page-")
        first = int(number) if number.isdecimal() and len(number) < 9 else 0
        if (page := self._page(person, first)) is None:
            return notice("stale", 409)
        parsed = page.parse(form)
        replies = {turn: reply if isinstance(reply, Reply) else TIMED_OUT for turn, reply in parsed.items()}
        if first != person["page"]:
            stored = {row["turn"]: (row["outcome"], row["labels"], row["ratings"]) for row in page.rows}
            return None if replies == stored else notice("stale", 409)

        time = self._time(page, form)
        if time.left and any(isinstance(reply, Fault) for reply in parsed.values()):
            self.returned.keep(person, form)
        else:
            self._record(person, dict.fromkeys(replies, TIMED_OUT) if time.too_late else replies, time)
        return None

    def _record(self, person: Person, replies: dict[int, Reply], time: PageTime) -> None:
        self.returned.drop(person)
        self.ledger.record(person, replies, time.seconds)
        if max(replies) >= self.content.length:
            self.ledger.update(person, page=None, status="finished", finished_at=self.ledger.clock())
        elif time.left:
            self.ledger.open_page(person, max(replies) + 1)
        else:  # wait, or the pages of someone who has walked away would run out one by one
            self.ledger.update(person, page=None)

    def _page(self, person: Person, first: int) -> Page | None:
        """The page that began with this turn, if this person was shown one."""
        turns, settings = self.content.turns(first), self.content.settings
        near = self.ledger.questions(person, range(first - 3, turns.stop + 1) if self.content.is_story else turns)
        rows = [row for row in near if row["page"] == first]
        if not rows:
            return None
        lines = self.content.page(range(first, first + len(rows)), [(row["turn"], row["item"]) for row in near])
        has_media = any(line.media for line in lines)
        fields = {row["turn"]: question_fields(settings, row["turn"], row["options"], has_media) for row in rows}
        return Page(rows, lines, fields, settings.pages.time_limit * len(rows))

    def _time(self, page: Page, form: Form) -> PageTime:
        return page_time(page.limit, page.rows[0]["shown_at"], self.ledger.opened_at, self.ledger.clock(), form)
