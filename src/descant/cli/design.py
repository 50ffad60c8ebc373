from typing import Any

import click

from descant.cli.options import json_option, out_option, show

COUNT = click.IntRange(1)


@click.command("design")
@click.argument("items")
@click.option("--scheme", metavar="NAME", help="nakamura, nakamura-ja, plutchik or ekman.")
@click.option("--labels", metavar="LABEL", multiple=True, help="A label of your own. Repeatable.")
@click.option(
    "--control-ratio", metavar="R", default="1/5", show_default=True, help="Controls' share of the questions, to 1/2."
)
@click.option("--controls", metavar="FILE", help="Your own controls: labels,text[,item,kind,options,speaker,media]")
@click.option(
    "--kind",
    type=click.Choice(["multi", "single", "ratings"]),
    help="Checkboxes, one choice, or a scale for each label.  [default: multi for stories and nakamura, else single]",
)
@click.option("--scale", metavar="LOW:HIGH", help="Of ratings, such as 1:5, -3:3 or 1:9:bipolar.  [default: 0:4]")
@click.option("--answers-per-item", type=COUNT, default=5, show_default=True, help="Each from another person.")
@click.option("--questions-per-person", type=COUNT, default=50, show_default=True, help="Controls included.")
@click.option("--lexicon", "lexicons", metavar="FILE", multiple=True, help="A lexicon for --select. Repeatable.")
@click.option("--select", metavar="N", type=COUNT, help="Keep the N terms whose emotions vary most in the lexicons.")
@click.option("--title", default="Study", help="Shown to participants.")
@click.option("--language", type=click.Choice(["en", "ja"]), help="Of wording and controls.  [default: the items']")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Fixes every shuffle.")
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
