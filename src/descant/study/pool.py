"""Deals the items that need an answer most, for sequence.csv and on the server alike.

On the server the counts mirror the database, and are rebuilt from it when in doubt.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from descant.core.arrays import Floats, Ints
from descant.study.settings import Settings

WAITING, ANSWERED, PASSED = range(3)
# Above the logarithm of any worth.
EVEN_ROUND = 1e6
# An answer that the last fit has not seen is taken to halve what another is worth.
UNSEEN_DISCOUNT = np.log(2)


class Pool:
    def __init__(self, items: Sequence[str], settings: Settings, is_story: bool) -> None:
        """A story's items are in reading order, and are handed out in passages."""
        budget, self.items, self.is_story = settings.budget, items, is_story
        self.passage_length = settings.pages.lines_per_page
        self.rows = {item: row for row, item in enumerate(self.items)}
        self.adaptive = budget.allocation == "adaptive"
        self.wanted = budget.first_round if self.adaptive else budget.answers_per_item
        self.random = np.random.default_rng(settings.seed)
        self.counts = np.zeros((3, len(self.items)), np.int32)
        self.log_worth = np.zeros(len(self.items))
        self.fitted = np.zeros(len(self.items))
        self.priority = np.zeros(len(self.items))
        self.clear()

    def clear(self) -> None:
        self.counts[:] = 0
        self._rank(np.arange(len(self.items)))

    def count(self, assignments: Iterable[tuple[str, int]], sign: int) -> None:
        """Add each (item, state) to the counts, or with a sign of -1 take it off."""
        if known := [(self.rows[item], state) for item, state in assignments if item in self.rows]:
            rows, states = np.array(known).T
            np.add.at(self.counts, (states, rows), sign)
            self._rank(rows)

    def reprice(self, worth: Floats, fitted: Ints) -> None:
        """Take a fit's worth of one more answer to each item, and how many answers it saw."""
        if self.is_story:  # whole passages, so that lines keep their context
            passage = np.arange(len(worth)) // self.passage_length
            worth = (np.bincount(passage, worth) / np.bincount(passage))[passage]
        self.log_worth, self.fitted = np.log(np.maximum(worth, 1e-12), dtype=float), fitted.astype(float)
        self._rank(np.arange(len(self.items)))

    def choose(self, number: int, seen: Iterable[str]) -> list[tuple[str, bool]]:
        """The neediest unseen items in the order to ask them, each with whether it is part of the even round."""
        barred = np.array([self.rows[item] for item in seen if item in self.rows], int)
        if not (number := min(number, len(self.items) - len(barred))):
            return []
        self.priority[barred], kept = -np.inf, self.priority[barred]
        [hand] = self._neediest(1, number)
        self.priority[barred] = kept
        is_even_round = (self._load(hand) < self.wanted).tolist()
        return list(zip((self.items[row] for row in hand), is_even_round, strict=True))

    def deal(self, places: int, hand: int) -> Ints:
        """(places, hand) item numbers, for people who all take their places before anyone answers.

        As many people as can have different items are served at once, so that the time is linear in the turns.
        """
        at_once, hands = len(self.items) // hand, []
        for first in range(0, places, at_once):
            hands.append(self._neediest(min(at_once, places - first), hand))
            self.counts[WAITING, hands[-1]] += 1
            self._rank(hands[-1].ravel())
        return np.vstack(hands)

    def count_unseen(self, seen: Iterable[str], only_needed: bool = False) -> int:
        """The items that a person could be handed or, with `only_needed`, those of them that want another answer."""
        open_to_them = self.unassigned() > 0 if only_needed and not self.adaptive else np.ones(len(self.items), bool)
        open_to_them[[self.rows[item] for item in seen if item in self.rows]] = False
        return int(open_to_them.sum())

    def missing(self) -> Ints:
        """(items,) the answers that each item lacks, of its fixed number or its even round."""
        missing: Ints = np.maximum(self.wanted - self._load(slice(None)) + self.counts[WAITING], 0)
        return missing

    def unassigned(self) -> Ints:
        """(items,) those of the missing answers that nobody has been handed."""
        unassigned: Ints = np.maximum(self.missing() - self.counts[WAITING], 0)
        return unassigned

    def _neediest(self, people: int, hand: int) -> Ints:
        """(people, hand) different items. Outside a story the neediest come first, in case the person leaves."""
        number = people * hand
        best = self.priority.argmax(0, keepdims=True) if number == 1 else self.priority.argpartition(-number)[-number:]
        hands: Ints = best[np.argsort(-self.priority[best])].reshape(people, hand)
        return np.sort(hands) if self.is_story else hands

    def _load(self, rows: Ints | slice) -> Ints:
        waiting, answered, passed = self.counts[:, rows]
        # A skipped item is asked again, but one that everyone skips must not swallow the budget.
        load: Ints = waiting + answered + np.maximum(passed - self.wanted, 0)
        return load

    def _rank(self, rows: Ints) -> None:
        load = self._load(rows)
        # Ties, from 0 to 1. Story order makes long runs of lines; chance makes different people's terms overlap.
        if self.is_story:
            tie = rows / len(self.items)
        else:
            tie = (self.counts[ANSWERED, rows] + self.random.random(len(rows))) / (load + 1)
        priority = EVEN_ROUND - load - tie
        if self.adaptive:
            worth = self.log_worth[rows] - UNSEEN_DISCOUNT * (load - self.fitted[rows]) - 1e-6 * tie
            priority = np.where(load < self.wanted, priority, worth)
        self.priority[rows] = priority
