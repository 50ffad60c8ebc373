import click

from descant.cli.options import json_option, out_option, show


@click.command("demo")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Draw another simulated crowd.")
@out_option("descant-demo")
@json_option
def command(seed: int, out: str, as_json: bool) -> None:
    """Run the whole pipeline on a bundled story and a simulated crowd.

    \b
    Example:
      descant demo --out descant-demo
    """
    from descant.api.demo import demo

    result = demo(seed)
    page = result.write(out) / "report.html"
    closing = f"To answer the study yourself: descant serve {out}\nWrote every step's files to {out}. Open {page}"
    show(f"{result.summary()}\n\n{closing}", result.facts(), as_json)
