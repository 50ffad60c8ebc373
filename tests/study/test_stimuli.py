from collections import Counter
from itertools import combinations

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import descant
from descant import InputError
from descant.study.folder import read_materials
from descant.study.stimuli.balancing import balanced_tuples

WORDS = [f"word{letter}{other}" for letter in "abcde" for other in "abcdefgh"]


def tuples_of(items, size, seed=0):
    return balanced_tuples(pl.Series(map(str, range(items))), size, None, seed).drop("item")


@given(st.integers(2, 8), st.integers(0, 70), st.integers(0, 99))
def test_tuples_are_distinct_balanced_and_connected(size, extra, seed):
    items = size + extra
    table = tuples_of(items, size, seed)
    sets = [frozenset(row) for row in table.rows()]
    assert {len(members) for members in sets} == {size}
    assert len(set(sets)) == len(sets)
    shown = Counter(member for members in sets for member in members)
    assert (len(shown), len(set(shown.values()))) == (items, 1)
    reached = set(sets[0])
    for _ in range(items):
        reached.update(*(members for members in sets if members & reached))
    assert len(reached) == items
    if items > 10:
        assert all(column.value_counts()["count"].n_unique() == 1 for column in table)
        met = Counter(pair for members in sets for pair in combinations(sorted(members), 2))
        assert max(met.values()) <= met.total() / (items * (items - 1) / 2) + 2


def test_the_fields_design_has_2n_tuples_in_which_no_pair_meets_twice():
    table = tuples_of(100, 4)
    assert len({pair for row in table.rows() for pair in combinations(sorted(row), 2)}) == 6 * len(table) == 1200


def test_a_study_of_comparisons_asks_each_tuple_as_often(tmp_path):
    study = descant.design(WORDS, labels=["joy", "fear"], kind="comparison", answers_per_item=3)
    materials = read_materials(study.write(tmp_path))
    assert [question.name for question in materials.settings.questions] == ["joy", "fear"]
    assert materials.stimuli.tuples.equals(study.tuples)
    asked = study.sequence.join(study.tuples, study.tuples.columns)
    assert asked["item"].value_counts()["count"].to_list() == [3] * 80
    for key, options in study.controls["labels", "options"].rows():
        best, worst = key.split("|")
        assert best.startswith("joy") and worst in options.split("|") and worst != best

    retired = study.items.with_columns(ask=pl.col("item") != WORDS[0])
    retired.write_csv(tmp_path / "items.csv")
    assert read_materials(tmp_path).catalogue["ask"].sum() == 72
    retired.filter("ask").write_csv(tmp_path / "items.csv")
    with pytest.raises(InputError, match=r"tuples\.csv, row \d+: .* is not in items\.csv"):
        read_materials(tmp_path)


@pytest.mark.filterwarnings("ignore:Each person meets only")
def test_own_controls_name_a_best_and_a_worst():
    own = pl.DataFrame({"options": ["whale|ant"], "labels": ["Whale"]})
    assert descant.design(WORDS, labels=["size"], tuple_size=2, controls=own).controls["labels"][0] == "whale|ant"
    with pytest.raises(InputError, match="needs 4 different options"):
        descant.design(WORDS, labels=["size"], kind="comparison", controls=own)
    with pytest.raises(InputError, match="cannot write controls for comparisons of 'size'"):
        descant.design(WORDS, labels=["size"], kind="comparison")
