from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from descant import InputError
from descant.study.plan import SubmissionPlan, control_groups

GROUPS = {f"{label}{n}": label for label in "abcd" for n in range(3)}


def plan(length, ratio, groups, seed):
    rows = [{"item": control, "labels": label} for control, label in groups.items()]
    return SubmissionPlan(length, ratio, control_groups(rows)).slots(seed)


@settings(max_examples=200)
@given(st.integers(1, 150), st.floats(0, 0.5), st.lists(st.integers(1, 4), min_size=1, max_size=8), st.integers(0, 999))
def test_the_three_rules_hold(questions, ratio, sizes, seed):
    groups = {f"c{label}-{n}": f"label{label}" for label, size in enumerate(sizes) for n in range(size)}
    slots = plan(questions, ratio, groups, seed)
    met = [slot for slot in slots if slot]

    assert len(slots) == questions
    assert abs(len(met) - ratio * questions) <= 1
    assert slots[-1] is None
    assert not any(first and second for first, second in pairwise(slots))
    for start in range(0, len(met), len(groups)):
        cycle = met[start : start + len(groups)]
        assert len(set(cycle)) == len(cycle)
        seen = Counter()
        for control in cycle:  # no label gets ahead of one that still has controls to give
            waiting = [seen[f"label{label}"] for label, size in enumerate(sizes) if seen[f"label{label}"] < size]
            assert seen[groups[control]] == min(waiting)
            seen[groups[control]] += 1
    assert slots == plan(questions, ratio, dict(reversed(groups.items())), seed)


def test_places_and_first_controls_are_random():
    plans = [plan(20, 0.2, GROUPS, seed) for seed in range(1000)]
    at = Counter(place for slots in plans for place, slot in enumerate(slots) if slot)
    assert all(150 < at[place] < 290 for place in range(19))
    assert {next(filter(None, slots)) for slots in plans} == set(GROUPS)


@pytest.mark.parametrize("ratio", [0.51, -0.1, float("nan")])
def test_a_ratio_that_cannot_be_met_is_refused(ratio):
    with pytest.raises(InputError, match="from 0 to 1/2"):
        plan(10, ratio, GROUPS, 0)


def test_everyone_meets_the_attention_checks_in_the_first_round():
    rows = [{"item": item, "labels": label, "kind": "term"} for item, label in GROUPS.items()]
    rows += [{"item": f"check{n}", "labels": "a", "kind": "attention"} for n in range(2)]
    for seed in range(20):
        assert {"check0", "check1"} <= set(SubmissionPlan(30, 0.2, control_groups(rows)).slots(seed))
