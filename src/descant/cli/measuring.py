"""The commands that judge annotators, models and machines."""

from typing import Any

import click
from click.core import ParameterSource

import descant
from descant.cli.inputs import input_options
from descant.cli.options import (
    distance_option,
    fitting_options,
    machines_option,
    model_option,
    out_option,
    screening_options,
)
from descant.cli.printing import Command, show, write_and_show
from descant.models.registry import MODELS


@click.command("screen", cls=Command)
@input_options
@screening_options
@out_option()
def screen(out: str, **options: Any) -> None:
    """Judge annotators on controls, never on disagreement.

    \b
    Example:
      descant screen answers.csv --controls controls.csv --out screened
    """
    write_and_show(descant.screen(**options), out, "annotators.csv and kept.csv")


@click.command("agreement", cls=Command)
@input_options
@distance_option
@model_option("The model whose labels' reliability is measured.  [default: crowd]")
@screening_options
@fitting_options
@out_option(None)
def agreement(out: str | None, **options: Any) -> None:
    """Measure agreement: Krippendorff's alpha with intervals.

    With --out, also writes it by label, item and annotator.

    \b
    Example:
      descant agreement answers.csv --distance masi --out out
    """
    result = descant.agreement(**options)
    if out is None:
        show(result)
    else:
        write_and_show(result, out, "agreement.csv and the other tables")


class Several(click.Option):
    """A repeatable option whose values may also be joined by commas."""

    def type_cast_value(self, ctx: click.Context, value: Any) -> Any:
        return super().type_cast_value(ctx, [part.strip() for text in value or () for part in str(text).split(",")])


@click.command("evaluate", cls=Command)
@input_options
@click.option(
    "--model",
    "--models",
    "models",
    cls=Several,
    type=str.lower,
    metavar="NAME,...",
    multiple=True,
    help=f"Any of {', '.join(MODELS)}.  [default: all that suit]",
)
@click.option(
    "--size", "--sizes", "sizes", cls=Several, type=int, metavar="N,...", multiple=True, help="Answers per item to try."
)
@click.option("--gold", type=click.Choice(["held-out", "paper"]), help="What to score against.  [default: held-out]")
@click.option("--truth", metavar="FILE", help="item,labels: score against these instead.")
@click.option("--groups", type=int, help="Groups to draw at each size.  [default: up to 10]")
@click.option(
    "--metric",
    type=click.Choice(
        ["f1", "macro-f1", "smc", "jaccard", "exact", "rmse", "pearson", "spearman"], case_sensitive=False
    ),
    help="The one to print and to plan by.  [default: f1]",
)
@click.option("--target", type=float, help="The score to plan for.  [default: the plain vote's best]")
@click.option("--price", type=float, help="What one answer costs.")
@click.option("--study-items", type=int, help="How many items to cost.  [default: as many as here]")
@click.option("--max-answers", type=int, default=100_000, show_default=True, help="Sample documents above this.")
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--reference", metavar="LEXICON", multiple=True, help="Compare filters against this. Repeatable.")
@click.option("--filters", is_flag=True, help="Compare filters instead, without a reference.")
@screening_options
@fitting_options
@out_option()
def evaluate(reference: tuple[str, ...], filters: bool, out: str, **options: Any) -> None:
    """Compare models, group sizes or filters, and plan a study from a pilot.

    With --reference or --filters, each ANSWERS is a task of its own, and the tasks are shown side by side.

    \b
    Examples:
      descant evaluate answers.csv --items items.csv --models crowd,ec+ --sizes 3,5
      descant evaluate pilot.csv --target 0.5 --price 0.04 --study-items 5000
      descant evaluate half.csv fifth.csv --controls controls.csv --reference lexicon.csv
    """
    result: descant.Result
    if reference or filters:
        result = descant.compare_filters(options.pop("answers"), reference, **reading_only(options))
    else:
        result = descant.evaluate(**options)
    result.write(out)
    show(result, f"\nWrote {', '.join(result.files())} to {out}")


def reading_only(options: dict[str, Any]) -> dict[str, Any]:
    from descant.io.options import ReadOptions

    context, reading = click.get_current_context(), {"items", "controls", *ReadOptions.__annotations__}
    for name in sorted(options.keys() - reading):
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} does not apply to comparing filters. Leave it out.")
    return {name: value for name, value in options.items() if name in reading}


@click.command("score", cls=Command)
@input_options
@machines_option(required=True)
@click.option("--seed", type=int, default=0, show_default=True)
@screening_options
@out_option()
def score(out: str, **options: Any) -> None:
    """Score any predictions against the crowd, beside one person.

    \b
    Example:
      descant score answers.csv --machines predictions.csv --out out
    """
    write_and_show(descant.score(**options), out)


@click.command("alt-test", cls=Command)
@input_options
@machines_option(required=True)
@click.option("--epsilon", type=float, default=0.1, show_default=True, help="0.2 for experts, 0.1 for a crowd.")
@screening_options
@out_option()
def alt_test(out: str, **options: Any) -> None:
    """Test whether a machine may replace the annotators.

    \b
    Example:
      descant alt-test answers.csv --machines machines.csv --epsilon 0.1 --out out
    """
    write_and_show(descant.alt_test(**options), out)
