"""The `descant` command. Each module here parses, calls and prints, and imports the library only when it runs."""

import atexit
import gc
import os
import signal
import warnings
from importlib import import_module
from typing import Any

import click

from descant import __version__
from descant.cli.bar import progress_bar
from descant.core.errors import DescantWarning, InputError, options_as_flags, typed_words

COMMANDS = (
    "demo", "report", "release", "aggregate", "design", "serve", "invite", "admit", "pay", "forget", "prolific",
    "ask", "predict", "convert", "screen", "next", "agreement", "evaluate", "score", "alt-test", "lexicon", "simulate",
)  # fmt: skip
OBJECTS_BETWEEN_COLLECTIONS = 200_000


class Refusal(click.ClickException):
    exit_code = 2


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


class Descant(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"descant.cli.{cmd_name.replace('-', '_')}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        token = typed_words.set(tuple(args))  # a suggested command repeats them
        ctx.call_on_close(lambda: typed_words.reset(token))
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings(), progress_bar(), options_as_flags():
            warnings.simplefilter("default", DescantWarning)
            warnings.showwarning = show_warning
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files are removed
            try:
                return super().invoke(ctx)
            except InputError as error:
                raise Refusal(str(error)) from error


@click.group(cls=Descant, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="descant")
def main() -> None:
    """Find what a crowd feels, without silencing those who differ."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # descant spreads its own work over the cores
    # Collecting garbage while the libraries load, and again at the exit, took a fifth of a small command's time.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
