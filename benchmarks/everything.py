"""Every command and library function, for every kind of answer, on simulated input of two sizes.

python -m benchmarks.everything [--sizes 100000 1000000] [--kinds ...] [--jobs ...]

Each library call has a process of its own, and leaves out imports and writing. A command includes both. Times are
processor seconds over all threads. `growth` is the time against that at the size before.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from benchmarks.commands import MIB

CHOICES = ("single", "multi", "ratings")
KINDS = (*CHOICES, "comparison", "highlight", "text", "several", "study")
ANY = KINDS[:-1]
STUDY = {"answers": "answers.csv", "items": "items.csv"}
MACHINES = {"answers": "answers.csv", "machines": "machines.csv"}

# The command, the kinds that it takes, and its function's keywords. The first keyword is the command's argument.
JOBS = {
    "read": (None, ANY, STUDY),
    "convert": ("convert", ANY, STUDY),
    "aggregate": ("aggregate", ANY, STUDY),
    "screen": ("screen", ("single", "multi"), {"answers": "controlled.csv", "controls": "controls.csv"}),
    "agreement": ("agreement", (*CHOICES, "comparison", "highlight", "several"), STUDY),
    "next_items": ("next", (*CHOICES, "comparison", "several"), STUDY),
    "evaluate": ("evaluate", (*CHOICES, "comparison", "several"), STUDY),
    "lexicon": ("lexicon", (*CHOICES, "comparison"), STUDY),
    "compare_filters": (None, ("multi",), {"tasks": "controlled.csv", "controls": "controls.csv"}),
    "report": ("report", ANY, STUDY),
    "release": ("release", (*CHOICES, "comparison", "highlight", "several"), STUDY),
    "predict": ("predict", ("single",), {"fit": "fit.json", "machines": "machines.csv"}),
    "score": ("score", CHOICES, MACHINES),
    "alt_test": ("alt-test", CHOICES, MACHINES),
    "design": ("design", ("single",), {"items": "items.csv", "scheme": "ekman"}),
    "simulate": ("simulate", (*CHOICES, "comparison"), {}),
    "demo": ("demo", ("multi",), {}),
    "pay": ("pay", ("study",), {"study": "."}),
    "admit": ("admit", ("study",), {"study": ".", "block": "blocked.csv"}),
    "invite": ("invite", ("study",), {"study": ".", "names": "Ana"}),
    "forget": ("forget", ("study",), {"study": "."}),
}
# These wait on other programs. benchmarks.server and benchmarks.owner time the server.
TIMED_ELSEWHERE = ("serve", "ask", "prolific")
PER_ITEM = 4
ROW = "{:16} {:11} {:>10} | {:>8} {:>6} {:>7} | {:>8} {:>6} {:>7} | {:>7}"


def save(kind, size, folder):
    """Unlike the main benchmark's crowds, these have four answers to an item, seven labels, and another seed."""
    import numpy as np
    import polars as pl

    import descant
    from benchmarks.highlights import simulated_highlights
    from benchmarks.server import make_study

    if kind == "study":
        pl.DataFrame({"id": [f"x{n}" for n in range(size // 100)]}).write_csv(folder / "blocked.csv")
        return make_study(folder, size // PER_ITEM, size, "terms")
    if kind == "highlight":
        answers, items, _ = simulated_highlights(size // (2 * PER_ITEM), PER_ITEM, seed=7)
        answers.write_csv(folder / "answers.csv")
        return items.write_csv(folder / "items.csv")
    simulated = kind if kind in (*CHOICES, "comparison") else "single"
    rows = {"ratings": 7, "several": 2}.get(kind, 1)
    labels = {} if kind == "comparison" else {"labels": 7, "controls": 8 * (kind != "ratings")}
    crowd = descant.simulate(
        size // (PER_ITEM * rows), PER_ITEM, max(size // 300, 20), kind=simulated, seed=7, **labels
    )
    answers = crowd.answers.sample(fraction=1, shuffle=True, seed=7)
    if labels.get("controls"):
        answers.write_csv(folder / "controlled.csv")
        crowd.controls.write_csv(folder / "controls.csv")
        answers = answers.filter(~pl.col("item").is_in(crowd.controls["item"].implode())).drop("^(seconds|order)$")
    if labels:
        is_machine = pl.col("annotator") == pl.col("annotator").min().over("item")
        answers.filter(is_machine).with_columns(annotator=pl.lit("model")).write_csv(folder / "machines.csv")
    noise = pl.Series(np.random.default_rng(7).integers(10**6, size=len(answers)))
    if kind == "text":
        answers = answers.select("item", "annotator", written=pl.format("It felt like {} number {}", "labels", noise))
    if kind == "several":
        answers = answers.with_columns(valence=(pl.col("labels").hash() % 7 + noise % 3 + 1))
    answers.write_csv(folder / "answers.csv")
    if kind == "single":
        descant.aggregate(answers, machines=folder / "machines.csv").save(folder / "fit.json")
    return crowd.items.write_csv(folder / "items.csv")


def keywords(job, kind, size, run):
    own = {
        "simulate": {"items": size // 10, "kind": kind},
        "lexicon": {"model": "mean"} if kind == "ratings" else {},
        "forget": {"participant": f"earlier{run + 1}"},
    }
    as_text = {"format": "text", "answer": "written"} if kind == "text" else {}
    return JOBS[job][2] | own.get(job, {}) | as_text


def call(job, kind, size):
    import descant

    function, arguments = getattr(descant, job), keywords(job, kind, size, 0)
    began = process_time()
    result = function(**arguments | ({"names": ["Ana"]} if job == "invite" else {}))
    for name in getattr(result, "shown", ())[:1]:  # tables may be made when they are first asked for
        getattr(result, name)
    return process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MIB


def command(job, kind, size):
    words = [JOBS[job][0]]
    for name, value in keywords(job, kind, size, 1).items():
        is_argument = name in ("answers", "study", "fit", "names", "participant") or (job, name) == ("design", "items")
        words += [str(value)] if is_argument else [f"--{name}", str(value)]
    return ["descant", *words, *["--out", f"out-{job}"] * (job not in ("admit", "invite", "forget"))]


def run(words, folder):
    """What the module printed, its processor seconds and its peak MiB. None if it failed."""
    root = str(Path(__file__).parents[1])
    paths = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), root]))
    with (folder / "printed").open("w+") as printed, (folder / "errors").open("w+") as errors:
        line, settings = [sys.executable, "-m", *words], os.environ | {"PYTHONPATH": paths}
        process = subprocess.Popen(line, cwd=folder, stdout=printed, stderr=errors, env=settings)
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        print(f"failed: {' '.join(words)}: {(folder / 'errors').read_text().strip().splitlines()[-1:]}")
        return None
    return (folder / "printed").read_text(), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / MIB


def figures(now, before):
    if now is None:
        return "", "", ""
    return f"{now[0]:.2f}", f"{now[1]:.0f}", f"{now[0] / before[0]:.1f}x" if before else ""


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.everything", description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000, 1_000_000], help="rows of answers")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--no-commands", action="store_true", help="time only the library")
    options, earlier = parser.parse_args(), {}
    print(ROW.format("job", "kind", "rows", "library", "MiB", "growth", "command", "MiB", "growth", "ratio"))
    for kind in options.kinds:
        for size in options.sizes:
            with TemporaryDirectory() as scratch:
                folder, me = Path(scratch), "benchmarks.everything"
                run([me, "child", "save", kind, str(size)], folder)
                for job in (job for job in options.jobs if kind in JOBS[job][1]):
                    called = run([me, "child", job, kind, str(size)], folder)
                    ran = run(command(job, kind, size), folder) if JOBS[job][0] and not options.no_commands else None
                    now = called and json.loads(called[0].splitlines()[-1]), ran and ran[1:]
                    cells = [
                        cell
                        for pair in zip(now, earlier.get((job, kind), (None, None)), strict=True)
                        for cell in figures(*pair)
                    ]
                    ratio = f"{now[1][0] / now[0][0]:.1f}x" if all(now) else ""
                    print(ROW.format(job, kind, f"{size:,}", *cells, ratio), flush=True)
                    earlier[job, kind] = now


if __name__ == "__main__":
    if sys.argv[1:2] != ["child"]:
        main()
    else:
        warnings.simplefilter("ignore")
        job, kind, size = sys.argv[2], sys.argv[3], int(sys.argv[4])
        print(json.dumps(save(kind, size, Path()) if job == "save" else call(job, kind, size)))
