from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest


def names(count):
    return [chr(ord("a") + n) if n < 26 else f"z{n}" for n in range(count)]


def assign(rng, items, answers, annotators):
    """Each answer's item and annotator; nobody answers an item twice."""
    return np.arange(items).repeat(answers), rng.random((items, annotators)).argsort(1)[:, :answers].ravel()


def draw(rng, shares):
    """One-hot choices, one for each row of shares."""
    return np.eye(shares.shape[1], dtype=bool)[(shares * rng.exponential(size=shares.shape) ** -1).argmax(1)]


def ticked(item, annotator, ticks):
    labels = np.array(names(ticks.shape[1]))
    return pl.DataFrame({"item": item, "annotator": annotator, "labels": ["|".join(labels[row]) for row in ticks]})


def rated(item, annotator, values):
    wide = pl.DataFrame(
        {"item": item, "annotator": annotator} | dict(zip(names(values.shape[1]), values.T, strict=True))
    )
    return wide.unpivot(index=["item", "annotator"], variable_name="label").drop_nans("value")


def in_order(result, column="shares"):
    """A column of the estimate, with a row for item 0, item 1 and so on."""
    return getattr(result.estimate, column)[result.answers.items["item"].cast(int).to_numpy().argsort()]


@pytest.fixture(scope="session")
def crowds():
    """Helpers that build simulated crowds from arrays. Items and annotators are numbers, and labels are letters."""
    return SimpleNamespace(names=names, assign=assign, draw=draw, ticked=ticked, rated=rated, in_order=in_order)
