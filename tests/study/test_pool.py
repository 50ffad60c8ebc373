import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from descant.study.pool import WAITING, Pool
from descant.study.settings import Settings


def pool(items, is_story, allocation="fixed"):
    settings = Settings(question={"labels": ["a", "b"]}, budget={"places": 1, "allocation": allocation})
    return Pool([str(n) for n in range(items)], settings, is_story)


@given(st.data(), st.integers(1, 30), st.integers(1, 20), st.booleans(), st.sampled_from(["fixed", "adaptive"]))
def test_items_are_dealt_evenly_and_never_twice_to_one_person(data, items, places, is_story, allocation):
    hand, counts = data.draw(st.integers(1, items)), np.zeros(items)
    hands = pool(items, is_story, allocation).deal(places, hand)
    assert hands.shape == (places, hand)
    for one in hands:  # so however few of the places are taken
        assert len(set(one)) == hand
        counts[one] += 1
        assert np.ptp(counts) <= 1


@given(st.data(), st.integers(1, 30), st.integers(1, 20))
def test_a_story_is_dealt_in_advance_as_it_is_to_people_who_come_one_by_one(data, items, places):
    hand, served = data.draw(st.integers(1, items)), pool(items, True)
    for dealt in pool(items, True).deal(places, hand):
        chosen = [item for item, _ in served.choose(hand, ())]
        served.count([(item, WAITING) for item in chosen], 1)
        assert chosen == [str(row) for row in dealt]
