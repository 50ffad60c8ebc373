"""`crowd` beside the plain vote and plain shrinkage on public crowds, scored against answers that none of them saw.

DESCANT_DATA=FOLDER python -m benchmarks.crowd

The model's constants were chosen on the sets in data/crowd. Those in data/truth served only as a check; here they are
scored as crowds, against held-out people and not against their experts.
"""

import os
from pathlib import Path

import numpy as np
import polars as pl

import descant

MODELS = ("vote", "shrinkage", "crowd")


def score(folder: Path) -> dict[str, float] | None:
    """From three answers to an item, or two where there are fewer than eight. None if too few can be held out."""
    items = folder / "items.csv"
    study = descant.read(folder / "answers.csv", items if items.exists() else None)
    usual = np.median(study.shard.counts)
    if usual < 3:
        return None
    scores = descant.evaluate(study, models="crowd", sizes=3 if usual >= 8 else 2).scores
    found = {(model, metric): value for model, metric, value in scores["model", "metric", "score"].rows()}
    return {f"{metric} {model}": found[model, metric] for metric in ("f1", "smc", "rmse") for model in MODELS}


def main() -> None:
    if not os.environ.get("DESCANT_DATA"):
        print("Skipped: DESCANT_DATA does not name the folder of public data sets.")
        return
    for kind in "crowd", "truth":
        folders = sorted(Path(os.environ["DESCANT_DATA"], "data", kind).iterdir())
        table = pl.DataFrame([{"set": folder.name} | row for folder in folders if (row := score(folder))])
        table = pl.concat([table, table.mean().with_columns(set=pl.lit("mean"))])
        with pl.Config(tbl_formatting="MARKDOWN", float_precision=3, tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200):
            print(f"data/{kind}", table, sep="\n")


if __name__ == "__main__":
    main()
