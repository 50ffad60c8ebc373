from typing import Any

import click

from descant.cli.inputs import input_options
from descant.cli.options import json_option, out_option, screening_options, show


@click.command("screen")
@input_options
@screening_options
@out_option()
@json_option
def command(out: str, as_json: bool, **options: Any) -> None:
    """Judge annotators on controls, never on disagreement.

    \b
    Example:
      descant screen answers.csv --controls controls.csv --out screened
    """
    from descant.api.screening import screen

    result = screen(**options)
    result.write(out)
    show(f"{result.summary()}\nWrote annotators.csv and kept.csv to {out}", result.facts(), as_json)
