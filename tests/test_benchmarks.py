import inspect
import subprocess
import sys

import descant
from benchmarks.everything import JOBS, TIMED_ELSEWHERE
from descant.cli import COMMANDS


def test_every_command_and_function_is_timed():
    functions = {name for name in descant.__all__ if inspect.isfunction(getattr(descant, name))}
    assert functions - {*JOBS, *TIMED_ELSEWHERE} == set()
    assert set(COMMANDS) - {command for command, *_ in JOBS.values()} - set(TIMED_ELSEWHERE) == set()


def test_the_default_model_runs_without_the_slow_imports(tmp_path):
    (tmp_path / "answers.csv").write_text("item,annotator,labels\na,x,joy\na,y,joy\nb,x,fear\n")
    program = "import sys, descant; descant.aggregate('answers.csv').write('out'); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert {"scipy.sparse", "scipy.special", "altair", "pydantic"}.isdisjoint(done.stdout.split())
