"""Tables for a paper, in Markdown and LaTeX. Users' text stays text in both."""

import re
from collections.abc import Sequence

from descant.reporting.tables import Table

MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-](?!\d)")
LATEX_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "“": "``", "”": "''"}
    # After a row's \\, these would be read as its options.
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
)


def markdown_text(text: object) -> str:
    return MARKDOWN_SIGNS.sub(r"\\\g<0>", " ".join(str(text).split()))


def latex_text(text: str) -> str:
    return " ".join(text.split()).translate(LATEX_SIGNS)


def markdown_table(table: Table) -> str:
    columns, cells = table.filled()
    head, *rows = (map(markdown_text, row) for row in [[column.heading for column in columns], *cells.iter_rows()])
    rule = ("---:" if column.numeric else "---" for column in columns)
    lines = [f"| {' | '.join(row)} |" for row in (head, rule, *rows)]
    return "\n".join([f"**{markdown_text(table.title)}.** {markdown_text(table.caption)}".rstrip(), "", *lines])


def latex_table(table: Table) -> str:
    columns, cells = table.filled()
    rows = [[column.heading for column in columns], *cells.iter_rows()]
    head, *body = (re.sub(r"& -(?=\d)", "& $-$", " & ".join(map(latex_text, row))) + r" \\" for row in rows)
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        rf"\caption{{{latex_text(f'{table.title}. {table.caption}')}}}",
        r"\end{table}",
    ]
    return "\n".join(lines)


def paper_files(tables: Sequence[Table]) -> dict[str, str]:
    return {
        "tables.md": "\n\n".join(map(markdown_table, tables)) + "\n",
        "tables.tex": "\n\n".join([r"% Needs \usepackage{booktabs}.", *map(latex_table, tables)]) + "\n",
    }
