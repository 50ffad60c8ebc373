from typing import Any

import click

from descant.cli.options import json_option, show


@click.command("admit")
@click.argument("study")
@click.option("--allow", metavar="FILE", help="Admit only these: a table of ids, or those whom an earlier study kept.")
@click.option(
    "--block", metavar="FILE", help="Turn these away: a table of ids, or those whom an earlier study dropped."
)
@click.option("--remove", metavar="ID", multiple=True, help="Take someone off both lists. Repeatable.")
@click.option("--clear", type=click.Choice(["allow", "block"]), help="Do away with this list.")
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Keep a study's allow and block lists.

    \b
    Example:
      descant admit main --block pilot
    """
    from descant.api.recruiting import admit

    result = admit(**options)
    show(result.summary(), result.facts(), as_json)
