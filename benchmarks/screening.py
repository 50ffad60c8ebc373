"""Screening on simulated crowds: what is lost and removed, its time against reading, and the paper's comparison.

python -m benchmarks.screening [quality] [speed] [comparison]
"""

import os
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import polars as pl

import descant
from descant.core.scheme import SCHEMES
from descant.engine import InMemory
from descant.io.lexicon import read_lexicon
from descant.screening import judge
from descant.study.plan import SubmissionPlan, control_groups
from descant.study.stimuli.control_texts import control_terms

PLUTCHIK = SCHEMES["plutchik"]
KEYS = {term: label for label in PLUTCHIK.labels for term in control_terms(label, "en")[:3]}
CONTROLS = pl.DataFrame({"item": list(KEYS), "labels": list(KEYS.values())})
MIXED = {"honest": 0.65, "dissenting": 0.15, "random": 0.1, "constant": 0.1}
SEEDS = range(10)


class Crowd(NamedTuple):
    # item, annotator, labels, seconds and order, then the truth: kind, real and careless.
    rows: pl.DataFrame

    @property
    def answers(self) -> pl.DataFrame:
        return self.rows.drop("kind", "real", "careless")

    def lost(self, rule: str = "evidence", controls: pl.DataFrame = CONTROLS) -> pl.DataFrame:
        """The real answers, with whether the rule removes each."""
        kept = descant.screen(self.answers, controls, rule).kept.select("annotator", "order", lost=False)
        real = self.rows.filter("real").cast({"order": pl.Int32})
        return real.join(kept, ["annotator", "order"], "left").with_columns(pl.col("lost").fill_null(True))


def simulate_crowd(seed, lengths, kinds=MIXED, ratio=0.2, slips=(0.01, 0.01), terms=None, vectors=None) -> Crowd:
    """One person for each of `lengths`. The attentive miss a control at a rate of their own, drawn from `slips`.

    Dissenters read every other term differently, and those who are `lapsing` guess from halfway on.
    """
    random = np.random.default_rng(seed)
    vectors = random.dirichlet(np.full(8, 0.3), 2000) if vectors is None else vectors
    names = pl.Series([*(terms or [f"t{n}" for n in range(len(vectors))]), *KEYS])
    codes = {None: -1} | {term: n for n, term in enumerate(KEYS, len(vectors))}
    groups = control_groups([{"item": term, "labels": label} for term, label in KEYS.items()])
    plans = [SubmissionPlan(size, ratio, groups).slots(f"{seed}/{n}") for n, size in enumerate(lengths)]
    item = np.array([codes[slot] for slots in plans for slot in slots])
    who, real = np.repeat(np.arange(len(lengths)), lengths), item < 0
    item[real] = random.permutation(len(vectors))[np.arange(real.sum()) % len(vectors)]
    order = np.concatenate([np.arange(1, size + 1) for size in lengths])
    kind = random.choice(list(kinds), len(lengths), p=list(kinds.values()))[who]

    keys = np.eye(8)[[PLUTCHIK.labels.index(label) for label in KEYS.values()]]
    label = (np.vstack([vectors, keys]).cumsum(axis=1)[item, :-1] <= random.random((len(item), 1))).sum(axis=1)
    label += real & (kind == "dissenting") & (item % 2 == 1)
    label += (~real & (random.random(len(who)) < random.uniform(*slips, len(lengths))[who])) * random.integers(
        1, 8, len(who)
    )
    guessing = (kind == "random") | ((kind == "lapsing") & (2 * order > np.asarray(lengths)[who]))
    label = np.where(guessing, random.integers(8, size=len(who)), np.where(kind == "constant", who, label)) % 8
    columns = {
        "item": names.gather(item),
        "annotator": "w" + pl.Series(who).cast(pl.String),
        "labels": pl.Series(PLUTCHIK.labels).gather(label),
        "seconds": random.lognormal(2, 0.7, len(who)).round(1),
        "order": order,
    }
    return Crowd(pl.DataFrame(columns | {"kind": kind, "real": real, "careless": guessing | (kind == "constant")}))


def uneven(seed, people=400):
    return np.random.default_rng(seed).lognormal(4.4, 1.1, people).clip(15, 1500).astype(int).tolist()


def paper_tasks(lexicon: Path) -> dict[str, pl.DataFrame]:
    """Four simulated tasks of the paper's size: its 456 most varied terms, ten answers each, 39 to 73 people."""
    reference = read_lexicon(lexicon, PLUTCHIK)
    words = [term for term in reference.terms if term not in KEYS]
    terms = descant.design(words, "plutchik", lexicons=[lexicon], select=456).items["item"]
    vectors = 0.9 * reference.vectors[reference.rows_of(terms).to_numpy()] + 0.1 / 8
    tasks = {}
    for seed, (name, ratio, people) in enumerate(
        [("0", 0, 39), ("1/5", 0.2, 61), ("1/3", 1 / 3, 63), ("1/2", 0.5, 73)]
    ):
        shares = np.random.default_rng(seed).lognormal(0, 0.7, people).clip(max=3.5)
        lengths = (shares / shares.sum() * 4560 / (1 - ratio)).round().astype(int).tolist()
        tasks[f"ratio {name}"] = simulate_crowd(seed, lengths, ratio=ratio, terms=list(terms), vectors=vectors).answers
    return tasks


def quality():
    def show(name, rule, lengths, **options):
        runs = [simulate_crowd(seed, lengths(seed), **options).lost(rule) for seed in SEEDS]
        figures = []
        for side, chosen in ("attentive answers lost", ~pl.col("careless")), ("careless removed", pl.col("careless")):
            among = pl.col("kind") == "lapsing" if "lapsing" in options.get("kinds", ()) else pl.lit(True)
            shares = pl.Series([run.filter(chosen, among)["lost"].mean() for run in runs], dtype=pl.Float64)
            if shares.count():
                figures.append(f"{side} {shares.mean():.2%} ({shares.min():.2%} to {shares.max():.2%})")
        print(f"{name:38}{rule:10}", "  ".join(figures))

    for rule in "evidence", "f1":
        show("20% spammers, uneven workloads", rule, uneven)
    show("no spammers", "evidence", uneven, kinds={"honest": 1})
    show("no spammers, up to 30% slips", "evidence", uneven, kinds={"honest": 1}, slips=(0, 0.3))
    show("20% spammers, 2 controls each", "evidence", lambda _: [10] * 400)
    show("20% spammers, 10 controls each", "evidence", lambda _: [50] * 100)
    show("70% spammers, 10 controls each", "evidence", lambda _: [50] * 100, kinds={"honest": 0.3, "random": 0.7})
    for share in 0.05, 0.5:
        kinds = {"honest": 0.9 - share, "random": 0.1, "lapsing": share}
        show(f"the {share:.0%} who stop halfway through 200", "evidence", lambda _: [200] * 100, kinds=kinds)


def fastest(work, repeats=5):
    times = []
    for _ in range(repeats):
        began = time.perf_counter(), time.process_time()
        result = work()
        times.append((time.perf_counter() - began[0], time.process_time() - began[1]))
    return result, *np.min(times, axis=0)


def speed():
    crowd = simulate_crowd(0, [200] * 5000, vectors=np.random.default_rng(0).dirichlet(np.full(8, 0.3), 160_000))
    shuffled = crowd.answers.sample(fraction=1, shuffle=True, seed=0)
    for name, answers in ("with times and order", shuffled), ("without", shuffled.drop("seconds", "order")):
        with TemporaryDirectory() as folder:
            answers.write_csv(path := Path(folder, "answers.csv"))
            study, reading, reading_cpu = fastest(
                lambda path=path: descant.read(path, controls=CONTROLS).only_question()
            )
        print(f"1M answers {name}: reading {reading:.3f} s (CPU {reading_cpu:.3f} s)")
        for rule in "evidence", "f1", "majority", "threshold":

            def screen(study=study, rule=rule):
                verdicts = judge(InMemory(study.shard.split()), study.checks, study.codebook, rule)
                return study.keep(verdicts.kept(study.shard))

            _, wall, cpu = fastest(screen)
            print(f"  {rule:10}{wall:.3f} s, {wall / reading:.2f} of reading (CPU {cpu / reading_cpu:.2f})")


def comparison():
    if not os.environ.get("DESCANT_DATA"):
        print("The comparison is skipped: DESCANT_DATA does not name the folder of public data sets.")
        return
    lexicon = Path(os.environ["DESCANT_DATA"], "data/lexicon/pure-emotion-lexicon.csv")
    print("Simulated crowds:")
    print(descant.compare_filters(paper_tasks(lexicon), lexicon, controls=CONTROLS, scheme="plutchik").summary())


if __name__ == "__main__":
    warnings.simplefilter("ignore", descant.DescantWarning)
    parts = {part.__name__: part for part in (quality, speed, comparison)}
    for name in sys.argv[1:] or parts:
        parts[name]()
