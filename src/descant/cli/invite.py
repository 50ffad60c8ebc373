from typing import Any

import click

from descant.cli.options import json_option, show


@click.command("invite")
@click.argument("study")
@click.argument("names", nargs=-1)
@click.option("--adjudicator/--no-adjudicator", default=None, help="Whether they may also settle contested items.")
@click.option("--revoke", is_flag=True, help="End these people's links instead. Their answers are kept.")
@click.option("--address", metavar="URL", help="Where the study is reached. It is remembered.")
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Give each named annotator a private link.

    \b
    Example:
      descant invite study Ana Bo Chidi --address https://study.example.org
    """
    from descant.api.recruiting import invite

    result = invite(**options)
    show(result.summary(), result.facts(), as_json)
