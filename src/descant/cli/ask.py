from typing import Any

import click

from descant.cli.options import json_option, out_option, show


@click.command("ask")
@click.argument("study")
@click.option("--endpoint", metavar="URL", required=True, help="An OpenAI-compatible API, hosted or local.")
@click.option("--llm", metavar="NAME", required=True, help="The model's name there.")
@click.option("--limit", type=int, help="Send at most this many requests, as a trial.")
@click.option("--concurrency", default=8, show_default=True, help="Requests under way at once.")
@click.option("--timeout", default=120.0, show_default=True, help="Seconds to wait for a reply before trying again.")
@click.option("--yes", "confirm", is_flag=True, help="Send without asking.")
@out_option()
@json_option
def command(confirm: bool, as_json: bool, **options: Any) -> None:
    """Put a study's questions to a language model. Any key comes from DESCANT_LLM_KEY.

    \b
    Example:
      descant ask study --endpoint http://localhost:11434/v1 --llm llama3.2
    """
    from descant.api.asking import ask

    result = ask(**options, confirm=confirm or (lambda question: click.confirm(question, abort=True, err=True)))
    show(f"{result.summary()}\nWrote machines.csv and ask.json to {options['out']}", result.facts(), as_json)
