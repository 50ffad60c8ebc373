"""The commands that turn answers into labels, and publish them."""

from typing import Any

import click

import descant
from descant.cli.inputs import input_options
from descant.cli.options import (
    aggregate_options,
    cut_option,
    distance_option,
    fitting_options,
    machines_option,
    model_option,
    out_option,
    screening_options,
)
from descant.cli.printing import Command, show, write_and_show


@click.command("aggregate", cls=Command)
@input_options
@aggregate_options
@click.option("--by", metavar="COLUMN", help="Compare the labels' prevalence between these groups of items.")
@click.option("--save", metavar="FILE", help="Keep the fit, for descant predict.")
@out_option()
def aggregate(out: str, save: str | None, **options: Any) -> None:
    """Estimate each item's labels from a crowd's answers.

    \b
    Example:
      descant aggregate answers.csv --items items.csv --controls controls.csv --out out
    """
    result = descant.aggregate(**options)
    if save:
        result.save(save)
    result.write(out)
    kept = f", and the fit to {save}" if save else ""
    show(result, f"Wrote the tables to {out}{kept}")


@click.command("report", cls=Command)
@input_options
@aggregate_options
@distance_option
@click.option("--annotators", metavar="FILE", help="A table of annotators, with the column for --by.")
@click.option(
    "--by", metavar="COLUMN", help="Compare groups: a column of --annotators or --items, or a questionnaire's question."
)
@click.option("--reference", metavar="LEXICON", help="A lexicon to score the filters against.")
@click.option("--title", metavar="TEXT", help="The page's title.  [default: the study's]")
@click.option("--show-ids", is_flag=True, help="Show real annotator ids on the page, not pseudonyms.")
@click.option("--free-text", is_flag=True, help="Show free-text answers on the page. They can identify people.")
@out_option()
def report(out: str, **options: Any) -> None:
    """Write the labels, and the whole analysis on one page.

    \b
    Example:
      descant report answers.csv --items items.csv --annotators people.csv --by language --out out
    """
    result = descant.report(**options)
    page = result.write(out) / "report.html"
    show(result, f"\nWrote labels.csv and the other tables to {out}. Open {page}")


@click.command("release", cls=Command)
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
@distance_option
@out_option("release")
def release(out: str, **options: Any) -> None:
    """Write a data set to publish, with splits, a data card and baselines.

    \b
    Example:
      descant release answers.csv --items items.csv --title "Feelings in fables" --license cc-by-4.0
    """
    result = descant.release(**options)
    result.write(out)
    show(result, f"\nWrote README.md, croissant.json and the data to {out}.")


@click.command("lexicon", cls=Command)
@input_options
@model_option("mv gives the shares of the kept answers; crowd estimates those of a large crowd.", "mv")
@screening_options
@cut_option
@out_option()
def lexicon(out: str, **options: Any) -> None:
    """Write each term's emotion vector, as a table and in the NRC format.

    \b
    Example:
      descant lexicon answers.csv --controls controls.csv --out lexicon
    """
    write_and_show(descant.lexicon(**options), out, "lexicon.csv and lexicon.txt")


@click.command("next", cls=Command)
@input_options
@aggregate_options
@out_option()
def next_items(out: str, **options: Any) -> None:
    """Rank items by what one more answer is worth.

    \b
    Example:
      descant next answers.csv --items items.csv --out out
    """
    write_and_show(descant.next_items(**options), out, "next.csv")


@click.command("predict", cls=Command)
@click.argument("fit", metavar="FILE")
@click.option("--items", metavar="FILE", help="The new items, with their text or speaker if the fit uses those.")
@machines_option()
@click.option("--text-model", metavar="NAME", help="The sentence embeddings that the fit used.")
@out_option()
def predict(out: str, **options: Any) -> None:
    """Predict new items from a fit that aggregate --save wrote.

    \b
    Example:
      descant predict fit.json --items new.csv --machines machines.csv --out out
    """
    write_and_show(descant.predict(**options), out, "predicted.csv")


@click.command("convert", cls=Command)
@input_options
@click.option("--pseudonymise", is_flag=True, help="Replace annotators' ids, and e-mail and IP addresses.")
@out_option()
def convert(out: str, **options: Any) -> None:
    """Read any export, and write it as plain tables.

    \b
    Example:
      descant convert Batch_123_batch_results.csv --answer emotion --pseudonymise --out plain
    """
    write_and_show(descant.convert(**options), out)
