from typing import Any

import click

from descant.cli.agreement import distance_option
from descant.cli.inputs import input_options
from descant.cli.options import (
    cut_option,
    fitting_options,
    json_option,
    machines_option,
    model_option,
    out_option,
    screening_options,
    show,
)


@click.command("release")
@input_options
@click.option("--title", metavar="TEXT", help="The data set's name.  [default: the study's]")
@click.option("--license", metavar="NAME", help="Its licence, as Hugging Face names it, such as cc-by-4.0.")
@click.option("--column", metavar="COLUMN", multiple=True, help="Release this column of the items too. Repeatable.")
@click.option("--split", metavar="COLUMN", help="Take train, validation and test from this column of the items.")
@click.option("--sizes", nargs=3, type=float, default=(80, 10, 10), show_default=True, help="Train, validation, test.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Fixes splits and pseudonyms.")
@click.option("--annotators", metavar="FILE", help="A table of annotators, with the columns for --by.")
@click.option("--by", metavar="COLUMN", multiple=True, help="Count annotators by this in the card. Repeatable.")
@click.option("--free-text", is_flag=True, help="Release free-text answers too. They can identify people.")
@machines_option()
@model_option("As for aggregate.")
@screening_options
@fitting_options
@cut_option
@distance_option
@out_option("release")
@json_option
def command(out: str, as_json: bool, **options: Any) -> None:
    """Write a data set to publish, with splits, a data card and baselines.

    \b
    Example:
      descant release answers.csv --items items.csv --title "Feelings in fables" --license cc-by-4.0
    """
    from descant.api.release import release

    result = release(**options)
    result.write(out)
    show(f"{result.summary()}\n\nWrote README.md, croissant.json and the data to {out}.", result.facts(), as_json)
