"""A second process for slow work, so that requests never wait for the interpreter.

`multiprocessing` would run the caller's script again in it, and a script that calls `serve` need not expect that.
"""

import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import Any, TypeVar

T = TypeVar("T")

NICENESS = 10


class Worker:
    """Starts at its first job, and again after it has died. It ends when its input closes, so with the server."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.lock = Lock()

    def run(self, job: Callable[[], T]) -> T:
        """The job and its result must pickle."""
        with self.lock:
            if self.process is None or self.process.poll() is not None:
                command = [sys.executable, "-P", "-c", f"from {__name__} import work; work()"]
                environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
                # In a session of its own, so that Ctrl-C reaches the server alone.
                self.process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
                )
            assert self.process.stdin and self.process.stdout
            try:
                self.process.stdin.write(pickle.dumps(job))
                self.process.stdin.flush()
                result: T | Exception = pickle.load(self.process.stdout)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
                self.close()
                raise RuntimeError(
                    "The process that fits the estimates ended. It may have run out of memory."
                ) from error
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        if self.process:
            with suppress(OSError), self.process as process:
                process.kill()


def work() -> None:
    jobs, results = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a job prints must not get among the results
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    warnings.simplefilter("ignore")  # refits of a young study would repeat them endlessly
    with suppress(EOFError, BrokenPipeError):
        while True:
            job = pickle.load(jobs)
            try:
                result: Any = job()
            except Exception as error:
                result = error
            results.write(pickle.dumps(result))
            results.flush()
