"""The paper's models at the paper's size, and how EC+ grows: python -m benchmarks.conjoint

Times are processor seconds over all threads, from encoded answers to estimates, on simulated crowds.
"""

import tracemalloc
from time import process_time

import descant
from descant import models
from descant.engine import InMemory
from descant.models.contract import Estimate

PAPER_SECONDS = 10
# Each shape's crowd, given its number of answers.
SHAPES = {
    "28 labels": lambda n: descant.simulate(n // 5, 5, 1000, labels=28),
    "one long document": lambda n: descant.simulate(n // 5, 5, 1000, documents=1),
    "ten answers a person": lambda n: descant.simulate(n // 5, 5, n // 10),
    "ten people": lambda n: descant.simulate(n // 10, 10, 10),
}


def encoded(crowd):
    return descant.read(crowd.answers, crowd.items, scheme=crowd.scheme).shard


def fitted(shard, model="ec+"):
    began = process_time()
    fit = models.fit(model, InMemory(shard.split()), shard.task)
    Estimate.gather(fit.estimates)
    return process_time() - began, fit.convergence.iterations


def peak_bytes(shard):
    tracemalloc.start()
    fitted(shard)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    story = encoded(descant.simulate(78, 30, 57, documents=1, speakers=9))
    for model in ("mv", "ol", "ec", "ec+"):
        seconds, _ = min(fitted(story, model) for _ in range(5))
        print(f"78 lines, 30 answers each: {model:4}{seconds:8.4f} s, 1/{PAPER_SECONDS / seconds:,.0f} of the paper's")
    for name, crowd in SHAPES.items():
        small, large = (encoded(crowd(n)) for n in (100_000, 1_000_000))
        (quick, few), (slow, many) = min(fitted(small) for _ in range(2)), fitted(large)
        memory = peak_bytes(large)
        print(
            f"ec+, {name}: {large.n_answers:,} answers in {slow:.2f} s and {memory / 2**20:,.0f} MiB; "
            f"against a tenth of them, {slow / quick:.1f}x the time ({few} then {many} iterations), "
            f"{memory / peak_bytes(small):.1f}x the memory",
            flush=True,
        )


if __name__ == "__main__":
    main()
