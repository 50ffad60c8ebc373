from typing import Any

import click

import descant
from descant.cli.printing import Command, show

yes_option = click.option("--yes", is_flag=True, help="Spend the sum without asking.")


def run(step: str, **options: Any) -> None:
    if "yes" in options:
        options["confirm"] = options.pop("yes") or (lambda question: click.confirm(question, err=True))
    show(getattr(descant.prolific, step)(**options))


@click.group("prolific")
def command() -> None:
    """Run a study on Prolific. The token comes from PROLIFIC_TOKEN.

    \b
    Example:
      descant prolific pay study
    """


@command.command(cls=Command)
@click.argument("study")
@click.option("--url", required=True, help="The public address at which the study is served.")
@click.option("--description", metavar="TEXT", required=True, help="What people read before they take part.")
@click.option("--signed", is_flag=True, help="Have Prolific sign each link, and admit no other.")
def create(**options: Any) -> None:
    """Make a draft from study.toml, or bring it up to date."""
    run("create", **options)


@command.command(cls=Command)
@click.argument("study")
@yes_option
def publish(**options: Any) -> None:
    """Open the draft to participants."""
    run("publish", **options)


@command.command(cls=Command)
@click.argument("study")
@click.option("--cap", type=click.IntRange(1), help="The most places to pay for, from now on.")
@click.option("--leave-out", metavar="ID", multiple=True, help="An id that Prolific does not know. Repeatable.")
@yes_option
def sync(**options: Any) -> None:
    """Fetch statuses, and raise the places within the cap."""
    run("sync", **options)


@command.command(cls=Command)
@click.argument("study")
@click.option("--no-adjustment", is_flag=True, help="Prolific made no adjustment payment, so send the top-ups.")
@click.option("--paid", metavar="ID", multiple=True, help="A bonus payment in doubt that Prolific's site shows.")
@click.option("--unpaid", metavar="ID", multiple=True, help="A bonus payment in doubt that was not made.")
@yes_option
def pay(**options: Any) -> None:
    """Approve and top up. Nobody is ever rejected."""
    run("pay", **options)
