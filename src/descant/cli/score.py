from typing import Any

import click

from descant.cli.inputs import input_options
from descant.cli.options import json_option, machines_option, out_option, screening_options, show


@click.command("score")
@input_options
@machines_option(required=True)
@click.option("--seed", type=int, default=0, show_default=True)
@screening_options
@out_option()
@json_option
def command(out: str, as_json: bool, **options: Any) -> None:
    """Score any predictions against the crowd, beside one person.

    \b
    Example:
      descant score answers.csv --machines predictions.csv --out out
    """
    from descant.api.machines import score

    result = score(**options)
    result.write(out)
    show(f"{result.summary()}\nWrote {', '.join(result.files())} to {out}", result.facts(), as_json)
