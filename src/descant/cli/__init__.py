"""The `descant` command. Each command parses, calls and prints. The library loads only when one runs."""

import atexit
import gc
import os
import warnings
from typing import Any

import click

from descant import __version__
from descant.cli import labelling, measuring, prolific, simulating, studies
from descant.cli.bar import progress_bar
from descant.cli.interruptions import interruptible
from descant.core.errors import DescantWarning, InputError, options_as_flags, typed_words

# In the order of the help.
COMMANDS = {
    str(command.name): command
    for command in (
        simulating.demo, labelling.report, labelling.release, labelling.aggregate, studies.design, studies.serve,
        studies.invite, studies.admit, studies.pay, studies.forget, prolific.command, studies.ask, labelling.predict,
        labelling.convert, measuring.screen, labelling.next_items, measuring.agreement, measuring.evaluate,
        measuring.score, measuring.alt_test, labelling.lexicon, simulating.simulate,
    )
}  # fmt: skip
OBJECTS_BETWEEN_COLLECTIONS = 200_000


class Refusal(click.ClickException):
    exit_code = 2


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


class Descant(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        token = typed_words.set(tuple(args))  # a suggested command repeats them
        ctx.call_on_close(lambda: typed_words.reset(token))
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with interruptible(), warnings.catch_warnings(), progress_bar(), options_as_flags():
            warnings.simplefilter("default", DescantWarning)
            warnings.showwarning = show_warning
            try:
                return super().invoke(ctx)
            except InputError as error:
                raise Refusal(str(error)) from error


@click.group(
    cls=Descant, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, prog_name="descant")
def main() -> None:
    """Find what a crowd feels, without silencing those who differ."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # descant spreads its own work over the cores
    # Collecting garbage while the libraries load, and again at the exit, took a fifth of a small command's time.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
