"""A progress bar on stderr, for work that is long enough to need one."""

import sys
from collections.abc import Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import TypeVar

from descant.core.progress import watcher

T = TypeVar("T")
PATIENCE_SECONDS = 0.5


@contextmanager
def progress_bar() -> Iterator[None]:
    began = monotonic()

    def watch(steps: Iterable[T], description: str, total: int | None) -> Iterator[T]:
        total = len(steps) if isinstance(steps, Sized) else total
        watcher.set(None)  # only the outermost loop gets a bar
        with ExitStack() as stack:
            stack.callback(watcher.set, watch)
            bar = None
            for done, step in enumerate(steps):
                if bar is None and monotonic() - began > PATIENCE_SECONDS:
                    from rich.console import Console
                    from rich.progress import Progress

                    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                    task = bar.add_task(description, total=total)
                if bar:
                    bar.update(task, completed=done)
                yield step

    token = watcher.set(watch if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        watcher.reset(token)
