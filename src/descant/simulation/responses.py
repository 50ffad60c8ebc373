"""How simulated people give each kind of answer.

Each label comes to a person's mind after a wait of `reluctance * luck / rate`. They tick the labels that come within
one unit of time, or choose the first. Reluctance is their own, Gamma(5), and luck is fresh for each answer,
Beta(1, 4). The product of the two is exactly exponential, so a large crowd's shares are known in closed form.
"""

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats, Ints
from descant.core.dataset import Codebook
from descant.core.errors import InputError, option

CONTROL_SLIP = 0.015


class Ticks:
    # Of the five parts of a person's reluctance, these are common to all labels: some people tick more than others.
    common_reluctance = 2
    control_rate = 8

    def respond(self, wait: Floats) -> Bools | Ints:
        """(answers, labels) from each label's wait."""
        return wait < 1

    def expected(self, rate: Floats) -> Floats:
        """(items, labels) the mean answer of endless people."""
        return -np.expm1(-rate)

    def true_labels(self, means: Floats) -> Bools:
        return means >= 0.5

    def control_rates(self, keys: Bools) -> Floats:
        """(controls, labels) rates that nearly every attentive person follows."""
        return np.where(keys, self.control_rate, CONTROL_SLIP / keys.shape[1]).astype(np.float32)

    def with_answers(self, table: pl.DataFrame, responses: np.ndarray, book: Codebook) -> pl.DataFrame:
        return table.insert_column(2, book.join(responses))


class FirstChoice(Ticks):
    common_reluctance = 0
    control_rate = 1

    def respond(self, wait: Floats) -> Bools:
        return np.asarray(wait.argmin(1)[:, None] == np.arange(wait.shape[1]))

    def expected(self, rate: Floats) -> Floats:
        return np.asarray(rate / rate.sum(1, keepdims=True))

    def true_labels(self, means: Floats) -> Bools:
        return np.asarray(means == means.max(1, keepdims=True))


class Intensities(Ticks):
    """A rating counts the deadlines that a label meets, from 0 to 4."""

    deadlines = (2.0, 1.0, 0.5, 0.25)

    def respond(self, wait: Floats) -> Ints:
        return np.asarray(sum((wait < end).astype(np.int8) for end in self.deadlines))

    def expected(self, rate: Floats) -> Floats:
        return -np.asarray(sum(np.expm1(-end * rate) for end in self.deadlines))

    def true_labels(self, means: Floats) -> Bools:
        return means >= len(self.deadlines) / 2

    def control_rates(self, keys: Bools) -> Floats:
        if len(keys):
            raise InputError(f"Simulated ratings have no controls. Leave out {option('controls')}.")
        return super().control_rates(keys)

    def with_answers(self, table: pl.DataFrame, responses: np.ndarray, book: Codebook) -> pl.DataFrame:
        rated = table.join(pl.DataFrame({"label": book.labels}), how="cross", maintain_order="left_right")
        rated = rated.select("item", "annotator", "label", "seconds", "order")
        return rated.insert_column(3, pl.Series("value", responses.ravel()))


RESPONSES = {"multi": Ticks(), "single": FirstChoice(), "ratings": Intensities()}
