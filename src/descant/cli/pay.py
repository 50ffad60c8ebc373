import click

from descant.cli.options import json_option, out_option, show


@click.command("pay")
@click.argument("study")
@click.option("--participants", metavar="FILE", help="The panel's export: leaves out invented ids and returns.")
@click.option("--record", is_flag=True, help="Note these lists as paid, so that later ones hold only what is new.")
@out_option()
@json_option
def command(study: str, participants: str | None, record: bool, out: str, as_json: bool) -> None:
    """List who to approve, review or top up.

    \b
    Example:
      descant pay study --participants prolific_export.csv --out pay
    """
    from descant.study.payments import pay

    result = pay(study, participants)
    result.write(out)
    lines = [result.summary(), f"Wrote approve.csv, review.csv, top-up.csv and people.csv to {out}"]
    if record:
        result.record()
        lines.append("Recorded as paid: later lists will not repeat these.")
    elif len(result.top_up):
        lines.append("The panel pays a top-up each time it is sent. Use --record for the lists that you send.")
    show("\n".join(lines), result.facts(), as_json)
