"""What six machines add to `crowd`'s time, and how quickly a saved fit predicts: python -m benchmarks.machine_evidence

Times are processor seconds through the library, from frames, on a simulated crowd and simulated machines.
"""

import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import polars as pl

import descant

PER_ITEM, LABELS = 5, 5


def machines(items, shares, labels):
    rng = np.random.default_rng(0)
    said = (labels[(shares**3 / rng.exponential(size=shares.shape)).argmax(1)] for _ in range(6))
    return pl.concat(pl.DataFrame({"item": items, "annotator": f"m{n}", "labels": own}) for n, own in enumerate(said))


def seconds(job):
    def once():
        began = process_time()
        job()
        return process_time() - began

    return min(once() for _ in range(2))


def main(answers=1_000_000):
    warnings.simplefilter("ignore", descant.DescantWarning)
    crowd = descant.simulate(answers // PER_ITEM, PER_ITEM, answers // 500, kind="single", labels=LABELS, controls=0)
    labels = np.array(crowd.scheme.labels)
    shares = crowd.truth.select(f"p_{label}" for label in labels).to_numpy()
    said = machines(crowd.truth["item"], shares, labels)
    alone = seconds(lambda: descant.aggregate(crowd.answers, crowd.items).labels)
    helped = seconds(lambda: descant.aggregate(crowd.answers, crowd.items, machines=said).labels)
    print(f"{answers:,} answers: {alone:.2f} s alone, and {helped / alone:.2f} times that with six machines")

    new = machines(pl.int_range(answers, eager=True).cast(pl.String), np.tile(shares, (PER_ITEM, 1)), labels)
    with TemporaryDirectory() as folder:
        file = descant.aggregate(crowd.answers, crowd.items, machines=said).save(Path(folder, "fit.json"))
        predicting = seconds(lambda: descant.predict(file, machines=new).predicted)
    print(
        f"predicting {answers:,} items from six machines: {predicting:.2f} s, {predicting / helped:.2f} times the fit"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
