"""What a simple text model and one person score on the test split, to set later models' scores against."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.sparse import hstack
from scipy.sparse.linalg import lsqr

from descant.core.arrays import Bools, Floats, Ints
from descant.core.phrases import count
from descant.core.votes import count_votes
from descant.measures.tallies import column_means, item_sums, ratio
from descant.models.text.ngrams import Spelling, count_characters, count_words
from descant.reporting.findings import Findings
from descant.reporting.label_findings import LabelFindings
from descant.reporting.release.splits import TEST, TRAIN
from descant.reporting.tables import NAME, ReportTable, columns_of

# The text model learns from at most so many items, and is scored on at most so many.
MOST_ITEMS = 20_000
RIDGE = 2.0
TOLERANCE = 1e-4
# A correlation over fewer items is mostly chance: over two, it is always 1 or -1.
FEWEST_CORRELATED = 5
SCORE = "z.3f"
FORMS = {"Baseline": NAME, "Micro-F1": SCORE, "Macro-F1": SCORE, "Correlation": SCORE}
Row = tuple[float, float, float]  # the three scores


def label_baselines(found: LabelFindings, split: Ints) -> Iterator[ReportTable]:
    answered, estimate = found.kept.shard.counts > 0, found.aggregation.estimate
    train, test = (np.flatnonzero((split == code) & answered) for code in (TRAIN, TEST))
    if not len(train) or not len(test):
        return
    task, (learnt, scored) = found.kept.task, map(even_sample, (train, test))
    gold = estimate.chosen[scored], estimate.shares[scored]
    usual = np.tile(estimate.chosen[train].mean(axis=0), (len(scored), 1))
    rows = {
        "The commonest labels, without the text": score_row(task.kind.plain_labels(usual, task)[0], 0 * usual, *gold)
    }
    if has_text(found, learnt):
        rows["Ridge regression on words and characters"] = score_row(*text_model(found, learnt, scored), *gold)
    rows |= one_person(found, scored)
    caption = f"On {count(len(scored), 'test item')}."
    if not task.values_only:
        caption += " F1 compares labels, and macro-F1 is the mean over those that the test items have."
    caption += (
        f" The correlation is Pearson's, with the {found.estimate_name}, averaged over labels. It needs at least "
        f"{FEWEST_CORRELATED} items. A person's own answer helped to make the released labels, so that row flatters "
        "them."
    )
    if known := [(name, *row) for name, row in rows.items() if np.isfinite(row).any()]:
        yield ReportTable("Baselines", caption, columns_of(known, FORMS))


def even_sample(rows: Ints) -> Ints:
    return rows[:: max(-(-len(rows) // MOST_ITEMS), 1)]


def has_text(found: Findings, rows: Ints) -> bool:
    return "text" in found.kept.items and bool(found.kept.items["text"].gather(rows).str.len_bytes().sum())


def regress_on_text(found: Findings, figures: Floats, train: Ints, test: Ints) -> Floats:
    """The test items' figures, from those of the training items and a ridge regression on TF-IDF vectors."""
    texts = found.kept.items["text"].fill_null("")
    learnt, new = tf_idf(texts.gather(train), texts.gather(test))
    means = np.nan_to_num(column_means(figures))
    targets = np.nan_to_num(figures - means).astype(np.float32).T
    weights = [lsqr(learnt, column, damp=RIDGE**0.5, atol=TOLERANCE)[0] for column in targets]
    predicted: Floats = means + new @ np.array(weights).T
    return predicted


def text_model(found: LabelFindings, train: Ints, test: Ints) -> tuple[Bools, Floats]:
    """The test items' labels and figures."""
    estimate, task = found.aggregation.estimate, found.kept.task
    predicted = regress_on_text(found, estimate.shares[train], train, test)
    # Regression shrinks a rare label below any fixed cut, so each one's cut gives it its prevalence in training.
    prevalence = estimate.chosen[train].mean(axis=0)
    cuts = np.array([np.quantile(column, 1 - share) for column, share in zip(predicted.T, prevalence, strict=True)])
    leads = np.where(prevalence > 0, (predicted - cuts) / found.reaches, -1)
    return task.kind.plain_labels(0.5 + leads, task)[0], predicted


def tf_idf(train: pl.Series, test: pl.Series) -> list[Floats]:
    vocabularies = [Spelling(count, train, idf=True) for count in (count_words, count_characters)]
    return [hstack([each.features(texts) for each in vocabularies], "csr") for texts in (train, test)]


def one_person(found: LabelFindings, test: Ints) -> dict[str, Row]:
    """Every answer to a test item that has another, as if it were a model's."""
    shard, estimate, task = found.kept.shard, found.aggregation.estimate, found.kept.task
    scored = shard.keep(np.isin(shard.item, test) & (shard.counts[shard.item] > 1))
    if not scored.n_answers:
        return {}
    item, own = scored.item, scored.vectors()
    ticks, given = own >= task.thresholds, ~np.isnan(own)
    votes, (totals, counts) = count_votes(scored), item_sums(scored)
    others = np.nan_to_num(ratio(votes.counts[item] - 1.0 * ticks, votes.voters[item] - 1.0 * given))
    means = ratio(totals[item] - np.nan_to_num(own), counts[item] - given)
    few_items = (counts > 1).sum(axis=0) < FEWEST_CORRELATED  # an item's several answers count as one
    own = np.where(few_items, np.nan, own)
    return {
        "One person, against the released labels": score_row(ticks, own, estimate.chosen[item], estimate.shares[item]),
        "One person, against the others' vote": score_row(ticks, own, task.kind.plain_labels(others, task)[0], means),
    }


def score_row(labels: Bools, figures: Floats, gold_labels: Bools, gold_figures: Floats) -> Row:
    present = gold_labels.any(axis=0)
    hits, sizes = 2.0 * (labels & gold_labels).sum(axis=0), 1.0 * labels.sum(axis=0) + gold_labels.sum(axis=0)
    known = ~np.isnan(figures + gold_figures)
    pairs = ((ours[both], theirs[both]) for ours, theirs, both in zip(figures.T, gold_figures.T, known.T, strict=True))
    correlations = [
        np.corrcoef(*pair)[0, 1] for pair in pairs if len(pair[0]) >= FEWEST_CORRELATED and all(map(np.ptp, pair))
    ]
    return (
        float(hits.sum() / sizes.sum()) if present.any() else np.nan,
        float((hits[present] / sizes[present]).mean()) if present.any() else np.nan,
        float(np.mean(correlations)) if correlations else np.nan,
    )
