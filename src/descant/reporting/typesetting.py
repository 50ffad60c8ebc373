"""Tables for a paper, in Markdown and LaTeX. Users' text stays text in both."""

import re
from collections.abc import Iterable, Iterator, Sequence
from textwrap import wrap
from unicodedata import normalize

from descant.reporting.tables import ReportTable

MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-](?!\d)")
LATEX_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", '"': r"\textquotedbl{}"}
    # After a row's \\, these would be read as its options.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
    | dict.fromkeys(map(chr, [*range(0x20), *range(0x7F, 0xA0)]))  # control characters, which LaTeX refuses
)
# Twice in a row, these would be joined into a dash or a quotation mark.
LIGATURES = re.compile(r"([-,'])(?=\1)")
LATEX_NEEDS = r"""% Needs \usepackage{booktabs,graphicx} and \usepackage[T1]{fontenc}.
% For names in a script other than Latin, use lualatex, with fontspec and a font that has the script."""
HEADING_WIDTH = 11
# A table cannot run over a page, so a longer one comes in parts.
ROWS_ON_A_PAGE = 36


def markdown_text(text: object) -> str:
    return MARKDOWN_SIGNS.sub(r"\\\g<0>", " ".join(str(text).split()))


def latex_text(text: str) -> str:
    return LIGATURES.sub(r"\1{}", normalize("NFC", " ".join(text.split())).translate(LATEX_SIGNS))


def stopped(title: str) -> str:
    return title if title.endswith("?") else f"{title}."


def markdown_table(table: ReportTable) -> str:
    columns, cells = table.filled()
    head, *rows = (map(markdown_text, row) for row in [[column.heading for column in columns], *cells.iter_rows()])
    rule = ("---:" if column.numeric else "---" for column in columns)
    lines = [f"| {' | '.join(row)} |" for row in (head, rule, *rows)]
    return "\n".join([f"**{markdown_text(stopped(table.title))}** {markdown_text(table.caption)}".rstrip(), "", *lines])


def latex_tables(table: ReportTable) -> Iterator[str]:
    columns, cells = table.filled()
    alignment = ["r" if column.numeric else "l" for column in columns]
    head = latex_row(map(latex_heading, (column.heading for column in columns), alignment))
    for number, part in enumerate(cells.iter_slices(ROWS_ON_A_PAGE)):
        caption = f"{table.title}, continued." if number else f"{stopped(table.title)} {table.caption}"
        lines = [
            r"\begin{table}",
            r"\centering\small",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(alignment)}}}",
            *(r"\toprule", head, r"\midrule", *(latex_row(map(latex_text, row)) for row in part.rows())),
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\caption{{{latex_text(caption)}}}",
            r"\end{table}",
        ]
        # LaTeX can keep only a few dozen tables waiting for a page.
        yield "\n".join([*lines, r"\clearpage"] if number else lines)


def latex_heading(heading: str, alignment: str) -> str:
    """On several lines, so that a long heading does not widen a column of short figures."""
    lines = r"\\".join(map(latex_text, wrap(heading, HEADING_WIDTH, break_long_words=False)))
    return rf"\begin{{tabular}}[b]{{@{{}}{alignment}@{{}}}}{lines}\end{{tabular}}" if r"\\" in lines else lines


def latex_row(cells: Iterable[str]) -> str:
    return re.sub(r"& -(?=\d)", "& $-$", " & ".join(cells)) + r" \\"


def latex_file(tables: Sequence[ReportTable]) -> str:
    return "\n\n".join([LATEX_NEEDS, *(part for table in tables for part in latex_tables(table))]) + "\n"


def markdown_file(tables: Sequence[ReportTable]) -> str:
    return "\n\n".join(map(markdown_table, tables)) + "\n"
