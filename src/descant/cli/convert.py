from typing import Any

import click

from descant.cli.inputs import input_options
from descant.cli.options import json_option, out_option, show


@click.command("convert")
@input_options
@click.option("--pseudonymise", is_flag=True, help="Replace annotators' ids, and e-mail and IP addresses.")
@out_option()
@json_option
def command(out: str, as_json: bool, **options: Any) -> None:
    """Read any export, and write it as plain tables.

    \b
    Example:
      descant convert Batch_123_batch_results.csv --answer emotion --pseudonymise --out plain
    """
    from descant.api.conversion import convert

    result = convert(**options)
    result.write(out)
    show(f"{result.summary()}\nWrote {', '.join(result.files())} to {out}", result.facts(), as_json)
