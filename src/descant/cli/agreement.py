from typing import Any

import click

from descant.cli.inputs import input_options
from descant.cli.options import (
    cut_option,
    fitting_options,
    json_option,
    model_option,
    out_option,
    screening_options,
    show,
)

distance_option = click.option(
    "--distance",
    type=click.Choice(["nominal", "jaccard", "masi", "ordinal", "interval"], case_sensitive=False),
    help="How far apart two answers are.  [default: nominal; masi for sets; interval for ratings]",
)


@click.command("agreement")
@input_options
@distance_option
@model_option("The model whose labels' reliability is measured.  [default: crowd]")
@screening_options
@cut_option
@fitting_options
@out_option(None)
@json_option
def command(out: str | None, as_json: bool, **options: Any) -> None:
    """Measure agreement: Krippendorff's alpha with intervals.

    With --out, also writes it by label, item and annotator.

    \b
    Example:
      descant agreement answers.csv --distance masi --out out
    """
    from descant.api.agreement import agreement

    result = agreement(**options)
    wrote = "" if out is None else f"\nWrote agreement.csv and the other tables to {result.write(out)}"
    show(result.summary() + wrote, result.facts(), as_json)
