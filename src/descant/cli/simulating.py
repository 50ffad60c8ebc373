"""The commands that make up a crowd."""

from typing import Any

import click

import descant
from descant.cli.options import out_option
from descant.cli.printing import Command, show, write_and_show


@click.command("demo", cls=Command)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Draw another simulated crowd.")
@out_option("descant-demo")
def demo(seed: int, out: str) -> None:
    """Run the whole pipeline on a bundled story and a simulated crowd.

    \b
    Example:
      descant demo --out descant-demo
    """
    result = descant.demo(seed)
    page = result.write(out) / "report.html"
    closing = f"To answer the study yourself: descant serve {out}\nWrote every step's files to {out}. Open {page}"
    show(result, f"\n{closing}")


def count_or_file(text: str) -> int | str:
    return int(text) if text.removeprefix("-").isdecimal() else text


@click.command("simulate", context_settings={"show_default": True}, cls=Command)
@click.option(
    "--items",
    type=count_or_file,
    default="200",
    metavar="N|FILE",
    help="How many items, or your own with their intended 'labels'.",
)
@click.option("--answers-per-item", type=int, default=10)
@click.option("--annotators", type=int, help="[default: four times --answers-per-item]")
@click.option("--documents", type=int, help="0 for none.  [default: one for every 50 items]")
@click.option("--speakers", type=int, default=4, help="0 for none.")
@click.option("--labels", metavar="N|LABEL", multiple=True, help="How many labels, or a label's name, repeated.")
@click.option("--scheme", metavar="NAME", help="nakamura (the default), nakamura-ja, plutchik or ekman.")
@click.option("--kind", type=click.Choice(["multi", "single", "ratings", "comparison"]), default="multi")
@click.option("--tuple-size", type=int, help="Items compared at once, from 2 to 8.  [default: 4]")
@click.option("--spammers", type=float, default=0.1, help="The share of annotators who do not read.")
@click.option("--dissenters", type=float, default=0.1, help="The share who honestly read some items otherwise.")
@click.option(
    "--controls",
    type=count_or_file,
    default="0",
    metavar="N|FILE",
    help="How many control items everyone answers, or your own.",
)
@click.option("--seed", type=int, default=0)
@out_option()
def simulate(labels: tuple[str, ...], out: str, **options: Any) -> None:
    """Simulate a crowd whose truth is known.

    \b
    Example:
      descant simulate --items 500 --answers-per-item 5 --controls 6 --out crowd
    """
    counted = len(labels) == 1 and labels[0].isdecimal()
    result = descant.simulate(labels=int(labels[0]) if counted else labels, **options)
    write_and_show(result, out)
