"""Simulated crowds for the main benchmark, saved as pandas frames with string ids and as CSV.

python -m benchmarks.crowds SHAPE KIND ANSWERS FOLDER
"""

import sys
from pathlib import Path

PER_ITEM = 5
CONTROLS = 10

SHAPES = {
    "usual": lambda answers: {},
    "28-labels": lambda answers: {"labels": 28},
    "one-document": lambda answers: {"documents": 1},
    "many-annotators": lambda answers: {"annotators": answers // 10},
    "ten-annotators": lambda answers: {"items": answers // 10, "answers_per_item": 10, "annotators": 10},
}


def save(shape, kind, answers, folder):
    import polars as pl

    import descant

    usual = {
        "items": answers // PER_ITEM,
        "answers_per_item": PER_ITEM,
        "annotators": max(answers // 500, 20),
        "labels": 10 if kind == "multi" else 5,
    }
    crowd = descant.simulate(**usual | SHAPES[shape](answers), kind=kind, controls=CONTROLS, seed=1)
    controlled = crowd.answers.sample(fraction=1, shuffle=True, seed=1)
    real = controlled.filter(~pl.col("item").is_in(crowd.controls["item"].implode()))
    tables = {
        "answers": real.select("item", "annotator", "labels"),
        "controlled": controlled,
        "items": crowd.items,
        "controls": crowd.controls,
        "truth": crowd.truth.select("item", "labels"),
    }
    for name, table in tables.items():
        table.write_csv(folder / f"{name}.csv")
        table.to_pandas().to_pickle(folder / f"{name}.pickle")


if __name__ == "__main__":
    save(sys.argv[1], sys.argv[2], int(sys.argv[3]), Path(sys.argv[4]))
