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
@click.option("--save", metavar="FILE", help="Keep the fit, for descant predict.")
@out_option()
@json_option
def command(out: str, as_json: bool, save: str | None, **options: Any) -> None:
    """Estimate each item's labels from a crowd's answers.

    \b
    Example:
      descant aggregate answers.csv --items items.csv --controls controls.csv --out out
    """
    from descant.api.aggregation import aggregate

    result = aggregate(**options)
    if save:
        result.save(save)
    result.write(out)
    kept = f", and the fit to {save}" if save else ""
    show(f"{result.summary()}\nWrote the tables to {out}{kept}", result.run, as_json)
