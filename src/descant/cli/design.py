from typing import Any

import click

from descant.cli.options import json_option, out_option, show

COUNT = click.IntRange(1)


@click.command("design")
@click.argument("items")
@click.option("--scheme", metavar="NAME", help="nakamura, nakamura-ja, plutchik or ekman.")
@click.option("--labels", metavar="LABEL", multiple=True, help="A label of your own, or a dimension. Repeatable.")
@click.option(
    "--template",
    metavar="NAME",
    help="Start from emotion-intensity, vad, emotions-explained, duan, haralabopoulos, or an earlier study.",
)
@click.option("--control-ratio", metavar="R", help="Controls' share of the questions, to 1/2.  [default: 1/5]")
@click.option("--controls", metavar="FILE", help="Your own controls: labels,text[,item,kind,options,speaker,media]")
@click.option(
    "--kind",
    type=click.Choice(["multi", "single", "ratings", "comparison"]),
    help="Checkboxes, one choice, scales, or best and worst.  [default: multi for stories and nakamura, else single]",
)
@click.option("--scale", metavar="LOW:HIGH", help="Of ratings, such as 1:5, -3:3 or 1:9:bipolar.  [default: 0:4]")
@click.option("--tuple-size", type=click.IntRange(2, 8), help="Items compared at once; 2 for pairs.  [default: 4]")
@click.option("--tuples-per-item", type=COUNT, help="[default: 2, or enough to show each item 8 times]")
@click.option("--answers-per-item", type=COUNT, help="Each from another person.  [default: 5]")
@click.option("--questions-per-person", type=COUNT, help="Controls included.  [default: 50]")
@click.option("--budget", metavar="SUM", type=float, help="Work out the places and answers that this pays for.")
@click.option("--currency", metavar="CODE", help="[default: GBP]")
@click.option("--hourly-rate", metavar="SUM", type=float, help="For --budget.  [default: 9 GBP or 12 USD]")
@click.option("--minutes", type=float, help="For --budget: the length of a submission.  [default: an estimate]")
@click.option("--fee", metavar="SHARE", help="For --budget: the panel's, on rewards.  [default: 1/3]")
@click.option("--tax", metavar="SHARE", help="For --budget: on the fee.  [default: 20%]")
@click.option("--lexicon", "lexicons", metavar="FILE", multiple=True, help="A lexicon for --select. Repeatable.")
@click.option("--select", metavar="N", type=COUNT, help="Keep the N terms whose emotions vary most in the lexicons.")
@click.option("--title", help="Shown to participants.")
@click.option("--language", type=click.Choice(["en", "ja"]), help="Of wording and controls.  [default: the items']")
@click.option("--seed", type=click.IntRange(0), help="Fixes every shuffle.  [default: 0]")
@click.option(
    "--column", metavar="ROLE=TITLE", multiple=True, help="Which column is the text, speaker, document, ... Repeatable."
)
@click.option("--encoding", metavar="NAME", help="Of files that are not UTF-8, such as cp1251.")
@out_option("study")
@json_option
def command(out: str, as_json: bool, **options: Any) -> None:
    """Make a study from ITEMS, a table or a plain list of words. Designing again keeps your edits.

    \b
    Example:
      descant design words.txt --scheme plutchik --control-ratio 1/5 --out study
    """
    from descant.api.design import design

    result = design(**options, keep_edits_in=out)
    result.write(out)
    show(
        f"{result.summary()}\nWrote the study to {out}. To collect answers: descant serve {out}",
        result.facts(),
        as_json,
    )
