"""Places and work: who holds a place, and which items they are handed."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any

from descant.core.dataset import SEPARATOR
from descant.io.participants import WITHDRAWN
from descant.screening.verdicts import KEEP_ALL
from descant.server.content import PageContent
from descant.study.plan import longest_plan
from descant.study.pool import Pool
from descant.study.settings import QuestionSettings
from descant.study.standing import Places, Sitting
from descant.study.store import database, people, review, work
from descant.study.store.work import Reply


class Assigner:
    """Keeps the pool's counts in step with the store. Every method runs inside `transaction`."""

    def __init__(self, db: database.Database, content: PageContent, clock: Callable[[], float] = time.time) -> None:
        self.db, self.clock, self.opened_at = db, clock, clock()
        # For each annotator whom the screen drops, the turn from which their work no longer counts.
        self.cutoffs: dict[int, int] = {}
        self.composed: deque[str] = deque()  # new tuples from the last fit, the most useful first
        self.serve(content)

    def serve(self, content: PageContent) -> None:
        """Between transactions. The next one counts the work afresh."""
        self.content, self.settings = content, content.settings
        self.pool = Pool(content.asked.to_list(), self.settings, content.is_story)
        self.counted_version: int | None = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with database.transaction(self.db):
            # They differ if another command has changed someone's standing, or a transaction was rolled back.
            if database.fact(self.db, "work version") != self.counted_version:
                self.pool.clear()
                for annotator in people.annotators(self.db).values():
                    self._count(1, annotator)
            self.counted_version = None
            yield
            version = database.fact(self.db, "work version")
        self.counted_version = version

    def find(self, participant: str) -> Sitting | None:
        """This person's latest sitting."""
        return next(reversed(people.sittings_of(self.db, participant)), None)

    def update(self, sitting: Sitting, **columns: Any) -> None:
        people.update(self.db, sitting, active_at=self.clock(), **columns)

    def set_status(self, sitting: Sitting, status: str) -> None:
        with self._recounting(sitting.annotator):
            self.update(sitting, status=status)

    def finish(self, sitting: Sitting) -> None:
        self.update(sitting, page=None, status="finished", finished_at=self.clock())

    def withdraw(self, sitting: Sitting) -> None:
        """Someone who has seen only the instructions leaves no record, and may agree again."""
        with self._recounting(sitting.annotator):
            if sitting.step or sitting.paid or sitting.left_out:
                self.update(sitting, left_out=WITHDRAWN)
            else:
                people.cancel_sitting(self.db, sitting)

    def set_cutoffs(self, by_id: Mapping[str, int]) -> None:
        numbers = people.annotators(self.db) if by_id else {}
        cutoffs = {numbers[participant]: turn for participant, turn in by_id.items() if participant in numbers}
        for annotator in {annotator for annotator, _ in self.cutoffs.items() ^ cutoffs.items()}:
            with self._recounting(annotator):
                self.cutoffs[annotator] = cutoffs.get(annotator, KEEP_ALL)
        self.cutoffs = cutoffs

    def release_idle(self) -> None:
        """Time that the server spent stopped is held against nobody."""
        since = self.clock() - 60 * self.settings.budget.abandon_minutes
        for sitting in people.idle(self.db, since) if since > self.opened_at else ():
            self.set_status(sitting, "abandoned")

    def places(self) -> Places:
        self.release_idle()
        work_left = self.pool.adaptive or bool(self.pool.missing().any())
        return people.places(self.db, self.settings.budget.places)._replace(work_left=work_left)

    def places_lacking(self) -> int:
        """How many more places it takes to cover every item. Nobody answers an item twice."""
        unfilled, hand, unassigned = self.places().unfilled, self.content.plan.real, self.pool.unassigned()
        spare = [hand - number for number in work.items_per_working_person(self.db) if number < hand]
        needed = max(-((sum(spare) - int(unassigned.sum())) // hand), int(unassigned.max()) - len(spare))
        return max(needed - unfilled, 0) if needed > 0 else 0

    def admit(self, participant: str, submission: str | None, browser: str, step: int = 0) -> None:
        """`step` counts the pages of instructions and training that they need not see."""
        if (earlier := self.find(participant)) and earlier.status == "active":
            self.set_status(earlier, "abandoned")
        now = self.clock()
        people.begin_sitting(
            self.db,
            participant,
            submission=submission,
            browser=browser,
            batch=self.settings.budget.batch,
            consent_version=self.content.consent_version,
            signs_disclosed=self.settings.pages.record_signs,
            step=step,
            consented_at=now,
            active_at=now,
        )

    def items_for(self, sitting: Sitting) -> int:
        """How many more this person could be handed. A paid submission is filled up even with covered items."""
        return self.pool.count_unseen(work.seen_items(self.db, sitting.annotator), only_needed=sitting.invited)

    def deal(self, sitting: Sitting) -> None:
        """Lay out a sitting and open its first page. Adaptive terms are chosen later, one page at a time."""
        plan, unseen = self.content.plan, self.items_for(sitting)
        if not unseen:
            self.finish(sitting)
            return
        # Someone who was still in training when a new batch began is paid for their own batch's length.
        is_earlier = sitting.batch != self.settings.budget.batch and not sitting.invited
        length = work.batch_length(self.db, sitting.batch) if is_earlier else plan.length
        plan = longest_plan(length, plan.ratio, unseen, plan.groups)
        slots = list(enumerate(plan.slots(f"{self.settings.seed}/{sitting.number}"), sitting.first_turn))
        work.assign(self.db, sitting, [(turn, control, True, False) for turn, control in slots if control])
        if self.content.is_story or not self.pool.adaptive:
            self._hand(sitting, [turn for turn, control in slots if not control])
        self.update(sitting, last_turn=(last_turn := slots[-1][0]))
        self.open_page(sitting, sitting.first_turn, last_turn)

    def open_page(self, sitting: Sitting, first: int, last_turn: int | None = None) -> None:
        """Show the page that begins with this turn or, if there is nothing more to ask, end the sitting."""
        turns = range(first, min(first + self.content.page_size, (last_turn or sitting.last_turn or 0) + 1))
        if turns and not work.assignments(self.db, sitting, turns):
            self._hand(sitting, list(turns))
        if rows := work.assignments(self.db, sitting, turns):
            work.mark_shown(self.db, sitting, {row.turn: self.options(sitting, row.item) for row in rows}, self.clock())
            self.update(sitting, page=first)
        else:
            self.finish(sitting)

    def options(self, sitting: Sitting, item: str | None = None) -> dict[str, list[str]]:
        """Each question's options for an item, which may have its own for the first question."""
        options = {question.name: self.ordered(sitting, question) for question in self.settings.questions}
        if own := item and self.content.line(item).options:
            first = self.settings.question
            options[first.name] = self.ordered(sitting, first, [option.strip() for option in own.split(SEPARATOR)])
        return options

    def ordered(self, sitting: Sitting, question: QuestionSettings, options: Sequence[str] = ()) -> list[str]:
        """In this person's order, which stays the same from page to page."""
        shown = list(options or question.labels)
        if question.shuffle_options:
            Random(f"{self.settings.seed}/{sitting.annotator}/options").shuffle(shown)
        return shown

    def record(self, sitting: Sitting, replies: Mapping[int, Reply], seconds: float) -> None:
        """Store a page's replies, each with an equal share of the page's time."""
        with self._recounting(sitting.annotator, range(min(replies), max(replies) + 1)):
            for turn, reply in replies.items():
                work.save_reply(self.db, sitting.annotator, turn, reply, round(seconds / len(replies), 3))

    def revise(self, sitting: Sitting, turn: int, reply: Reply) -> None:
        with self._recounting(sitting.annotator, range(turn, turn + 1)):
            review.revise(self.db, sitting.annotator, turn, reply, self.clock())

    def _hand(self, sitting: Sitting, turns: list[int]) -> None:
        """Retired items can leave fewer than there are turns."""
        seen = work.seen_items(self.db, sitting.annotator)
        chosen = self.pool.choose(len(turns), seen)
        if self.composed and chosen and not chosen[0][1] and self.composed[0] not in seen:  # past the even round
            chosen = [(self.composed.popleft(), False)]
        work.assign(
            self.db, sitting, [(turn, item, False, even) for turn, (item, even) in zip(turns, chosen, strict=False)]
        )
        self._count(1, sitting.annotator, range(turns[0], turns[-1] + 1))

    def _count(self, sign: int, annotator: int, turns: range = range(KEEP_ALL)) -> None:
        stop = min(turns.stop, self.cutoffs.get(annotator, KEEP_ALL))
        self.pool.count(work.counted(self.db, annotator, range(turns.start, stop)), sign)

    @contextmanager
    def _recounting(self, annotator: int, turns: range = range(KEEP_ALL)) -> Iterator[None]:
        self._count(-1, annotator, turns)
        yield
        self._count(1, annotator, turns)
