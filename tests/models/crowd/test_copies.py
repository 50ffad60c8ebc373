import numpy as np

from descant.core.shard import Shard, Task
from descant.kinds import SINGLE
from descant.models.crowd.copies import fingerprint_sums


def test_no_two_people_of_a_huge_crowd_share_a_fingerprint_by_chance():
    people, each = 40_000, 20
    task = Task(SINGLE, np.eye(2, dtype=bool), np.arange(2), people)
    item, none = np.arange(people * each), np.full(people * each, -1)
    shard = Shard(task, item, item % people, 0 * item, none, none, none * np.nan)
    assert len(np.unique(fingerprint_sums(shard)[0])) == people
