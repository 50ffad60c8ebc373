"""Turns a chart into SVG, offline."""

import re
from collections.abc import Sequence

import vl_convert

from descant.reporting.blocks import Chart

# XML forbids these characters, and the renderer aborts the process on meeting one.
NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
LONGEST_NAME = 26


def printable(names: Sequence[object]) -> list[str]:
    """Users' names as a chart can show them: short, and still distinct."""
    shown: list[str] = []
    for name in names:
        text = " ".join(NOT_XML.sub(" ", str(name)).split())
        if len(text) > LONGEST_NAME:
            text = f"{text[: LONGEST_NAME - 9]}…{text[-8:]}"
        # Vega keeps names in plain objects, where one such as 'constructor' is taken. A trailing space is unseen.
        text += " "
        while text in shown:
            text += " "
        shown.append(text)
    return shown


def svg(chart: Chart) -> str:
    return vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[])
