"""descant beside crowd-kit, in one run on the same simulated crowds: time, peak memory and accuracy."""

import argparse
import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import COMMANDS, time_command
from benchmarks.crowds import SHAPES

SIZES = [2_000, 100_000, 1_000_000, 5_000_000]
SHAPE_SIZE = 1_000_000

# Each job's kind of task, and what it is compared with.
CONTESTS = {
    "mv": ("single", "crowd-kit vote"),
    "dawid-skene": ("single", "crowd-kit Dawid-Skene"),
    "truth": ("single", "crowd-kit Dawid-Skene"),
    **dict.fromkeys(["crowd", "ol", "ec", "ec+", "next"], ("multi", "crowd-kit by label")),
    "agreement": ("single", "crowd-kit alpha"),
    "read": ("multi", "pandas read_csv"),
    **dict.fromkeys(["screen", "evaluate", "write"], ("multi", None)),
    "descant aggregate": ("multi", "import crowd-kit"),
    **{f"descant {name}": ("single", None) for name in ("mv", "dawid-skene", "truth")},
    **{f"descant {name}": ("multi", None) for name in ("ol", "ec", "ec+")},
    **{f"descant {name}": ("multi", None) for name in ("screen", "agreement", "next", "evaluate", "convert")},
}
ROW = "{:20} {:>8} {:>7} {:>6} {:>7} | {:22} {:>8} {:>7} {:>6} | {:>7} {:>7}"
HEADER = ROW.format("job", "seconds", "MiB", "F1", "growth", "beside", "seconds", "MiB", "F1", "speed", "memory")


def run(module, *arguments):
    line = [sys.executable, "-m", f"benchmarks.{module}", *map(str, arguments)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout


def figures(result):
    forms = {"seconds": ".3f", "memory": ".0f", "f1": ".3f"}
    return ["" if result.get(key) is None else format(result[key], form) for key, form in forms.items()]


def compare(shape, size, jobs, with_rivals, earlier):
    """Prints one crowd's table. `growth` is the time per answer, against that at the size before."""
    print(f"\n{size:,} simulated answers, {shape}\n{HEADER}", flush=True)
    with TemporaryDirectory() as scratch:

        @cache
        def crowd(kind):
            (folder := Path(scratch, kind)).mkdir()
            run("crowds", shape, kind, size, folder)
            return folder

        @cache
        def measure(job, kind):
            return time_command(job, crowd(kind)) if job in COMMANDS else json.loads(run("jobs", job, crowd(kind)))

        for job in jobs:
            kind, rival = CONTESTS[job]
            ours, theirs = measure(job, kind), measure(rival, kind) if rival and with_rivals else {}
            pace = ours["seconds"] / size
            growth = f"{pace / earlier[shape, job]:.2f}" if (shape, job) in earlier else ""
            earlier[shape, job] = pace
            speed = f"{theirs['seconds'] / ours['seconds']:.1f}x" if theirs else ""
            memory = f"{ours['memory'] / theirs['memory']:.2f}" if theirs.get("memory") else ""
            beside = rival if theirs else ""
            print(ROW.format(job, *figures(ours), growth, beside, *figures(theirs), speed, memory), flush=True)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, help=f"default: {SIZES}; {SHAPE_SIZE} for the awkward shapes")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--jobs", nargs="+", choices=CONTESTS, default=list(CONTESTS))
    parser.add_argument("--alone", action="store_true", help="leave out crowd-kit, which takes nearly all the time")
    options, earlier = parser.parse_args(), {}
    for shape in options.shapes:
        for size in options.sizes or (SIZES if shape == "usual" else [SHAPE_SIZE]):
            compare(shape, size, options.jobs, not options.alone, earlier)


main()
