import os
from contextlib import closing
from functools import partial

import pytest

from descant.server.worker import Worker


def test_jobs_run_in_one_other_process_which_is_replaced_if_it_dies():
    with closing(Worker()) as worker:
        first = worker.run(os.getpid)
        worker.run(partial(print, "not a result", flush=True))
        with pytest.raises(ValueError, match="invalid literal"):
            worker.run(partial(int, "x"))
        assert worker.run(os.getpid) == first != os.getpid()
        with pytest.raises(RuntimeError, match="ended"):
            worker.run(partial(os._exit, 1))
        assert worker.run(os.getpid) != first
