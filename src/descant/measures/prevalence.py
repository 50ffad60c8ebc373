"""Each label's share over all items, from people's answers to some and machines' predictions for the rest.

This is prediction-powered inference with power tuning (PPI++; Angelopoulos, Duchi and Zrnic, 2023). People's answers
correct the predictions' bias, so the intervals hold however poor the machines are.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from descant.core.arrays import Bools, Floats
from descant.core.dataset import Question
from descant.core.errors import InputError
from descant.measures.tallies import item_sums, ratio

Z90 = 1.6448536269514722
FEWEST_SAMPLED = 10
MOST_GROUPS = 1000
# Sampled items whose predictions lie this many standard errors from the others' were not drawn at random.
SURELY_NOT_RANDOM = 4.5


BASES = {
    "all": "People answered every item.",
    "random": "The intervals hold only if the items that people answered were drawn at random.",
    "chances": "Answers are weighted by each item's known chance of being drawn.",
    "not random": "No valid interval exists, since the items that people answered are not a random sample.",
}


class Prevalence(NamedTuple):
    overall: pl.DataFrame  # label, estimate, low, high
    by_group: pl.DataFrame | None
    by: str | None
    items: int
    sampled: int
    basis: str  # a key of BASES

    def sentence(self) -> str:
        counts = f"prevalence.csv is over {self.items:,} items, from people's answers to {self.sampled:,}."
        return f"{counts} {BASES[self.basis]}"

    def facts(self) -> dict[str, object]:
        return {"items": self.items, "sampled": self.sampled, "basis": self.basis, "by": self.by}

    def tables(self) -> dict[str, pl.DataFrame]:
        return {"prevalence": self.overall} | ({} if self.by_group is None else {"prevalence_by_group": self.by_group})


class Sample(NamedTuple):
    human: Floats  # (items, labels) the mean answer; NaN outside the sample
    predicted: Floats  # (items, labels); NaN where no machine answered
    chance: Floats | None = None  # (items,) of being drawn; None if all were equally likely

    def among(self, rows: Bools) -> "Sample":
        return Sample(self.human[rows], self.predicted[rows], None if self.chance is None else self.chance[rows])


def human_means(question: Question, n_items: int) -> Floats:
    """(n_items, labels) An adaptive study's later answers went to contested items, so its even round is used if any."""
    shard = question.shard
    means = ratio(*item_sums(shard))
    if question.even_round is not None:
        even = ratio(*item_sums(shard.keep(question.even_round)))
        means = np.where(np.isnan(even), means, even)
    return np.pad(means, ((0, n_items - shard.n_items), (0, 0)), constant_values=np.nan)


def looks_random(sample: Sample) -> bool:
    """Whether the sampled items are like the others in what the machines predict, or have known chances."""
    if sample.chance is not None:
        return True
    sampled = ~np.isnan(sample.human).all(axis=1)
    for predicted in sample.predicted.T:
        inside, outside = (predicted[side & ~np.isnan(predicted)] for side in (sampled, ~sampled))
        if min(len(inside), len(outside)) >= FEWEST_SAMPLED:
            error = np.sqrt(np.nanvar(predicted) * (1 / len(inside) + 1 / len(outside)))
            if abs(inside.mean() - outside.mean()) > SURELY_NOT_RANDOM * error + 1e-6:
                return False
    return True


def powered_mean(human: Floats, predicted: Floats, chance: Floats | None) -> tuple[float, float]:
    """One label's mean over all items, and its variance."""
    sampled = ~np.isnan(human)
    if not sampled.any():
        return np.nan, np.nan
    gaps = np.isnan(predicted)
    predicted = np.where(gaps, 0 if gaps.all() else np.nanmean(predicted), predicted).astype(float)
    y, f, others = human[sampled], predicted[sampled], predicted[~sampled]
    n, rest = len(y), len(others)
    weight = np.full(n, 1 / n) if chance is None else 1 / chance[sampled] / (1 / chance[sampled]).sum()
    # How far the predictions are trusted: 0 leaves people alone, and is taken when nothing is left to predict.
    trust = 0.0
    if rest and n >= FEWEST_SAMPLED and np.ptp(predicted):
        covariance = weight @ ((y - weight @ y) * (f - weight @ f))
        spread = (1 + n / rest) * predicted.var(ddof=1) if chance is None else predicted.var()
        trust = float(np.clip(covariance / spread, 0, 1))
    residual = y - trust * f
    correction = weight @ residual
    variance = weight**2 @ (residual - correction) ** 2 if n >= FEWEST_SAMPLED else np.nan
    if chance is not None or not rest:
        return float(trust * predicted.mean() + correction), float(variance)
    return float(trust * others.mean() + correction), float(variance + trust**2 * others.var() / rest)


def label_means(sample: Sample, span: Floats) -> tuple[Floats, Floats]:
    """(labels,) the estimates and their standard errors. `span` is the length of each label's scale."""
    columns = zip(sample.human.T, sample.predicted.T, strict=True)
    estimate, variance = np.array([powered_mean(*column, sample.chance) for column in columns]).T
    # A sample in which everyone agreed does not prove that all items do: it gets the reach of Wilson's interval.
    unanimous = span * Z90 / ((~np.isnan(sample.human)).sum(axis=0) + Z90**2)
    return estimate, np.where(variance < 1e-20, unanimous, np.sqrt(variance))


def prevalence_table(sample: Sample, question: Question, valid: bool, inside: Bools | None = None) -> pl.DataFrame:
    """label, estimate and its 90% interval. For the items `inside` a group, also their difference from the others."""
    low, high = np.array([scale[:2] for scale in question.task.label_scales]).T
    estimate, error = label_means(sample if inside is None else sample.among(inside), high - low)
    z = Z90 if valid else np.nan
    ends = {"estimate": estimate, "low": estimate - z * error, "high": estimate + z * error}
    figures = {name: np.clip(figure, low, high) for name, figure in ends.items()}
    if inside is not None:
        others, their_error = label_means(sample.among(~inside), high - low)
        gap, reach = estimate - others, z * np.hypot(error, their_error)
        figures |= {"difference": gap, "difference_low": gap - reach, "difference_high": gap + reach}
    return pl.DataFrame({"label": question.labels} | figures).fill_nan(None)


def prevalence_by_group(sample: Sample, question: Question, valid: bool, group: pl.Series) -> pl.DataFrame:
    """Items without a group are left out."""
    sample, group = sample.among(group.is_not_null().to_numpy()), group.drop_nulls()
    if not 2 <= group.n_unique() <= MOST_GROUPS:
        raise InputError(
            f"The items have {group.n_unique():,} values of {group.name!r}. Groups take 2 to {MOST_GROUPS}."
        )
    tables = []
    for name in group.unique().sort():
        inside = (group == name).to_numpy()
        sizes = {"items": inside.sum(), "answered": (~np.isnan(sample.human[inside]).all(axis=1)).sum()}
        table = prevalence_table(sample, question, valid, inside)
        tables.append(table.select(pl.lit(name).alias("group"), pl.all()).with_columns(**sizes))
    return pl.concat(tables)
