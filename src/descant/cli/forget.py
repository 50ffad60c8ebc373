import click

from descant.cli.options import json_option, show


@click.command("forget")
@click.argument("study")
@click.argument("participant", metavar="ID")
@json_option
def command(study: str, participant: str, as_json: bool) -> None:
    """Erase one participant's data. Pay them first: their id goes too.

    \b
    Example:
      descant forget study 5f3c9a1e2b7d4c6e8a0b1d2f
    """
    from descant.api.payments import forget

    result = forget(study, participant)
    show(result.summary(), result.facts(), as_json)
