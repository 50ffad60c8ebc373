"""The three filters of Haralabopoulos et al. (2020). Each keeps or drops an annotator with all their answers."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from descant.core.arrays import Ints
from descant.core.dataset import Checks, Codebook
from descant.core.errors import InputError, option
from descant.core.shard import Shard
from descant.engine import Parts
from descant.screening.controls import OptionSet, closest_key, control_results, mark, passing
from descant.screening.verdicts import Verdicts

HAS_ANSWERS = pl.col("answers") > 0


def workloads(shard: Shard) -> Ints:
    return np.bincount(shard.annotator, minlength=shard.task.n_annotators)


def overlap(response: OptionSet, keys: tuple[OptionSet, ...]) -> tuple[int, int]:
    """The top and the bottom of F1: 2 TP, and 2 TP + FP + FN. 'None of these' counts as one option."""
    key, response = closest_key(response, keys) or frozenset([""]), response or frozenset([""])
    return 2 * len(key & response), len(key) + len(response)


def judge_f1(shards: Parts[Shard], checks: Checks | None, book: Codebook, bar: float) -> Verdicts:
    """Keep those whose micro-F1 on the controls reaches the bar."""
    if checks is None:
        raise InputError(f"The rule f1 needs controls. Give {option('controls')}, or use majority or threshold.")
    people = book.task.n_annotators
    top, bottom = (np.bincount(checks.annotator, part, people) for part in mark(checks, overlap).reshape(-1, 2).T)
    figures = pl.DataFrame(
        {"answers": shards.total(workloads), "controls": np.bincount(checks.annotator, None, people)}
    )
    figures = figures.with_columns(f1=(pl.Series(top) / pl.Series(bottom)).fill_nan(None))
    dropped, checked = below("f1", bar), pl.col("controls") > 0
    side = pl.when(dropped).then(pl.lit("is below")).otherwise(pl.lit("reaches"))
    score = pl.format(f"F1 of {{}} on {{}} controls {{}} {bar:g}", pl.col("f1").round(3), "controls", side)
    verdicts = Verdicts.from_figures("f1", bar, figures, dropped, checked, score.fill_null("met no control"))
    return replace(verdicts, tables={"control_results": control_results(checks, passing(checks, book.labels))})


def with_majority(shard: Shard) -> Ints:
    """(annotators,) answers that are among their item's most frequent."""
    votes = shard.item.astype(np.int64) * len(shard.task.sets) + shard.choice
    _, vote, tally = np.unique(votes, return_inverse=True, return_counts=True)
    support, counts = tally[vote], shard.counts
    most = np.repeat(np.maximum.reduceat(support, shard.starts[:-1][counts > 0]), counts[counts > 0])
    return np.bincount(shard.annotator[support == most], minlength=shard.task.n_annotators)


def judge_majority(shards: Parts[Shard], checks: Checks | None, book: Codebook, bar: float) -> Verdicts:
    """Keep those who gave one of an item's most frequent answers at least this often."""
    figures = shares("with_majority", shards.total(with_majority), shards.total(workloads))
    reason = pl.format(
        f"{{}} of {{}} answers are with the majority; {100 * bar:g}% are needed", percent("with_majority"), "answers"
    )
    return Verdicts.from_figures("majority", bar, figures, below("with_majority", bar), HAS_ANSWERS, or_idle(reason))


def habits(shard: Shard) -> csr_array:
    """(annotators, sets) how often each gave each answer."""
    shape = shard.task.n_annotators, len(shard.task.sets)
    return csr_array((np.ones(shard.n_answers, np.int32), (shard.annotator, shard.choice)), shape)


def judge_threshold(shards: Parts[Shard], checks: Checks | None, book: Codebook, bar: float) -> Verdicts:
    """Drop those of whose answers one makes up at least this share."""
    given = shards.total(habits)
    figures = shares("top_share", given.max(axis=1).toarray().ravel(), given.sum(axis=1))
    reason = pl.format(
        f"one answer makes up {{}} of their {{}}; the limit is {100 * bar:g}%", percent("top_share"), "answers"
    )
    return Verdicts.from_figures("threshold", bar, figures, ~below("top_share", bar), HAS_ANSWERS, or_idle(reason))


def shares(name: str, part: Ints, answers: Ints) -> pl.DataFrame:
    return pl.DataFrame({"answers": answers, name: (pl.Series(part) / pl.Series(answers)).fill_nan(None)})


def below(figure: str, bar: float) -> pl.Expr:
    return pl.col(figure) < bar - 1e-9


def percent(figure: str) -> pl.Expr:
    """0.125 as '12.5%'."""
    return (pl.col(figure) * 100).round(1).cast(pl.String).str.strip_suffix(".0") + "%"


def or_idle(reason: pl.Expr) -> pl.Expr:
    return reason.fill_null("answered no real item")
