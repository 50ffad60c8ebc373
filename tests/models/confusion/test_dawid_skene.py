import math
from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import descant

pytestmark = pytest.mark.filterwarnings("ignore:No item has two answers", "ignore:.*item column")


def normalised(weights):
    return {key: weight / sum(weights.values()) for key, weight in weights.items()}


def literal(rows, iterations, known):
    """Dawid and Skene's equations, one number at a time."""
    items, labels = {row[0] for row in rows}, {row[2] for row in rows}
    votes = Counter((item, label) for item, _, label in rows)
    certain = {item: {label: float(label == right) for label in labels} for item, right in known.items()}
    posterior = {item: normalised({label: votes[item, label] for label in labels}) for item in items} | certain
    for _ in range(iterations):
        prior = normalised({true: max(sum(posterior[item][true] for item in items), 1e-10) for true in labels})
        confusion = {}
        for annotator in {row[1] for row in rows}:
            for true in labels:
                counts = Counter()
                for item, who, label in rows:
                    if who == annotator:
                        counts[label] += posterior[item][true]
                confusion[annotator, true] = normalised({label: max(n, 1e-10) for label, n in counts.items()})
        posterior = {
            item: normalised(
                {
                    true: prior[true] * math.prod(confusion[who, true][label] for i, who, label in rows if i == item)
                    for true in labels
                }
            )
            for item in items
        } | certain
    return posterior


answer = st.tuples(*map(st.sampled_from, (["i1", "i2", "i3", "i4", "i5"], ["A", "B", "C"], ["joy", "fear", "anger"])))


@given(st.lists(answer, min_size=6, max_size=30), st.integers(1, 4), st.booleans())
def test_agrees_with_the_equations(rows, iterations, one_is_known):
    known = {rows[0][0]: rows[-1][2]} if one_is_known else {}
    options = {"known": pl.DataFrame({"item": list(known), "labels": list(known.values())})} if known else {}
    answers = pl.DataFrame(rows, ["item", "annotator", "labels"], orient="row")
    labels = descant.aggregate(answers, model="dawid-skene", iterations=iterations, **options).labels
    expected = literal(rows, iterations, known)
    assert len(labels) == len(expected)
    for row in labels.iter_rows(named=True):
        posterior = expected[row["item"]]
        assert {label: row[f"p_{label}"] for label in posterior} == pytest.approx(posterior, abs=1e-4)
        assert posterior[row["labels"]] == pytest.approx(max(posterior.values()), abs=1e-4)
        assert row["confidence"] is None


def test_recovers_confusion_matrices_and_priors(crowd):
    biased = [[0.9, 0.05, 0.05], [0.5, 0.4, 0.1], [0.1, 0.1, 0.8]]
    simulated = crowd([biased, 0.9, 0.8, 0.7, 0.6, 0.34], items=8000, prior=(0.5, 0.3, 0.2))
    result = descant.aggregate(simulated.answers, model="dawid-skene", labels=["c2", "c0", "c1"])
    assert result.fit.convergence.converged
    assert dict(result.parameters["priors"].rows()) == pytest.approx({"c0": 0.5, "c1": 0.3, "c2": 0.2}, abs=0.02)

    table = result.parameters["confusion"].sort("annotator", "true_label", "given_label")
    assert table["share"].to_numpy() == pytest.approx(simulated.confusion.ravel(), abs=0.04)
    assert table["answers"].sum() == pytest.approx(len(simulated.answers), rel=1e-4)
    accuracy = np.einsum("acc,c->a", simulated.confusion, [0.5, 0.3, 0.2])
    assert result.annotators.sort("annotator")["accuracy"].to_numpy() == pytest.approx(accuracy, abs=0.02)


def test_shards_agree_where_a_sparse_crowd_magnifies_rounding():
    answers = descant.read(descant.simulate(10_000, 5, 5_000, kind="single", labels=5, seed=2).answers)
    one, many = (descant.aggregate(answers, model="dawid-skene", shards=n).estimate.shares for n in (1, 7))
    assert np.abs(one - many).max() < 1e-6
