import numpy as np
import polars as pl
import pytest

from descant.core.sorting import LONG, sort_in_place
from descant.io.encode.codes import FEW, natural_order


def test_a_long_array_is_sorted_whole():
    numbers = np.random.default_rng(0).integers(1000, size=LONG + 1)
    expected = np.sort(numbers)
    sort_in_place(numbers)
    assert (numbers == expected).all()


@pytest.mark.parametrize("largest", [10**6, 10**17])
def test_many_numbered_names_sort_by_their_numbers(largest):
    numbers = np.random.default_rng(0).choice(largest, 2 * FEW, replace=False)
    assert (natural_order(pl.Series([f"i{number}" for number in numbers])) == numbers.argsort()).all()
