"""What descant raises and warns."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class InputError(ValueError):
    """Input that descant cannot use. The message gives the file, the row, the cause and a remedy."""


class DescantWarning(UserWarning):
    """The work went on, but its owner should know this."""


_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


def warn(message: str) -> None:
    if (messages := _collected.get()) is None:
        warnings.warn(message, DescantWarning, stacklevel=3)
    else:
        messages.append(message)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Gathers this thread's warnings instead of showing them. `warnings.catch_warnings` would take every thread's."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)
