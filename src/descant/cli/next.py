from typing import Any

import click

from descant.cli.inputs import input_options
from descant.cli.options import aggregate_options, cut_option, json_option, machines_option, out_option, show


@click.command("next")
@input_options
@aggregate_options
@cut_option
@machines_option()
@out_option()
@json_option
def command(out: str, as_json: bool, **options: Any) -> None:
    """Rank items by what one more answer is worth.

    \b
    Example:
      descant next answers.csv --items items.csv --out out
    """
    from descant.api.next_items import next_items

    result = next_items(**options)
    result.write(out)
    show(f"{result.summary()}\nWrote next.csv to {out}", result.facts(), as_json)
