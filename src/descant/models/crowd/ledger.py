"""Sums by annotator or speaker, which cost no more per answer when there are very many of them."""

import numpy as np

from descant.core.arrays import Floats, Ints

ANSWERS_PER_PASS = 4


class Ledger:
    """Columns wait until there are enough for each code to be worth a pass over all the sums."""

    def __init__(self, n_rows: int, n_codes: int) -> None:
        self.settled = np.zeros((n_rows, n_codes))
        self.waiting: list[tuple[Ints, Floats]] = []

    def add(self, codes: Ints, rows: Floats) -> None:
        self.waiting.append((codes, rows))
        if sum(len(codes) for codes, _ in self.waiting) >= ANSWERS_PER_PASS * self.settled.shape[1]:
            self.sums()

    def sums(self) -> Floats:
        if self.waiting:
            codes = np.concatenate([codes for codes, _ in self.waiting])
            for n, total in enumerate(self.settled):
                weights = np.concatenate([rows[n] for _, rows in self.waiting], dtype=float)
                total += np.bincount(codes, weights, len(total))
            self.waiting = []
        return self.settled
