from typing import NamedTuple

import numpy as np
import polars as pl
import pytest

import descant


class Crowd(NamedTuple):
    """Simulated answers from annotators with known confusion matrices."""

    answers: pl.DataFrame
    classes: np.ndarray
    confusion: np.ndarray

    def truth(self, labels):
        """The right label of each row of a labels table."""
        return np.array([f"c{n}" for n in self.classes[labels["item"].cast(int).to_numpy()]])

    def accuracy(self, model="truth", answers=None, **options):
        labels = descant.aggregate(self.answers if answers is None else answers, model=model, **options).labels
        return (labels["labels"].to_numpy() == self.truth(labels)).mean()


@pytest.fixture
def crowd():
    """`accuracy` gives each annotator's chance of a right answer, or their (class, given) matrix."""

    def simulate(accuracy, items=1000, each=5, prior=(1 / 3,) * 3, lured=0.0, seed=0):
        rng, right = np.random.default_rng(seed), np.eye(len(prior))
        confusion = np.array(
            [a if np.ndim(a) else a * right + (1 - a) * (1 - right) / (len(prior) - 1) for a in accuracy]
        )
        classes = rng.choice(len(prior), items, p=prior)
        item = np.repeat(np.arange(items), each)
        who = rng.random((items, len(confusion))).argsort(1)[:, :each].ravel()
        # On a lured item, half of the answers go to one class drawn for that item.
        lure = np.where(rng.random(items) < lured, rng.integers(len(prior), size=items), classes)
        seen = np.where(rng.random(len(item)) < 0.5, lure[item], classes[item])
        given = (confusion[who, seen].cumsum(1)[:, :-1] < rng.random((len(item), 1))).sum(1)
        columns = {"item": item, "annotator": [f"w{n}" for n in who], "labels": [f"c{n}" for n in given]}
        return Crowd(pl.DataFrame(columns), classes, confusion)

    return simulate
