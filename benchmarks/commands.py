"""Whole commands, timed from outside. A child's peak memory starts from its parent's, so this imports nothing large."""

import os
import subprocess
import sys
from time import perf_counter

# A job is repeated until it has run this long, and its best time counts.
PATIENCE_SECONDS = 3
MOST_REPEATS = 5
MIB = 2**20 if sys.platform == "darwin" else 2**10


def descant(*words):
    return ["-m", "descant", *words, "--out", "out"]


WITH_ITEMS = ("answers.csv", "--items", "items.csv")
COMMANDS = {
    "import crowd-kit": ["-c", "import crowdkit.aggregation"],
    "descant aggregate": descant("aggregate", *WITH_ITEMS),
    **{f"descant {name}": descant("aggregate", *WITH_ITEMS, "--model", name) for name in ("ol", "ec", "ec+")},
    **{f"descant {name}": descant("aggregate", "answers.csv", "--model", name) for name in ("mv", "truth")},
    "descant dawid-skene": descant("aggregate", "answers.csv", "--model", "dawid-skene", "--iterations", "20"),
    "descant screen": descant("screen", "controlled.csv", "--controls", "controls.csv"),
    **{f"descant {name}": descant(name, "answers.csv") for name in ("agreement", "next", "evaluate", "convert")},
}


def run_once(words, folder):
    """Seconds, and peak MiB with the imports."""
    began = perf_counter()
    process = subprocess.Popen([sys.executable, *words], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return perf_counter() - began, usage.ru_maxrss / MIB


def time_command(name, folder):
    runs = []
    while sum(seconds for seconds, _ in runs) < PATIENCE_SECONDS and len(runs) < MOST_REPEATS:
        runs.append(run_once(COMMANDS[name], folder))
    return dict(zip(("seconds", "memory"), min(runs), strict=True))
