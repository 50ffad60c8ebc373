"""Alpha against independent implementations."""

import krippendorff
import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from nltk.metrics import AnnotationTask, binary_distance, jaccard_distance, masi_distance

import descant
from descant.measures.agreement import disagreement, sets

pytestmark = pytest.mark.filterwarnings("ignore::descant.DescantWarning")

NLTK = {"nominal": binary_distance, "jaccard": jaccard_distance, "masi": masi_distance}
label_sets = st.frozensets(st.sampled_from("abcdef"), max_size=5)
crowds = st.lists(st.lists(label_sets, min_size=1, max_size=6), min_size=2, max_size=12)
grids = st.integers(2, 5).flatmap(
    lambda n: st.lists(st.lists(st.none() | st.sampled_from([-3, 0, 1, 2, 7]), min_size=n, max_size=n), min_size=2)
)


def long(crowd):
    rows = [(f"i{i}", f"w{k}", "|".join(sorted(s))) for i, item in enumerate(crowd) for k, s in enumerate(item)]
    return pl.DataFrame(rows, schema=["item", "annotator", "labels"], orient="row")


def nltk_distance(name):
    # nltk divides by zero on two empty sets, which are equal.
    return lambda a, b: NLTK[name](a, b) if a | b else 0.0


def nltk_alpha(crowd, name):
    data = [(k, i, answer) for i, item in enumerate(crowd) for k, answer in enumerate(item)]
    return AnnotationTask(data, nltk_distance(name)).alpha()


def varied(crowd):
    return len({answer for item in crowd if len(item) > 1 for answer in item}) > 1


def random_crowd(items, answers, labels, density, seed=0):
    ticks = np.random.default_rng(seed).random((items, answers, labels)) < density
    return [[frozenset(f"l{n}" for n in np.flatnonzero(answer)) for answer in item] for item in ticks]


@pytest.mark.parametrize("distance", NLTK)
@given(crowds)
def test_set_distances_match_nltk(distance, crowd):
    assume(varied(crowd))
    assert descant.agreement(long(crowd), distance=distance).alpha == pytest.approx(
        nltk_alpha(crowd, distance), abs=1e-9
    )


@pytest.mark.parametrize("distance", ["jaccard", "masi"])
@pytest.mark.parametrize(("labels", "density"), [(8, 0.4), (15, 0.8), (28, 0.15), (64, 0.04), (70, 0.04)])
@pytest.mark.parametrize("price", [0, 2, 10**9], ids=["subsets", "both", "pairs"])
def test_every_way_of_summing_matches_nltk(monkeypatch, distance, labels, density, price):
    monkeypatch.setattr(sets, "PAIRS_PER_SUBSET", price)
    monkeypatch.setattr(sets, "PAIRS_AT_ONCE", 1000)
    monkeypatch.setattr(disagreement, "MOST_TO_PAIR", 10)
    crowd = random_crowd(25, 4, labels, density) + random_crowd(1, 30, labels, density, seed=1)
    result = descant.agreement(long(crowd), distance=distance, labels=[f"l{n}" for n in range(labels)])
    assert result.alpha == pytest.approx(nltk_alpha(crowd, distance), abs=1e-9)


@pytest.mark.parametrize("distance", ["nominal", "ordinal", "interval"])
@pytest.mark.parametrize("form", ["ratings", "choices"])
@given(grids)
def test_scales_with_missing_answers_match_krippendorff(distance, form, grid):
    assume(varied([[value for value in item if value is not None] for item in grid]))
    rows = [(f"i{i}", f"w{k}", v) for i, item in enumerate(grid) for k, v in enumerate(item) if v is not None]
    table = pl.DataFrame(rows, schema=["item", "annotator", "value"], orient="row")
    table = table.with_columns(label=pl.lit("joy")) if form == "ratings" else table.rename({"value": "labels"})
    expected = krippendorff.alpha(np.array(grid, float).T, level_of_measurement=distance)
    result = descant.agreement(table, distance=distance, scale=(-1000, 1000) if form == "ratings" else None)
    assert result.alpha == pytest.approx(expected, abs=1e-9)
    if form == "ratings":
        assert result.labels["alpha"][0] == pytest.approx(expected, abs=1e-9)


@given(crowds)
def test_each_label_matches_krippendorff(crowd):
    assume(varied(crowd))
    for label, alpha in descant.agreement(long(crowd)).labels.select("label", "alpha").rows():
        ticks = [[label in answer for answer in item] for item in crowd]
        if varied(ticks):
            counts = np.array([[item.count(False), item.count(True)] for item in ticks])
            assert alpha == pytest.approx(krippendorff.alpha(value_counts=counts), abs=1e-9)
        else:
            assert alpha is None


def test_items_and_annotators_follow_their_definitions():
    crowd, distance = random_crowd(12, 4, 5, 0.3), nltk_distance("masi")
    everyone = [answer for item in crowd for answer in item]
    within = np.array([[sum(distance(a, b) for b in item) / 3 for a in item] for item in crowd])
    chance = np.array([[sum(distance(a, b) for b in everyone) / 47 for a in item] for item in crowd])
    result = descant.agreement(long(crowd))
    assert result.items["alpha"].to_numpy() == pytest.approx(1 - within.mean(axis=1) / chance.mean())
    assert result.annotators["alpha"].to_numpy() == pytest.approx(1 - within.sum(axis=0) / chance.sum(axis=0))
    assert result.items["alpha"].mean() == pytest.approx(result.alpha)


def test_row_order_changes_nothing():
    table = long(random_crowd(30, 10, 5, 0.3))
    first, second = (descant.agreement(t, model="mv").files() for t in (table, table.sample(fraction=1, shuffle=True)))
    assert all(first[name].equals(second[name]) for name in first)
    assert first["agreement_by_item.csv"]["low"].null_count() == 0
