import numpy  # noqa: F401  (loads BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from descant.engine.blas import single_threaded_blas


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_is_lifted_when_the_last_of_overlapping_fits_ends():
    with threadpool_limits(2):
        first, second = single_threaded_blas(), single_threaded_blas()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in threads()
        second.__exit__(None, None, None)
        assert threads() == {2}
