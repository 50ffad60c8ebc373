from typing import Any

import click

from descant.cli.options import json_option, out_option, show


@click.command("pay")
@click.argument("study")
@click.option("--participants", metavar="FILE", help="The panel's export: leaves out invented ids and returns.")
@click.option("--record", is_flag=True, help="Note these lists as paid, and store who is left out.")
@click.option("--complete", is_flag=True, help="The export lacks no batch, so ids that it does not list are invented.")
@click.option("--reinstate", metavar="ID", multiple=True, help="Let this participant back in. Repeatable.")
@out_option()
@json_option
def command(as_json: bool, **options: Any) -> None:
    """List who to approve, review or top up.

    \b
    Example:
      descant pay study --participants prolific_export.csv --out pay
    """
    from descant.api.payments import pay

    result = pay(**options)
    lines = [result.summary(), f"Wrote {', '.join(result.files())} to {options['out']}"]
    if result.recorded:
        lines.append("Recorded as paid: later lists will not repeat these.")
    else:
        lines.append("Nothing is recorded but withdrawals of consent. Add --record to the run whose lists you send.")
    show("\n".join(lines), result.facts(), as_json)
