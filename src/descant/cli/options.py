"""Options that several commands share, named as the library names them."""

from collections.abc import Callable
from typing import Any

import click

from descant.models.registry import MODELS

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def out_option(default: str | None = "out") -> Decorator:
    return click.option("--out", metavar="FOLDER", default=default, show_default=True, help="Where to write.")


def model_option(help: str, default: str | None = None) -> Decorator:
    """Any name is let through, since other packages can add models."""
    return click.option("--model", metavar="NAME", type=str.lower, default=default, show_default=True, help=help)


def machines_option(required: bool = False) -> Decorator:
    help = "Language models' or classifiers' answers. Repeatable."
    return click.option("--machines", metavar="FILE", multiple=True, required=required, help=help)


distance_option = click.option(
    "--distance",
    type=click.Choice(["nominal", "jaccard", "masi", "ordinal", "interval"], case_sensitive=False),
    help="How far apart two answers are.  [default: nominal; masi for sets; interval for ratings]",
)

screening_options = together(
    click.option(
        "--rule",
        type=click.Choice(["evidence", "f1", "majority", "threshold", "none"], case_sensitive=False),
        help="How to screen.  [default: evidence, given controls]",
    ),
    click.option("--bar", type=float, help="The setting of the rule f1, majority or threshold."),
)

cut_option = click.option(
    "--cut", metavar="SHARE", type=float, help="Give the labels whose share reaches this.  [default: the model's rule]"
)

fitting_options = together(
    cut_option,
    click.option(
        "--no-context", "context", flag_value=False, default=True, help="Use no neighbours, speaker or document."
    ),
    click.option(
        "--start",
        type=click.Choice(["tree", "votes"]),
        default="tree",
        show_default=True,
        help="Where ol, ec and ec+ start.",
    ),
    click.option(
        "--order",
        type=click.IntRange(2, 6),
        default=2,
        show_default=True,
        help="Lines in an ec+ history; 3 is trigrams.",
    ),
    click.option("--iterations", type=click.IntRange(1), help="Run exactly this many iterations."),
    click.option("--text", is_flag=True, help="Use the items' text as evidence (crowd only)."),
    click.option("--text-model", metavar="NAME", help="Add sentence embeddings from a model hub or a folder."),
)

aggregate_options = together(
    model_option(f"One of {', '.join(MODELS)}.  [default: crowd]"),
    machines_option(),
    screening_options,
    click.option(
        "--min-answers", type=click.IntRange(1), help="List items with fewer.  [default: the median, up to 3]"
    ),
    fitting_options,
    click.option("--stream/--no-stream", default=None, help="Work through scratch files.  [default: for huge input]"),
    click.option("--shards", type=click.IntRange(1), help="How many parts to work in.  [default: by size]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)
