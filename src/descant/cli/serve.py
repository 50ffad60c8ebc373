from dataclasses import asdict
from typing import Any

import click

from descant.cli.options import json_option, show


@click.command("serve")
@click.argument("study")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--proxy", metavar="ADDRESS", help="Trust the forwarded addresses of a proxy on another machine.")
@click.option("--accept-edits", is_flag=True, help="Confirm that edited items still mean what they did when answered.")
@click.option("--new-secret", is_flag=True, help="Replace the secret in the owner's link.")
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Collect a study's answers on the web.

    \b
    Example:
      descant serve study --port 8000
    """
    from descant.api.serving import serve

    serve(**options, ready=lambda links: show(links.summary(), asdict(links), as_json))
