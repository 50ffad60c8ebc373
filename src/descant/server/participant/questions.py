"""The pages of questions whose answers are stored."""

from typing import NamedTuple

from descant.server.assignment import Assigner
from descant.server.forms import Fault, Form
from descant.server.forms.item import TIMED_OUT, ItemForm, item_form
from descant.server.participant.returned import ReturnedForms
from descant.server.participant.timing import PageTime, page_time
from descant.server.views import View, notice, number_in
from descant.study.standing import Sitting
from descant.study.stimuli import Line
from descant.study.store import review, signs, work
from descant.study.store.work import Reply

NOTE_LENGTH = 2000


class Page(NamedTuple):
    rows: list[work.Assignment]  # as stored, one for each turn
    lines: list[Line]
    items: dict[int, ItemForm]  # by turn
    limit: float  # in seconds; 0 for none

    def parse(self, form: Form) -> tuple[dict[int, Reply], dict[str, Fault]]:
        """Each turn's reply, and the faults by the name of their fields."""
        parsed = {turn: item.parse(form) for turn, item in self.items.items()}
        faults = {name: fault for one in parsed.values() for name, fault in one.faults.items()}
        return {turn: one.reply for turn, one in parsed.items()}, faults

    def notes(self, form: Form) -> dict[int, str]:
        """What a team's member wrote to flag each turn's item."""
        written = {turn: form.get(f"{item.name}.note", [""])[0] for turn, item in self.items.items()}
        return {turn: note.replace("\r\n", "\n").strip()[:NOTE_LENGTH] for turn, note in written.items()}


class QuestionPages:
    def __init__(self, assigner: Assigner) -> None:
        self.assigner, self.content, self.returned = assigner, assigner.content, ReturnedForms()

    def show(self, sitting: Sitting) -> View:
        assert sitting.page and sitting.last_turn
        page, step = self.page(sitting, sitting.page), f"page-{sitting.page}"
        assert page is not None
        form = self.returned.find(sitting, step)
        faults = page.parse(form)[1] if form else {}
        context = {
            "step": step,
            "first": min(page.items) - sitting.first_turn + 1,
            "last": max(page.items) - sitting.first_turn + 1,
            "total": sitting.last_turn - sitting.first_turn + 1,
            "lines": page.lines,
            "items": page.items,
            "limit": page.limit,
            "seconds_left": self._time(page, {}).left,
            "form": form,
            "faults": faults,
            "records_signs": self._records_signs(sitting),
        }
        return View("questions", context, 422 if faults else 200)

    def submit(self, sitting: Sitting, step: str, form: Form) -> View | None:
        first = number_in(step, "page-")
        if (page := self.page(sitting, first)) is None:
            return notice("stale", 409)
        replies, faults = page.parse(form)
        if first != sitting.page:
            stored = {turn: work.saved_reply(self.assigner.db, sitting.annotator, turn) for turn in replies}
            return None if replies == stored else notice("stale", 409)

        time = self._time(page, form)
        if time.left and faults:
            self.returned.keep(sitting, form)
            return None
        if sitting.invited:
            self.save_notes(sitting, page, form)
        if self._records_signs(sitting):
            signs.record(self.assigner.db, sitting, first, reported_signs(form))
        self._record(sitting, dict.fromkeys(replies, TIMED_OUT) if time.too_late else replies, time)
        return None

    def save_notes(self, sitting: Sitting, page: Page, form: Form) -> None:
        notes = page.notes(form)
        for row in page.rows:
            # A control may come again, and its note is not shown again then.
            if notes[row.turn] or row.page != sitting.page:
                review.set_note(self.assigner.db, sitting.annotator, row.item, notes[row.turn], self.assigner.clock())

    def _records_signs(self, sitting: Sitting) -> bool:
        return bool(sitting.signs_disclosed) and self.content.settings.pages.record_signs

    def _record(self, sitting: Sitting, replies: dict[int, Reply], time: PageTime) -> None:
        self.returned.drop(sitting)
        self.assigner.record(sitting, replies, time.seconds)
        if time.left or max(replies) == sitting.last_turn:
            self.assigner.open_page(sitting, max(replies) + 1)
        else:  # wait, or the pages of someone who has walked away would run out one by one
            self.assigner.update(sitting, page=None)

    def page(self, sitting: Sitting, first: int) -> Page | None:
        """The page that began with this turn, if this person was shown one."""
        turns, settings = range(first, first + self.content.page_size), self.content.settings
        near = work.assignments(
            self.assigner.db, sitting, range(first - 3, turns.stop + 1) if self.content.is_story else turns
        )
        rows = [row for row in near if row.page == first]
        if not rows:
            return None
        lines = self.content.page(range(first, first + len(rows)), [(row.turn, row.item) for row in near])
        has_media = any(line.has_media for line in lines)
        asked = {line.turn: line for line in lines}
        items = {row.turn: item_form(settings, asked[row.turn], row.options, has_media) for row in rows}
        return Page(rows, lines, items, settings.pages.time_limit * len(rows))

    def _time(self, page: Page, form: Form) -> PageTime:
        return page_time(page.limit, page.rows[0].shown_at, self.assigner.opened_at, self.assigner.clock(), form)


def reported_signs(form: Form) -> dict[str, int]:
    reported = {sign: form.get(f"sign.{sign}", [""])[0] for sign in signs.SIGNS}
    counts = {sign: int(count) for sign, count in reported.items() if count.isdecimal() and len(count) < 7}
    return counts | {"unscripted": not counts}
