"""Compares models and group sizes on a crowd's own answers, and plans a study from a pilot."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from descant import __version__
from descant.core.arrays import Bools, Ints
from descant.core.dataset import Question
from descant.core.errors import InputError, TooFewAnswers, option
from descant.io.result import account_lines
from descant.measures.evaluation.accuracy import label_scores
from descant.measures.evaluation.experiment import Experiment, Trial, score_table
from descant.measures.evaluation.figures import Evaluation
from descant.measures.evaluation.golds import Truth, papers_gold
from descant.measures.evaluation.planning import plans
from descant.measures.evaluation.splits import choose_sizes, sample_items, with_only
from descant.models import all_models
from descant.models.contract import Options

__all__ = ["Evaluation", "Setup", "compare_models"]

BASELINES = ("vote", "mean", "shrinkage")
# By default, groups are drawn until about this many items have been scored at each size.
SCORINGS, MOST_GROUPS = 1000, 10


class Setup(NamedTuple):
    """What to compare and to plan for. `descant.evaluate` describes each field."""

    models: Sequence[str] = ()
    sizes: Sequence[int] = ()
    gold: str | None = None
    groups: int | None = None
    metric: str | None = None
    target: float | None = None
    price: float | None = None
    study_items: int | None = None
    max_answers: int = 100_000
    seed: int = 0


def compare_models(
    study: Question, kept: Question, options: Options, setup: Setup, truth: Truth | None = None
) -> Evaluation:
    """`study` is the answers as read, and `kept` those left after screening."""
    wanted, sizes, gold, groups, metric, target, price, study_items, max_answers, seed = setup
    kind = study.task.kind
    metric = check_aim(metric or kind.metrics[0], kind.metrics, target)
    against = "truth" if truth else gold or "held-out"

    shard, scorable = kept.shard, scorable_items(kept, truth, against)
    notes = list(notes_on_input(study, kept, scorable, truth))
    chosen: Ints = np.arange(shard.n_items)
    if shard.n_answers > max_answers:
        chosen = sample_items(shard, scorable, max_answers, seed)
        shard = with_only(shard, chosen)
        notes.append(
            f"Used a random {shard.n_answers:,} of {kept.shard.n_answers:,} answers, keeping documents together. "
            f"Models know less of each annotator in a sample; raise {option('max_answers')} to use more."
        )
    scored = np.flatnonzero(scorable[chosen])
    available = shard.counts - (scorable[chosen] & (against == "held-out"))
    fixed = truth.gold.renumbered(chosen) if truth else papers_gold(shard) if against == "paper" else None
    experiment = Experiment(shard, scored, available, fixed and fixed.among(scored), options, seed)

    baseline = kind.plain_model
    names = [name for name in wanted or usual_models(kind.name, truth) if name not in BASELINES]
    names = [*dict.fromkeys(names), baseline, "shrinkage"]
    tried = choose_sizes(available[scored], sizes, whole=truth is not None)
    trials = experiment.run(names, tried, groups or min(-(-SCORINGS // len(scored)), MOST_GROUPS))

    # Controls and answers that screening removes are paid for too.
    overhead = (study.shard.n_answers + (len(study.checks.control) if study.checks else 0)) / kept.shard.n_answers
    study_items = study_items or int(study.items["ask"].sum())
    cost = None if price is None else price * study_items * overhead
    if price is not None and overhead > 1:
        notes.append(f"Costs count {overhead:.2f} paid answers for each one used, for controls and screening.")
    settings = {"version": __version__, "gold": against, "items": len(scored), "answers": shard.n_answers, "seed": seed}
    settings |= {"baseline": baseline, "metric": metric, "target": target, "price": price, "study_items": study_items}
    inputs = study.account.files | (truth.files if truth else {})
    by_label = scores_by_label(trials, truth.labels if truth else study.labels)
    return Evaluation(
        score_table(trials, kind.metrics, baseline),
        by_label.clear() if "f1" not in kind.metrics else by_label,
        *plans(trials, kind.metrics.index(metric), metric, target, baseline, cost),
        settings | {"inputs": inputs},
        tuple(notes),
    )


def check_aim(metric: str, metrics: tuple[str, ...], target: float | None) -> str:
    if metric not in metrics:
        raise InputError(f"These answers have no metric {metric!r}. Choose one of {', '.join(metrics)}.")
    if target is not None and not 0 <= target <= (1e30 if metric == "rmse" else 1):
        scale = "0 or more" if metric == "rmse" else "from 0 to 1, such as 0.8"
        raise InputError(f"{option('target', target)} cannot be reached: for {metric} it must be {scale}.")
    return metric


def usual_models(kind: str, truth: Truth | None) -> list[str]:
    """Every model that can take these answers; those that assume one right answer only if there is a truth."""
    return [name for name, each in all_models().items() if kind in each.kinds and (truth or not each.one_right_answer)]


def scorable_items(kept: Question, truth: Truth | None, against: str) -> Bools:
    """An item whose answer the models are told is never scored."""
    shard = kept.shard
    able = shard.counts > (against == "held-out")
    if truth:
        able &= np.bincount(truth.gold.item, minlength=shard.n_items) > 0
    if not able.any() and against == "held-out":
        raise TooFewAnswers(
            f"No item has two answers, so none can be held out. Give right answers with {option('truth')}."
        )
    if shard.known is not None:
        able &= shard.known < 0
    if not able.any():
        raise TooFewAnswers(f"No item is left to score: each was screened out or given with {option('known')}.")
    return able


def notes_on_input(study: Question, kept: Question, scorable: Bools, truth: Truth | None) -> Iterator[str]:
    yield from account_lines(study.account)
    if removed := study.shard.n_answers - kept.shard.n_answers:
        yield f"Screening removed {removed:,} answers, which neither the models nor the gold use."
    if unscored := np.count_nonzero(study.shard.counts) - scorable.sum():
        yield f"Answered items that are not scored, for want of gold or because they are known: {unscored:,}."
    if truth and (unused := truth.listed - scorable.sum()):
        yield f"Items of the truth that are not scored, being blank, unanswered or known: {unused:,}."


def scores_by_label(trials: list[Trial], labels: tuple[str, ...]) -> pl.DataFrame:
    return pl.concat(
        label_scores(t.sums, labels, t.groups).select(pl.lit(t.model).alias("model"), pl.lit(t.size).alias("size"), "*")
        for t in trials
    )
