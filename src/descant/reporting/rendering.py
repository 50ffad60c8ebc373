"""Lays the sections out as one HTML page that needs nothing else."""

import re
from base64 import b64encode
from hashlib import sha256
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from descant import __version__
from descant.core.dataset import SEPARATOR
from descant.core.errors import warn
from descant.reporting import blocks, drawing, tables
from descant.reporting.blocks import Block, ReportSection
from descant.reporting.colours import BELOW_ZERO


def render(
    renderer: drawing.Renderer,
    sections: list[ReportSection],
    colours: dict[str, str],
    notice: str | None,
    **opening: Any,
) -> str:
    loader = PackageLoader("descant.reporting")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    figures = [figure for section in sections for figure in blocks.figures(section.blocks)]
    notices = [notice] if notice else []
    try:
        drawn = dict(zip(figures, drawing.draw([figure.chart for figure in figures], renderer), strict=True))
    except drawing.DrawingError as cause:
        drawn = {}
        notices.append(f"The report has its text and tables but no charts, because {cause}.")
        warn(notices[-1])
    script, style = (loader.get_source(environment, name)[0] for name in ("report.js", "report.css"))
    environment.globals |= {"drawn": drawn, "colours": colours, "runs": runs, "tables": tables}
    page = environment.get_template("report.html").render(
        **opening,
        sections=sections,
        notices=notices,
        palette={"labels": list(colours.items()), "belowZero": BELOW_ZERO, "separator": SEPARATOR},
        version=__version__,
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    # HTML forbids these controls. They are Windows punctuation read as Latin-1, which a reference restores.
    return re.sub("[\x80-\x9f]", lambda control: f"&#{ord(control[0])};", page)


def runs(members: list[Block]) -> list[tuple[str, list[Any]]]:
    """Neighbouring blocks of one kind, so that figures can stand side by side."""
    return [(name, list(run)) for name, run in groupby(members, lambda block: type(block).__name__)]
