"""What descant raises and warns, and how messages name options."""

import json
import shlex
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event


class InputError(ValueError):
    """Input that descant cannot use. The message gives the file, the row, the cause and a remedy."""


class TooFewAnswers(InputError):
    """An analysis needs more answers than a question has. A study's other questions can still be analysed."""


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


# Not a context variable, since the threads that a command starts must see it too.
_on_command_line = Event()


# The running command, as its user typed it after `descant`.
typed_words: ContextVar[tuple[str, ...] | None] = ContextVar("typed_words", default=None)


def option(keyword: str, value: object = None) -> str:
    """An option as its user would type it: `--model crowd` in a command, and `model="crowd"` in Python."""
    if not _on_command_line.is_set():
        typed = json.dumps(value, ensure_ascii=False) if isinstance(value, str | list) else repr(value)
        return f"`{keyword}={'' if value is None else typed}`"
    flag = f"--{'no-' * (value is False)}{keyword.replace('_', '-')}"
    if value is None or isinstance(value, bool):
        return flag
    return " ".join(f"{flag} {shlex.quote(str(each))}" for each in (value if isinstance(value, list) else [value]))


@contextmanager
def options_as_flags() -> Iterator[None]:
    _on_command_line.set()
    try:
        yield
    finally:
        _on_command_line.clear()
