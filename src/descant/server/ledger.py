"""Places and work: who holds a place, what they were handed, and what they answered."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from random import Random
from typing import Any

from descant.core.dataset import SEPARATOR
from descant.io.participants import WITHDRAWN
from descant.screening.verdicts import KEEP_ALL
from descant.server.content import Content
from descant.server.forms import Reply
from descant.server.pool import ANSWERED, PASSED, WAITING, Pool
from descant.study import records
from descant.study.database import value
from descant.study.standing import Places

Person = sqlite3.Row

# The work that an item can count on: answers given, and questions handed to someone who is still here.
COUNTED = f"""
    SELECT item, CASE WHEN outcome IS NULL THEN {WAITING} WHEN outcome = 'answered' THEN {ANSWERED} ELSE {PASSED} END, ?
    FROM questions JOIN people USING (person)
    WHERE NOT control AND left_out IS NULL AND (outcome IS NOT NULL OR status = 'active')
    AND person = ? AND turn >= ? AND turn < ?
"""


class Ledger:
    """Every method runs inside `transaction`."""

    def __init__(self, db: sqlite3.Connection, content: Content, clock: Callable[[], float] = time.time) -> None:
        self.db, self.content, self.clock = db, content, clock
        self.settings, self.pool = content.settings, Pool(content)
        self.opened_at = clock()
        # For each person whom the screen drops, the turn from which their work no longer counts.
        self.cutoffs: dict[int, int] = {}
        self.counted_version: int | None = None
        db.execute("INSERT OR IGNORE INTO consents VALUES (?, ?)", (content.consent_version, content.consent))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            version = value(self.db, "PRAGMA data_version")
            if version != self.counted_version:  # `pay` or `forget` has written, or a transaction was rolled back
                self.pool.clear()
                for (person,) in self.db.execute("SELECT person FROM people").fetchall():
                    self._count(1, person)
            self.counted_version = None
            yield
        self.counted_version = version

    def find(self, participant: str) -> Person | None:
        person: Person | None = self.db.execute("SELECT * FROM people WHERE id = ?", (participant,)).fetchone()
        return person

    def update(self, person: Person, **columns: Any) -> None:
        columns["active_at"] = self.clock()
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self.db.execute(f"UPDATE people SET {assignments} WHERE person = ?", (*columns.values(), person["person"]))

    def set_status(self, person: Person, status: str) -> None:
        with self._recounting(person["person"]):
            self.update(person, status=status)

    def withdraw(self, person: Person) -> None:
        """Someone who has seen only the instructions leaves no record, and may agree again."""
        with self._recounting(person["person"]):
            if person["step"] or person["approved"] or person["left_out"]:
                self.update(person, left_out=WITHDRAWN)
            else:
                records.erase(self.db, next(one for one in records.participants(self.db) if one.id == person["id"]))

    def set_cutoffs(self, by_id: Mapping[str, int]) -> None:
        cutoffs = {found["person"]: turn for participant, turn in by_id.items() if (found := self.find(participant))}
        for person in {person for person, _ in self.cutoffs.items() ^ cutoffs.items()}:
            with self._recounting(person):
                self.cutoffs[person] = cutoffs.get(person, KEEP_ALL)
        self.cutoffs = cutoffs

    def release_idle(self) -> None:
        """Time that the server spent stopped is held against nobody."""
        since = self.clock() - 60 * self.settings.budget.abandon_minutes
        if since > self.opened_at:
            idle = self.db.execute("SELECT * FROM people WHERE status = 'active' AND active_at < ?", (since,))
            for person in idle.fetchall():
                self.set_status(person, "abandoned")

    def places(self) -> Places:
        self.release_idle()
        return records.places(self.db, self.settings.budget.places)._replace(work_left=self.has_work())

    def has_place(self) -> bool:
        """For someone who comes back, whose own items may be the work that is left."""
        return self.places().unfilled > 0

    def was_erased(self, participant: str) -> bool:
        return bool(records.erased(self.db, [participant]))

    def places_lacking(self) -> int:
        """How many more places it takes to cover every item. Nobody answers an item twice."""
        handed = "SELECT count(*) FROM questions WHERE person = people.person AND NOT control"
        working = self.db.execute(f"SELECT ({handed}) FROM people WHERE status = 'active' AND left_out IS NULL")
        hand, unassigned = self.content.plan.real, self.pool.unassigned()
        spare = [hand - number for (number,) in working if number < hand]
        needed = max(-((sum(spare) - int(unassigned.sum())) // hand), int(unassigned.max()) - len(spare))
        return max(needed - self.places().unfilled, 0) if needed > 0 else 0

    def has_work(self) -> bool:
        return self.pool.adaptive or bool(self.pool.missing().any())

    def admit(self, participant: str, submission: str | None, browser: str) -> None:
        self.db.execute(
            "INSERT INTO people (id, submission, browser, status, consent_version, consented_at, active_at)"
            " VALUES (?1, ?2, ?3, 'active', ?4, ?5, ?5)",
            (participant, submission, browser, self.content.consent_version, self.clock()),
        )

    def deal(self, person: Person) -> None:
        """Lay out a submission. Adaptive terms are left to be chosen as late as possible, one page at a time."""
        content, number = self.content, person["person"]
        slots = content.plan.slots(f"{self.settings.seed}/{number}")
        controls = [(number, turn, control) for turn, control in enumerate(slots, 1) if control]
        self.db.executemany(
            "INSERT INTO questions (person, turn, item, control, even_round) VALUES (?, ?, ?, 1, 0)", controls
        )
        if content.is_story or not self.pool.adaptive:
            self._hand(number, [turn for turn, control in enumerate(slots, 1) if not control])

    def open_page(self, person: Person, page: int) -> None:
        number, turns = person["person"], self.content.turns(page)
        if not self.questions(person, turns):
            self._hand(number, list(turns))
        rows = [
            (page, self.clock(), self.options(person, row["item"]), number, row["turn"])
            for row in self.questions(person, turns)
        ]
        self.db.executemany(
            "UPDATE questions SET page = ?, shown_at = ?, options = ? WHERE person = ? AND turn = ?", rows
        )
        self.update(person, page=page)

    def options(self, person: Person, item: str | None = None) -> str:
        """The options in this person's order, which stays the same from page to page."""
        own = item and self.content.lines[self.content.rows[item]].options
        options = [option.strip() for option in own.split(SEPARATOR)] if own else list(self.settings.question.labels)
        if self.settings.question.shuffle_options:
            Random(f"{self.settings.seed}/{person['person']}/options").shuffle(options)
        return SEPARATOR.join(options)

    def questions(self, person: Person, turns: range) -> list[sqlite3.Row]:
        query = "SELECT * FROM questions WHERE person = ? AND turn >= ? AND turn < ? ORDER BY turn"
        return self.db.execute(query, (person["person"], turns.start, turns.stop)).fetchall()

    def next_turn(self, person: Person) -> int:
        query = "SELECT coalesce(max(turn), 0) + 1 FROM questions WHERE person = ? AND outcome IS NOT NULL"
        turn: int = value(self.db, query, person["person"])
        return turn

    def record(self, person: Person, replies: Mapping[int, Reply], seconds: float) -> None:
        """Store a page's replies, each with an equal share of the page's time."""
        share, turns = round(seconds / len(replies), 3), range(min(replies), max(replies) + 1)
        with self._recounting(person["person"], turns):
            self.db.executemany(
                "UPDATE questions SET outcome = ?, labels = ?, ratings = ?, seconds = ? WHERE person = ? AND turn = ?",
                [(*reply, share, person["person"], turn) for turn, reply in replies.items()],
            )

    def _hand(self, person: int, turns: list[int]) -> None:
        seen = self.db.execute("SELECT item FROM questions WHERE person = ? AND NOT control", (person,))
        chosen = self.pool.choose(len(turns), (item for (item,) in seen))
        self.db.executemany(
            "INSERT INTO questions (person, turn, item, control, even_round) VALUES (?, ?, ?, 0, ?)",
            [(person, turn, *choice) for turn, choice in zip(turns, chosen, strict=True)],
        )
        self._count(1, person, range(turns[0], turns[-1] + 1))

    def _count(self, sign: int, person: int, turns: range = range(KEEP_ALL)) -> None:
        stop = min(turns.stop, self.cutoffs.get(person, KEEP_ALL))
        self.pool.count(self.db.execute(COUNTED, (sign, person, turns.start, stop)))

    @contextmanager
    def _recounting(self, person: int, turns: range = range(KEEP_ALL)) -> Iterator[None]:
        self._count(-1, person, turns)
        yield
        self._count(1, person, turns)
