"""The manual's examples run, its links lead somewhere, and it covers every command."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import descant
from descant.cli import COMMANDS, main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    return descant.simulate().write(tmp_path_factory.mktemp("simulated"))


@pytest.mark.parametrize("page", [p for p in PAGES if EXAMPLE.search(p.read_text("utf-8"))], ids=lambda p: p.name)
def test_examples_run(page, simulated, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(simulated, tmp_path / "page"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, code in EXAMPLE.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, names)
        else:
            done = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
            assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    command, manual = main.get_command(None, name), "".join(page.read_text("utf-8") for page in PAGES)
    assert f"descant {name}" in command.help
    assert f"descant {name}" in manual
    assert [p.opts for p in command.params if p.param_type_name == "option" and p.opts[0] not in manual] == []


def test_help_imports_no_numerical_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "descant", "--help"], capture_output=True, text=True
    )
    assert "aggregate" in done.stdout
    assert not re.search(r"\| +(numpy|scipy|polars|pandas|altair|pydantic)$", done.stderr, re.MULTILINE)


def test_the_reference_is_that_of_the_docstrings():
    written = runpy.run_path(str(ROOT / "docs" / "write_reference.py"))["reference"]()
    assert (ROOT / "docs" / "reference.md").read_text("utf-8") == written, "Run python docs/write_reference.py"


def test_the_site_builds(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", str(tmp_path)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
