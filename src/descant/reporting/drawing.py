"""Turns charts into SVG, offline."""

import json
import re
import sys
from collections.abc import Sequence
from subprocess import PIPE, Popen

from descant.reporting import charts
from descant.reporting.blocks import Chart

# The renderer measures text in Arial. Laying a chart out for larger text leaves room for a reader's wider font.
LAYOUT_FONT_SIZE = 15
RENDERER = """
import json, sys, vl_convert
vl_convert.vegalite_to_svg({"mark": "text"})  # the first chart takes longest, so this one is drawn while waiting
json.dump([vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]) for spec in json.load(sys.stdin)], sys.stdout)
"""
Renderer = Popen[bytes]


class DrawingError(RuntimeError):
    """The renderer did not run."""


def start_renderer() -> Renderer:
    """It has a process of its own, since it aborts when it cannot reserve its address space."""
    return Popen([sys.executable, "-P", "-c", RENDERER], stdin=PIPE, stdout=PIPE, stderr=PIPE)


def draw(drafts: Sequence[Chart], renderer: Renderer | None = None) -> list[str]:
    """A renderer that was started earlier is ready sooner. It draws once."""
    with renderer or start_renderer() as process:
        specs = [chart.to_dict(validate=False) | {"config": charts.style(LAYOUT_FONT_SIZE)} for chart in drafts]
        drawn, errors = process.communicate(json.dumps(specs).encode())
    if process.returncode:
        said = errors.decode(errors="replace")
        if "out of memory" in said:
            raise DrawingError("its renderer needs over 64 GiB of address space, which `ulimit -v` may be limiting")
        raise DrawingError(f"its renderer stopped with status {process.returncode}") from RuntimeError(said)
    larger = re.compile(f'(<text [^>]*font-size="){LAYOUT_FONT_SIZE}px')
    return [larger.sub(rf"\g<1>{charts.FONT_SIZE}px", svg) for svg in json.loads(drawn)]
