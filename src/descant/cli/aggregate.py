from typing import Any

import click

from descant.cli.inputs import input_options
from descant.cli.options import aggregate_options, cut_option, json_option, machines_option, out_option, show


@click.command("aggregate")
@input_options
@aggregate_options
@cut_option
@machines_option()
@click.option("--by", metavar="COLUMN", help="Compare the labels' prevalence between these groups of items.")
@out_option()
@json_option
def command(out: str, as_json: bool, **options: Any) -> None:
    """Estimate each item's labels from a crowd's answers.

    \b
    Example:
      descant aggregate answers.csv --items items.csv --controls controls.csv --out out
    """
    from descant.api.aggregation import aggregate

    result = aggregate(**options)
    result.write(out)
    show(f"{result.summary()}\nWrote the tables to {out}", result.run, as_json)
