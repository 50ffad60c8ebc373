"""Prints a command's result for a person or, under --json, for a program."""

import json
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from descant.api.serving import Links
    from descant.io.result import Result


def remember_json(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    context.meta["as_json"] = wanted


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
