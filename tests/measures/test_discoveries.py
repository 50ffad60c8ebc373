import numpy as np
import pytest
from scipy.stats import false_discovery_control

from descant.measures.discoveries import benjamini_hochberg, benjamini_yekutieli


@pytest.mark.parametrize(("procedure", "method"), [(benjamini_hochberg, "bh"), (benjamini_yekutieli, "by")])
def test_discoveries_match_scipy(procedure, method):
    rng = np.random.default_rng(0)
    for size in rng.integers(1, 60, 200):
        p = rng.choice(rng.random(size) ** 4, size)  # with ties
        assert (procedure(p, 0.05) == (false_discovery_control(p, method=method) <= 0.05)).all()
    assert not len(procedure(np.zeros(0), 0.05))
