from typing import Any

import click

from descant.cli.agreement import distance_option
from descant.cli.inputs import input_options
from descant.cli.options import aggregate_options, cut_option, json_option, machines_option, out_option, show


@click.command("report")
@input_options
@aggregate_options
@cut_option
@machines_option()
@distance_option
@click.option("--annotators", metavar="FILE", help="A table of annotators, with the column for --by.")
@click.option(
    "--by", metavar="COLUMN", help="Compare groups: a column of --annotators or --items, or a questionnaire's question."
)
@click.option("--reference", metavar="LEXICON", help="A lexicon to score the filters against.")
@click.option("--title", metavar="TEXT", default="Annotation report", show_default=True)
@click.option("--show-ids", is_flag=True, help="Show real annotator ids on the page, not pseudonyms.")
@click.option("--free-text", is_flag=True, help="Show free-text answers on the page. They can identify people.")
@out_option()
@json_option
def command(out: str, as_json: bool, **options: Any) -> None:
    """Write the labels, and the whole analysis on one page.

    \b
    Example:
      descant report answers.csv --items items.csv --annotators people.csv --by language --out out
    """
    from descant.api.report import report

    result = report(**options)
    page = result.write(out) / "report.html"
    show(f"{result.summary()}\n\nWrote labels.csv and the other tables to {out}. Open {page}", result.facts(), as_json)
