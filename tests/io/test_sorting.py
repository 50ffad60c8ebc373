import numpy as np
import polars as pl
import pytest

from descant.io.encode.codes import FEW, natural_order


@pytest.mark.parametrize("largest", [10**6, 10**17])
def test_many_numbered_names_sort_by_their_numbers(largest):
    numbers = np.random.default_rng(0).choice(largest, 2 * FEW, replace=False)
    assert (natural_order(pl.Series([f"i{number}" for number in numbers])) == numbers.argsort()).all()
