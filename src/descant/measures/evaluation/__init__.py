"""Compares models and group sizes on a crowd's own answers, and plans a study from a pilot."""

from collections.abc import Iterator, Sequence
from typing import Literal, Unpack

import numpy as np
import polars as pl

from descant import __version__
from descant.api.aggregation import AggregateOptions, load, prepare
from descant.core.arrays import Bools, Ints
from descant.core.dataset import Question
from descant.core.errors import InputError
from descant.core.scheme import choose_scheme
from descant.io.files import Loader
from descant.io.options import Source, Sources
from descant.measures.evaluation.accuracy import METRICS, label_scores
from descant.measures.evaluation.experiment import Experiment, Trial, score_table
from descant.measures.evaluation.golds import Truth, papers_gold, read_truth
from descant.measures.evaluation.planning import plans
from descant.measures.evaluation.result import Evaluation
from descant.measures.evaluation.splits import choose_sizes, only, sample_items
from descant.models import MODELS, check
from descant.models.contract import Options

__all__ = ["Evaluation", "evaluate"]

BASELINES = ("vote", "mean", "shrinkage")
OBJECTIVE = ("truth", "dawid-skene")
UNUSED = ("min_answers", "stream", "shards", "scheduler")
MOST_ANSWERS = 100_000
# By default, groups are drawn until about this many items have been scored at each size.
SCORINGS, MOST_GROUPS = 1000, 10


def evaluate(
    answers: Sources | Question,
    items: Source | None = None,
    controls: Source | None = None,
    *,
    models: str | Sequence[str] = (),
    sizes: int | Sequence[int] = (),
    gold: Literal["held-out", "paper"] | None = None,
    truth: Source | None = None,
    groups: int | None = None,
    metric: str | None = None,
    target: float | None = None,
    price: float | None = None,
    study_items: int | None = None,
    max_answers: int = MOST_ANSWERS,
    seed: int = 0,
    **options: Unpack[AggregateOptions],
) -> Evaluation:
    """Score `models` on random groups of `sizes` answers per item, beside the plain vote and plain shrinkage.

    The gold is the answers that a group leaves out, the paper's, or a `truth` table. The plan says how many answers
    per item reach `target` in `metric`, and what `study_items` items then cost at `price` for one answer.
    """
    wanted = [models] if isinstance(models, str) else list(models)
    check_settings(wanted, gold, truth, price, seed, groups=groups, study_items=study_items, max_answers=max_answers)
    study, kept, model_options = read_and_screen(answers, items, controls, options)
    kind, loader = study.task.kind.name, Loader(options.get("encoding"))
    metrics = METRICS[-1:] if kind == "ratings" else METRICS
    metric = check_aim(metric or metrics[0], metrics, target)
    scheme = choose_scheme(options.get("scheme"), options.get("labels", ()))
    told = None if truth is None else read_truth(truth, study, scheme, loader)
    against = "truth" if told else gold or "held-out"

    shard, scorable = kept.shard, scorable_items(kept, told, against)
    notes = list(accounted(study, kept, scorable, told))
    chosen: Ints = np.arange(shard.n_items)
    if shard.n_answers > max_answers:
        chosen = sample_items(shard, scorable, max_answers, seed)
        shard = only(shard, chosen)
        notes.append(
            f"Used a random {shard.n_answers:,} of {kept.shard.n_answers:,} answers, keeping documents together. "
            "Models know less of each annotator in a sample; raise --max-answers to use more."
        )
    scored = np.flatnonzero(scorable[chosen])
    available = shard.counts - (scorable[chosen] & (against == "held-out"))
    fixed = told.gold.renumbered(chosen) if told else papers_gold(shard) if against == "paper" else None
    experiment = Experiment(shard, scored, available, fixed and fixed.among(scored), model_options, seed)

    baseline = "mean" if kind == "ratings" else "vote"
    names = [name for name in wanted or usual_models(kind, told) if name not in BASELINES]
    names = [*dict.fromkeys(names), baseline, "shrinkage"]
    tried = choose_sizes(available[scored], np.ravel(sizes).tolist(), whole=told is not None)
    trials = experiment.run(names, tried, groups or min(-(-SCORINGS // len(scored)), MOST_GROUPS))

    # Controls and answers that screening removes are paid for too.
    overhead = (study.shard.n_answers + (len(study.checks.control) if study.checks else 0)) / kept.shard.n_answers
    study_items = study_items or int(study.items["ask"].sum())
    cost = None if price is None else price * study_items * overhead
    if price is not None and overhead > 1:
        notes.append(f"Costs count {overhead:.2f} paid answers for each one used, for controls and screening.")
    settings = {"version": __version__, "gold": against, "items": len(scored), "answers": shard.n_answers, "seed": seed}
    settings |= {"baseline": baseline, "metric": metric, "target": target, "price": price, "study_items": study_items}
    inputs = study.account.files | loader.files
    by_label = label_table(trials, told.labels if told else study.labels)
    return Evaluation(
        score_table(trials, metrics, baseline),
        by_label.clear() if kind == "ratings" else by_label,
        *plans(trials, metrics.index(metric), metric, target, baseline, cost),
        settings | {"inputs": inputs},
        tuple(notes),
        tuple(inputs),
    )


def read_and_screen(
    answers: Sources | Question, items: Source | None, controls: Source | None, options: AggregateOptions
) -> tuple[Question, Question, Options]:
    """The answers as read and as screened, and the models' options."""
    if unknown := set(options) - set(AggregateOptions.__annotations__) | set(options) & set(UNUSED):
        raise TypeError(f"evaluate() has no option {min(unknown)!r}")
    loaded = load(answers, items, controls, "crowd", options | {"stream": False})
    study = loaded.whole
    assert study is not None
    verdicts, model_options = prepare(loaded, options)
    return study, study.keep(verdicts.kept(study.shard)), model_options


def check_settings(
    models: list[str], gold: str | None, truth: Source | None, price: float | None, seed: int, **counts: int | None
) -> None:
    for model in sorted(set(models) - set(BASELINES)):
        check(model)
    if gold not in (None, "held-out", "paper"):
        raise InputError(f"There is no gold {gold!r}. Choose held-out or paper, or give a file with --truth.")
    if gold and truth is not None:
        raise InputError("--gold and --truth both say what to score against. Give one of them.")
    if not 0 <= (price or 0) < np.inf or seed < 0:
        raise InputError("--price and --seed must be numbers, 0 or more.")
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"--{name.replace('_', '-')} is {count}. It must be 1 or more.")


def check_aim(metric: str, metrics: tuple[str, ...], target: float | None) -> str:
    if metric not in metrics:
        raise InputError(f"These answers have no metric {metric!r}. Choose one of {', '.join(metrics)}.")
    if target is not None and not 0 <= target <= (1e30 if metric == "rmse" else 1):
        scale = "0 or more" if metric == "rmse" else "from 0 to 1, such as 0.8"
        raise InputError(f"--target is {target:g}. For {metric} it must be {scale}.")
    return metric


def usual_models(kind: str, told: Truth | None) -> list[str]:
    """Every model that can take these answers; those that assume one right answer only if there is a truth."""
    return [name for name, (*_, kinds) in MODELS.items() if kind in kinds and (told or name not in OBJECTIVE)]


def scorable_items(kept: Question, told: Truth | None, against: str) -> Bools:
    """An item whose answer the models are told is never scored."""
    shard = kept.shard
    able = shard.counts > (against == "held-out")
    if told:
        able &= np.bincount(told.gold.item, minlength=shard.n_items) > 0
    if not able.any() and against == "held-out":
        raise InputError("No item has two answers, so none can be held out. Give right answers with --truth.")
    if shard.known is not None:
        able &= shard.known < 0
    if not able.any():
        raise InputError("No item is left to score: each was screened out or given with --known. Add others.")
    return able


def accounted(study: Question, kept: Question, scorable: Bools, told: Truth | None) -> Iterator[str]:
    yield f"{study.account}."
    if removed := study.shard.n_answers - kept.shard.n_answers:
        yield f"Screening removed {removed:,} answers, which neither the models nor the gold use."
    if unscored := np.count_nonzero(study.shard.counts) - scorable.sum():
        yield f"Answered items that are not scored, for want of gold or because they are known: {unscored:,}."
    if told and (unused := told.listed - scorable.sum()):
        yield f"Items of the truth that are not scored, being blank, unanswered or known: {unused:,}."


def label_table(trials: list[Trial], labels: tuple[str, ...]) -> pl.DataFrame:
    return pl.concat(
        label_scores(t.marks, labels, t.groups).select(
            pl.lit(t.model).alias("model"), pl.lit(t.size).alias("size"), "*"
        )
        for t in trials
    )
