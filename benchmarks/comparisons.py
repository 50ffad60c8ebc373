"""`scaling` beside counting, evalica and crowd-kit: quality on public sets, the saving of adaptive tuples, and speed.

DESCANT_DATA=FOLDER python -m benchmarks.comparisons [quality] [adaptive] [speed]
"""

import os
import sys
import time
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import spearmanr

import descant
from descant.simulation.comparisons import DISCERNMENT_SPREAD, SCORE_SPREAD, choose
from descant.study.stimuli.balancing import balanced_tuples

MEMBERS = pl.col(r"^item\d$")
SEEDS = range(5)


def preferences(answers: pl.DataFrame) -> pl.DataFrame:
    """higher, lower: every order of two items that an answer implies."""
    long = answers.filter(pl.col("best") != "tie").unpivot(MEMBERS, index=["best", "worst"], value_name="member")
    beaten = long.filter(pl.col("member") != pl.col("best"))
    middle = beaten.filter(pl.col("member") != pl.col("worst"))
    return pl.concat([beaten.select(higher="best", lower="member"), middle.select(higher="member", lower="worst")])


def share_right(scale: pl.DataFrame, column: str, unseen: pl.DataFrame) -> float:
    higher, lower = (side.replace_strict(scale["item"], scale[column], default=0) for side in unseen)
    return float(np.mean(np.sign((higher - lower).to_numpy())) + 1) / 2


def quality() -> None:
    """From three answers for each item, against the preferences in a fifth of the tuples, which were held out."""
    if not os.environ.get("DESCANT_DATA"):
        print("Skipped: DESCANT_DATA does not name the folder of public data sets.")
        return
    for folder in sorted(Path(os.environ["DESCANT_DATA"], "data", "comparisons").iterdir()):
        whole, trials = descant.read(folder / "answers.csv"), []
        for seed in SEEDS:
            answers = whole.table().sample(fraction=1, shuffle=True, seed=seed)
            held = pl.concat_list(MEMBERS).list.sort().list.join("|").hash(seed) % 5 == 0
            unseen, pool = preferences(answers.filter(held)), answers.filter(~held)
            size = min(3 * len(whole.items), len(pool) // 2)
            once, twice = (descant.aggregate(pool.head(count)).scale for count in (size, 2 * size))
            cases = (once, "score"), (once, "counting"), (twice, "counting")
            trials.append([share_right(*case, unseen) for case in cases])
        figures = *np.mean(trials, axis=0), descant.agreement(whole).pearson
        print(f"{folder.name:10}", "scaling {:.3f}, counting {:.3f}, twice {:.3f}; split-half {:.3f}".format(*figures))


def answered(tuples: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> pl.DataFrame:
    picks = np.column_stack(choose(truth[tuples] * rng.lognormal(0, DISCERNMENT_SPREAD, (len(tuples), 1)), rng))
    names = [f"item{place + 1}" for place in range(tuples.shape[1])]
    return pl.DataFrame(np.hstack([tuples, np.take_along_axis(tuples, picks, 1)]), [*names, "best", "worst"])


def adaptive_trial(items: int, answers_per_tuple: int, seed: int) -> tuple[float, float, float]:
    """The part of the standard design's answers that adaptive tuples need, and the intervals' coverage under each."""
    rng = np.random.default_rng(seed)
    truth, ids = rng.normal(0, SCORE_SPREAD, items), pl.int_range(items, eager=True).cast(pl.String)
    design = balanced_tuples(ids, 4, None, seed).drop("item").cast(pl.Int64).to_numpy()
    standard = answered(np.tile(design, (answers_per_tuple, 1)), truth, rng)

    def judged(answers: pl.DataFrame, column: str) -> tuple[float, float]:
        scale = descant.aggregate(answers).scale
        true = truth[scale["item"]] - truth.mean()
        return spearmanr(scale[column], true)[0], (
            (scale["low"].to_numpy() < true) & (true < scale["high"].to_numpy())
        ).mean()

    (goal, covered), answers = judged(standard, "counting"), standard.head(max(len(standard) // 6, items))
    while (now := judged(answers, "score"))[0] < goal:
        answers = pl.concat([answers, answered(descant.next_items(answers).table.drop("worth").to_numpy(), truth, rng)])
    return len(answers) / len(standard), covered, now[1]


def adaptive() -> None:
    for answers_per_tuple in 1, 3, 6:
        figures = np.mean([adaptive_trial(600, answers_per_tuple, seed) for seed in SEEDS], axis=0)
        line = "adaptive needs {:.0%} of the answers; intervals cover {:.1%} (standard) and {:.1%} (adaptive)"
        print(f"2N tuples, {answers_per_tuple} answers each:", line.format(*figures))


def timed(job) -> tuple[float, float]:
    """Processor and wall seconds."""
    start = time.process_time(), time.perf_counter()
    job()
    return time.process_time() - start[0], time.perf_counter() - start[1]


def speed() -> None:
    import evalica
    import pandas as pd
    from crowdkit.aggregation import NoisyBradleyTerry

    for answers, items in (100_000, 1_000), (1_000_000, 10_000):
        rng = np.random.default_rng(0)
        left = rng.integers(items, size=answers)
        pairs = np.column_stack([left, (left + rng.integers(1, items, size=answers)) % items])
        best, names = choose(rng.normal(size=items)[pairs], rng)[0], np.array([f"item-{n}" for n in range(items)])
        frame = pd.DataFrame({"left": names[pairs[:, 0]], "right": names[pairs[:, 1]]})
        frame["label"] = np.where(best == 0, frame["left"], frame["right"])
        frame["worker"] = [f"w{n}" for n in rng.integers(answers // 500, size=answers)]
        winners = [(evalica.Winner.X, evalica.Winner.Y)[side] for side in best]

        rivals = {
            "evalica": lambda frame=frame, winners=winners: evalica.bradley_terry(
                frame["left"], frame["right"], winners
            )
        }
        if answers <= 100_000:
            rivals["crowd-kit"] = lambda frame=frame: NoisyBradleyTerry(n_iter=100).fit_predict(frame)
        ours = np.min([timed(lambda frame=frame: descant.aggregate(frame).scale) for _ in range(3)], axis=0)
        tracemalloc.start()
        descant.aggregate(frame)
        mebibytes = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        print(f"{answers:,} pairs of {items:,} items: {ours[0]:.2f} s of processor time, {mebibytes:.0f} MiB of arrays")
        for name, job in rivals.items():
            print(
                "  {:.1f} times as fast as {name} by processor time, {:.1f} by the clock".format(
                    *timed(job) / ours, name=name
                )
            )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in quality, adaptive, speed:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
