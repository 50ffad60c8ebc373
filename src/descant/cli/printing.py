"""Prints a command's result for a person or, under --json, for a program."""

import json
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from descant.api.serving import Links
    from descant.io.result import Result


class Command(click.Command):
    """A command that ends by printing a result, and so takes --json."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print the summary as JSON."))

    def invoke(self, ctx: click.Context) -> Any:
        ctx.meta["as_json"] = ctx.params.pop("as_json")
        return super().invoke(ctx)


def show(result: "Result | Links", *closing: str) -> None:
    if click.get_current_context().meta["as_json"]:
        click.echo(json.dumps(result.facts(), ensure_ascii=False, allow_nan=False))
    else:
        click.echo("\n".join([result.summary(), *closing]))


def write_and_show(result: "Result", out: str, what: str | None = None) -> None:
    """`what` says what was written. By default, every file is named."""
    result.write(out)
    what = what or ", ".join(name for name, content in result.files().items() if content is not None)
    show(result, f"Wrote {what} to {out}")
