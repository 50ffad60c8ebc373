from typing import Any

import click

from descant.cli.options import json_option, machines_option, out_option, show


@click.command("predict")
@click.argument("fit", metavar="FILE")
@click.option("--items", metavar="FILE", help="The new items, with their text or speaker if the fit uses those.")
@machines_option()
@click.option("--text-model", metavar="NAME", help="The sentence embeddings that the fit used.")
@out_option()
@json_option
def command(out: str, as_json: bool, **options: Any) -> None:
    """Predict new items from a fit that aggregate --save wrote.

    \b
    Example:
      descant predict fit.json --items new.csv --machines machines.csv --out out
    """
    from descant.api.prediction import predict

    result = predict(**options)
    result.write(out)
    show(f"{result.summary()}\nWrote predicted.csv to {out}", result.facts(), as_json)
