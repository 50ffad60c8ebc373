"""tables.tex, compiled."""

import re
import shutil
import subprocess

import pytest

from descant.reporting.tables import DECIMAL, ReportColumn, ReportTable
from descant.reporting.typesetting import latex_file, markdown_table

NAMES = ["a&b 100% $x$ #1", "_u_ {v} \\w ~^", "[x] *y* <z> |", '"q" `r` a--b ,,c', "Þórr «złość»", "e\u0301", "a\x01b"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_wide_and_long_tables_with_awkward_names_compile_and_fit_the_page(tmp_path):
    names = NAMES * 12
    figures = [ReportColumn(f"Share of the answers to {name}", [-0.5] * len(names), DECIMAL) for name in NAMES]
    narrow = ReportTable("Long", "", [ReportColumn("Label", names)])
    tables = latex_file([ReportTable(NAMES[0], NAMES[1], [ReportColumn("Label", names), *figures]), narrow])
    packages = "".join(re.findall(r"\\usepackage\S*}", tables))
    document = "\n".join([r"\documentclass{article}", packages, r"\begin{document}", tables, r"\end{document}"])
    (tmp_path / "paper.tex").write_text(document, "utf-8")
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace", check=False)
    assert (run.returncode, re.findall("Overfull.*|Float too large.*", run.stdout)) == (0, [])
    assert tables.count("a-{}-b ,{},c \\\\") == 12


def test_a_title_that_is_a_question_gets_no_full_stop():
    assert markdown_table(ReportTable("May it?", "Yes.", [ReportColumn("A", ["b"])])).startswith("**May it?** Yes.")
