"""The commands that design a study and run it."""

from typing import Any

import click

import descant
from descant.cli.options import out_option
from descant.cli.printing import Command, show

COUNT = click.IntRange(1)


@click.command("design", cls=Command)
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
def design(out: str, **options: Any) -> None:
    """Make a study from ITEMS, a table or a plain list of words. Designing again keeps your edits.

    \b
    Example:
      descant design words.txt --scheme plutchik --control-ratio 1/5 --out study
    """
    result = descant.design(**options, keep_edits_in=out)
    result.write(out)
    show(result, f"Wrote the study to {out}. To collect answers: descant serve {out}")


@click.command("serve", cls=Command)
@click.argument("study")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--proxy", metavar="ADDRESS", help="Trust the forwarded addresses of a proxy on another machine.")
@click.option("--accept-edits", is_flag=True, help="Confirm that edited items still mean what they did when answered.")
@click.option("--new-secret", is_flag=True, help="Replace the secret in the owner's link.")
def serve(**options: Any) -> None:
    """Collect a study's answers on the web.

    \b
    Example:
      descant serve study --port 8000
    """
    descant.serve(**options, ready=show)


@click.command("invite", cls=Command)
@click.argument("study")
@click.argument("names", nargs=-1)
@click.option("--adjudicator/--no-adjudicator", default=None, help="Whether they may also settle contested items.")
@click.option("--revoke", is_flag=True, help="End these people's links instead. Their answers are kept.")
@click.option("--address", metavar="URL", help="Where the study is reached. It is remembered.")
def invite(**options: Any) -> None:
    """Give each named annotator a private link.

    \b
    Example:
      descant invite study Ana Bo Chidi --address https://study.example.org
    """
    show(descant.invite(**options))


@click.command("admit", cls=Command)
@click.argument("study")
@click.option("--allow", metavar="FILE", help="Admit only these: a table of ids, or those whom an earlier study kept.")
@click.option(
    "--block", metavar="FILE", help="Turn these away: a table of ids, or those whom an earlier study dropped."
)
@click.option("--remove", metavar="ID", multiple=True, help="Take someone off both lists. Repeatable.")
@click.option("--clear", type=click.Choice(["allow", "block"]), help="Do away with this list.")
def admit(**options: Any) -> None:
    """Keep a study's allow and block lists.

    \b
    Example:
      descant admit main --block pilot
    """
    show(descant.admit(**options))


@click.command("pay", cls=Command)
@click.argument("study")
@click.option("--participants", metavar="FILE", help="The panel's export: leaves out invented ids and returns.")
@click.option("--record", is_flag=True, help="Note these lists as paid, and store who is left out.")
@click.option("--complete", is_flag=True, help="The export lacks no batch, so ids that it does not list are invented.")
@click.option("--reinstate", metavar="ID", multiple=True, help="Let this participant back in. Repeatable.")
@out_option()
def pay(**options: Any) -> None:
    """List who to approve, review or top up.

    \b
    Example:
      descant pay study --participants prolific_export.csv --out pay
    """
    result = descant.pay(**options)
    lines = [f"Wrote {', '.join(result.files())} to {options['out']}"]
    if result.recorded:
        lines.append("Recorded as paid: later lists will not repeat these.")
    else:
        lines.append("Nothing is recorded but withdrawals of consent. Add --record to the run whose lists you send.")
    show(result, *lines)


@click.command("forget", cls=Command)
@click.argument("study")
@click.argument("participant", metavar="ID")
def forget(study: str, participant: str) -> None:
    """Erase one participant's data. Pay them first: their id goes too.

    \b
    Example:
      descant forget study 5f3c9a1e2b7d4c6e8a0b1d2f
    """
    show(descant.forget(study, participant))


@click.command("ask", cls=Command)
@click.argument("study")
@click.option("--endpoint", metavar="URL", required=True, help="An OpenAI-compatible API, hosted or local.")
@click.option("--llm", metavar="NAME", required=True, help="The model's name there.")
@click.option("--limit", type=int, help="Send at most this many requests, as a trial.")
@click.option("--concurrency", default=8, show_default=True, help="Requests under way at once.")
@click.option("--timeout", default=120.0, show_default=True, help="Seconds to wait for a reply before trying again.")
@click.option("--yes", "confirm", is_flag=True, help="Send without asking.")
@out_option()
def ask(confirm: bool, **options: Any) -> None:
    """Put a study's questions to a language model. Any key comes from DESCANT_LLM_KEY.

    \b
    Example:
      descant ask study --endpoint http://localhost:11434/v1 --llm llama3.2
    """
    result = descant.ask(**options, confirm=confirm or (lambda question: click.confirm(question, abort=True, err=True)))
    show(result, f"Wrote machines.csv and ask.json to {options['out']}")
