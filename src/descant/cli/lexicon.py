from typing import Any

import click

from descant.cli.inputs import input_options
from descant.cli.options import cut_option, json_option, model_option, out_option, screening_options, show


@click.command("lexicon")
@input_options
@model_option("mv gives the shares of the kept answers; crowd estimates those of a large crowd.", "mv")
@screening_options
@cut_option
@out_option()
@json_option
def command(out: str, as_json: bool, **options: Any) -> None:
    """Write each term's emotion vector, as a table and in the NRC format.

    \b
    Example:
      descant lexicon answers.csv --controls controls.csv --out lexicon
    """
    from descant.api.lexicons import lexicon

    result = lexicon(**options)
    result.write(out)
    show(f"{result.summary()}\nWrote lexicon.csv and lexicon.txt to {out}", result.facts(), as_json)
