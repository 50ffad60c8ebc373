"""Turns charts into SVG, offline."""

import json
import re
import subprocess
import sys
from collections.abc import Sequence

from descant.reporting import charts
from descant.reporting.blocks import Chart

# The renderer measures text in Arial. Laying a chart out for larger text leaves room for a reader's wider font.
LAYOUT_FONT_SIZE = 15
RENDERER = """
import json, sys, vl_convert
json.dump([vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]) for spec in json.load(sys.stdin)], sys.stdout)
"""


class DrawingError(RuntimeError):
    """The renderer did not run."""


def draw(drafts: Sequence[Chart]) -> list[str]:
    """The renderer has a process of its own, since it aborts when it cannot reserve its address space."""
    specs = [chart.to_dict(validate=False) | {"config": charts.style(LAYOUT_FONT_SIZE)} for chart in drafts]
    command = [sys.executable, "-P", "-c", RENDERER]
    run = subprocess.run(command, input=json.dumps(specs).encode(), capture_output=True, check=False)
    if run.returncode:
        said = run.stderr.decode(errors="replace")
        if "out of memory" in said:
            raise DrawingError("its renderer needs over 64 GiB of address space, which `ulimit -v` may be limiting")
        raise DrawingError(f"its renderer stopped with status {run.returncode}") from RuntimeError(said)
    larger = re.compile(f'(<text [^>]*font-size="){LAYOUT_FONT_SIZE}px')
    return [larger.sub(rf"\g<1>{charts.FONT_SIZE}px", svg) for svg in json.loads(run.stdout)]
