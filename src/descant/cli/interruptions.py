"""Ends a command on Ctrl-C or SIGTERM, wherever the signal finds it."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

SECONDS_TO_REPEAT = 0.05


@contextmanager
def interruptible() -> Iterator[None]:
    report = sys.unraisablehook

    def repeat_interruption(dropped: "sys.UnraisableHookArgs") -> None:
        """Python drops what is raised inside a finalizer, and the command would run on."""
        if dropped.exc_type is KeyboardInterrupt:
            Timer(SECONDS_TO_REPEAT, signal.raise_signal, [signal.SIGTERM]).start()
        else:
            report(dropped)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files are removed
    sys.unraisablehook = repeat_interruption
    try:
        yield
    except KeyboardInterrupt:
        from descant.core.threads import stop_threads

        stop_threads()
        raise
    finally:
        sys.unraisablehook = report
