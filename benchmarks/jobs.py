"""One timed job, in a process of its own so that its peak memory is its own.

python -m benchmarks.jobs JOB FOLDER
"""

import json
import resource
import sys
import warnings
from functools import partial
from importlib import import_module
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

from benchmarks.commands import MIB, MOST_REPEATS, PATIENCE_SECONDS

ITERATIONS = 20


def load(folder, name):
    return pd.read_pickle(folder / f"{name}.pickle")


def kit_frame(folder):
    return load(folder, "answers").rename(columns={"item": "task", "annotator": "worker", "labels": "label"})


def kit_dawid_skene(frame):
    from crowdkit.aggregation import DawidSkene

    return DawidSkene(n_iter=ITERATIONS, tol=-np.inf).fit_predict(frame)


def kit_vote(folder):
    from crowdkit.aggregation import MajorityVote

    return partial(MajorityVote().fit_predict, kit_frame(folder))


def kit_by_label(folder):
    """The cells are split before the clock starts, which favours crowd-kit."""
    frame = kit_frame(folder)
    codes, cells = pd.factorize(frame.pop("label"))
    ticks = pd.Series(cells).str.get_dummies().astype(np.int8)

    def work():
        fits = {label: kit_dawid_skene(frame.assign(label=ticks[label].to_numpy()[codes])) for label in ticks}
        return pd.DataFrame(fits)

    return work


def kit_alpha(folder):
    from crowdkit.metrics.data import alpha_krippendorff

    return partial(alpha_krippendorff, kit_frame(folder))


def model(name, context=False, **options):
    def prepare(folder):
        import descant

        answers, items = load(folder, "answers"), load(folder, "items") if context else None
        return lambda: descant.aggregate(answers, items, model=name, **options).labels

    return prepare


def function(name, **options):
    def prepare(folder):
        import descant

        return partial(getattr(descant, name), load(folder, "answers"), load(folder, "items"), **options)

    return prepare


def screening(folder):
    import descant

    return partial(descant.screen, load(folder, "controlled"), folder / "controls.csv")


def reading(folder):
    import descant

    return partial(descant.read, folder / "answers.csv")


def writing(folder):
    import descant

    return partial(descant.aggregate(folder / "answers.csv").write, folder / "out")


JOBS = {
    "crowd-kit vote": kit_vote,
    "crowd-kit Dawid-Skene": lambda folder: partial(kit_dawid_skene, kit_frame(folder)),
    "crowd-kit by label": kit_by_label,
    "crowd-kit alpha": kit_alpha,
    "pandas read_csv": lambda folder: partial(pd.read_csv, folder / "answers.csv"),
    "mv": model("mv"),
    "dawid-skene": model("dawid-skene", iterations=ITERATIONS),
    "truth": model("truth"),
    "crowd": model("crowd", context=True),
    "ol": model("ol"),
    "ec": model("ec", context=True),
    "ec+": model("ec+", context=True),
    "screen": screening,
    "agreement": function("agreement"),
    "next": function("next_items"),
    "evaluate": function("evaluate"),
    "read": reading,
    "write": writing,
}


def f1(result, folder):
    """Micro-F1 against the simulated truth, which for single choices is accuracy."""
    if isinstance(result, pd.Series):
        result = result.astype(str).str.get_dummies()
    elif "labels" in getattr(result, "columns", ()) and not isinstance(result, pd.DataFrame):
        result = result.select("item", "labels").to_pandas().set_index("item")["labels"].str.get_dummies()
    elif not isinstance(result, pd.DataFrame) or "item" in result:
        return None
    truth = load(folder, "truth").set_index("item")["labels"].str.get_dummies()
    said, right = (table.to_numpy() for table in result.align(truth, fill_value=0))
    return float(2 * (said * right).sum() / (said.sum() + right.sum()))


def measure(name, folder):
    import_module("crowdkit.aggregation" if name.startswith("crowd-kit") else "descant.api.aggregation")
    imports = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    work, times = JOBS[name](folder), []
    while sum(times) < PATIENCE_SECONDS and len(times) < MOST_REPEATS:
        began = perf_counter()
        result = work()
        times.append(perf_counter() - began)
        if len(times) == 1:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - imports
    return {"seconds": min(times), "memory": peak / MIB, "f1": f1(result, folder)}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(measure(sys.argv[1], Path(sys.argv[2]))))
