"""The default labels beside the plain vote's on public crowds, against the majority of people whom neither saw.

DESCANT_DATA=FOLDER python -m benchmarks.labels

Each item's answers are shuffled. The first two (three where items have eight or more) are given to each model, the
vote "at twice the cost" sees as many again, and the rest are the gold. A tie in the gold counts as half a label, or is
shared among a single choice's leaders. The last table compares each label's count when all answers are given.
"""

import os
from pathlib import Path

import numpy as np
import polars as pl

import descant

SEEDS = range(5)
# A label that the gold holds less often than this has no F1 worth averaging.
LEAST_SUPPORT = 3


def label_matrix(table: pl.DataFrame, labels: list[str]) -> np.ndarray:
    given = pl.col("labels").fill_null("").str.split("|")
    return table.select(given.list.contains(label).alias(label) for label in labels).to_numpy()


def f1_scores(given: np.ndarray, gold: np.ndarray) -> dict[str, float]:
    hits, size = (given * gold).sum(0), given.sum(0) + gold.sum(0)
    scored = gold.sum(0) >= LEAST_SUPPORT
    return {"micro": 2 * hits.sum() / size.sum(), "macro": np.mean(2 * hits[scored] / size[scored])}


def trial(answers: pl.DataFrame, items: Path | None, labels: list[str], seed: int) -> dict[str, float]:
    size = 3 if answers["item"].value_counts()["count"].median() >= 8 else 2
    shuffled = answers.sample(fraction=1, shuffle=True, seed=seed)
    turn = pl.int_range(pl.len()).over("item")
    unseen = descant.aggregate(shuffled.filter(turn >= 2 * size), model="vote", labels=labels).labels
    shares = unseen.select(f"p_{label}" for label in labels).to_numpy()
    if answers["labels"].is_in(labels).fill_null(False).all():
        leaders = shares == shares.max(1, keepdims=True)
        gold = leaders / leaders.sum(1, keepdims=True)
    else:
        gold = (np.sign(shares - 0.5) + 1) / 2

    scores = {}
    for name, model, given in ("crowd", "crowd", size), ("vote", "vote", size), ("vote x2", "vote", 2 * size):
        table = descant.aggregate(shuffled.filter(turn < given), items, model=model, labels=labels).labels
        chosen = label_matrix(unseen.select("item").join(table, "item", maintain_order="left"), labels)
        scores |= {f"{metric} {name}": score for metric, score in f1_scores(chosen, gold).items()}
    return dict(sorted(scores.items(), key=lambda entry: entry[0].startswith("macro")))


def with_all_answers(answers: pl.DataFrame, items: Path | None, labels: list[str]) -> dict[str, float]:
    crowd, vote = (descant.aggregate(answers, items, model=model, labels=labels).labels for model in ("crowd", "vote"))
    ours, theirs = (label_matrix(table, labels).sum(0) for table in (crowd, vote))
    ratios = ours[theirs >= 10] / theirs[theirs >= 10]
    return {
        "items that differ": crowd["differs"].mean(),
        "labels lost": int(((ours == 0) & (theirs > 0)).sum()),
        "least count / vote's": ratios.min(),
        "greatest": ratios.max(),
    }


def main() -> None:
    if not os.environ.get("DESCANT_DATA"):
        print("Skipped: DESCANT_DATA does not name the folder of public data sets.")
        return
    quality, counts = [], []
    for folder in sorted(Path(os.environ["DESCANT_DATA"], "data", "crowd").iterdir()):
        answers = pl.read_csv(folder / "answers.csv", infer_schema=False)
        items = path if (path := folder / "items.csv").exists() else None
        labels = sorted(answers["labels"].str.split("|").explode().drop_nulls().unique().replace("", None).drop_nulls())
        trials = pl.DataFrame([trial(answers, items, labels, seed) for seed in SEEDS])
        quality.append({"set": folder.name} | trials.mean().row(0, named=True))
        counts.append({"set": folder.name} | with_all_answers(answers, items, labels))
    table = pl.DataFrame(quality)
    with pl.Config(tbl_formatting="MARKDOWN", float_precision=3, tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200):
        print(pl.concat([table, table.mean().with_columns(set=pl.lit("mean"))]), pl.DataFrame(counts), sep="\n")


if __name__ == "__main__":
    main()
