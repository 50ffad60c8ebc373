"""The tutorial, the guides and the README show real output. REWRITE_OUTPUT=1 brings what they show up to date."""

import doctest
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "docs/tutorial.md", *sorted(ROOT.glob("docs/guide-*.md"))]
BLOCK = re.compile(r"^```(?:console|pycon)\n.*?^(?=```)", re.MULTILINE | re.DOTALL)
STEP = re.compile(r"^(\$ .*\n|>>> .*\n(?:\.\.\. .*\n)*)((?:(?!\$ |>>> ).*\n)*)", re.MULTILINE)
SHOWN_PORT = "8000"
SERVER_LINES = 5


class Terminal:
    """Does what a reader would type, and gives what is printed. Servers run until `stack` closes."""

    def __init__(self, cli, stack):
        self.cli, self.stack, self.names, self.port = cli, stack, {}, SHOWN_PORT

    def type(self, typed):
        if typed.startswith(">>> "):
            return self.python(re.sub(r"(?m)^(>>>|\.\.\.) ", "", typed))
        line = typed[2:].replace(f":{SHOWN_PORT}", f":{self.port}")
        program, *arguments = shlex.split(line)
        if program != "descant":
            return subprocess.check_output(["bash", "-c", line], text=True)
        if arguments[0] == "serve":
            return self.serve(arguments)
        done = self.cli(*arguments)
        assert done.exit_code == 0, done.output
        return done.stdout

    def python(self, code):
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(code, "manual", "single"), self.names)
        return printed.getvalue()

    def serve(self, arguments):
        command = [sys.executable, "-m", "descant", *arguments, "--port", "0"]
        server = self.stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.stack.callback(server.terminate)
        printed = "".join(server.stdout.readline() for _ in range(SERVER_LINES))
        self.port = re.search(r"127\.0\.0\.1:(\d+)", printed)[1]
        return printed.replace(f":{self.port}", f":{SHOWN_PORT}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_output_shown_is_the_real_one(page, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    shutil.copytree(ROOT / "docs/tutorial", tmp_path, dirs_exist_ok=True)
    shown = page.read_text("utf-8")
    with ExitStack() as stack:
        terminal = Terminal(cli, stack)

        def rerun(step):
            printed = terminal.type(step[1])
            is_shown = doctest.OutputChecker().check_output(step[2], printed, doctest.ELLIPSIS)
            return step[0] if is_shown else step[1] + printed

        real = BLOCK.sub(lambda block: STEP.sub(rerun, block[0]), shown)
    if os.environ.get("REWRITE_OUTPUT"):
        page.write_text(real, "utf-8")
    else:
        assert BLOCK.search(shown)
        assert real == shown, "If the new output is right, run this with REWRITE_OUTPUT=1, and reread the page."
