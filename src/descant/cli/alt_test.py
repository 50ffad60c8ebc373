from typing import Any

import click

from descant.cli.inputs import input_options
from descant.cli.options import json_option, machines_option, out_option, screening_options, show


@click.command("alt-test")
@input_options
@machines_option(required=True)
@click.option("--epsilon", type=float, default=0.1, show_default=True, help="0.2 for experts, 0.1 for a crowd.")
@screening_options
@out_option()
@json_option
def command(out: str, as_json: bool, **options: Any) -> None:
    """Test whether a machine may replace the annotators.

    \b
    Example:
      descant alt-test answers.csv --machines machines.csv --epsilon 0.1 --out out
    """
    from descant.api.machines import alt_test

    result = alt_test(**options)
    result.write(out)
    show(f"{result.summary()}\nWrote {', '.join(result.files())} to {out}", result.facts(), as_json)
