"""From answers to labels: screen, then estimate."""

from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal, Unpack

import numpy as np

from descant import models
from descant.api.evidence import control_answers
from descant.api.result import Aggregation
from descant.api.sharding import Scheduler, Sharded, shard_answers
from descant.core.dataset import Question
from descant.core.errors import InputError, option, warn
from descant.core.scheme import Scheme
from descant.core.shard import Shard
from descant.io import read_question
from descant.io.options import ReadOptions, Source, Sources, as_list
from descant.models.contract import Options
from descant.screening import judge
from descant.screening.verdicts import KEEP_ALL, Verdicts

__all__ = ["AggregateOptions", "Aggregation", "aggregate"]

SURELY_FITS_BYTES = 2**23


class AggregateOptions(ReadOptions, total=False):
    rule: str | None
    bar: float | None
    min_answers: int | None
    cut: float | None
    context: bool
    start: Literal["tree", "votes"]
    order: int
    iterations: int | None
    text: bool
    text_model: str | None
    stream: bool | None
    shards: int | None
    scheduler: Scheduler | None


def aggregate(
    answers: Sources | Question,
    items: Source | None = None,
    controls: Source | None = None,
    model: str = "crowd",
    **options: Unpack[AggregateOptions],
) -> Aggregation:
    """Estimate each item's labels, after screening the annotators if there are controls."""
    if unknown := set(options) - set(AggregateOptions.__annotations__):
        raise TypeError(f"aggregate() has no option {min(unknown)!r}")
    models.check(model)
    study = load(answers, items, controls, model, options)
    verdicts, model_options = prepare(study, options)
    shards = study.shards.map(partial(screened, verdicts)) if (verdicts.cutoff != KEEP_ALL).any() else study.shards

    answered, compared = shards.total(count_items)
    if not answered:
        raise InputError(f"{study.account}, but no answer to a real item is left. Give those answers too.")
    fit = models.fit(model, shards, study.codebook.task, model_options)

    if not fit.convergence.converged and not model_options.iterations:
        warn(f"{model} stopped at its cap of {fit.convergence.iterations} iterations before it settled.")
    if not compared:
        warn("No item has two answers, so nothing shows how far people agree.")
    used_text = study.whole is not None and study.whole.shard.text is not None
    settings = recorded({"items": items, "controls": controls, **options}) | {"text": used_text}
    return Aggregation(model, study, verdicts, shards, fit, model_options, settings)


def load(
    answers: Sources | Question, items: Source | None, controls: Source | None, model: str, options: AggregateOptions
) -> Sharded:
    reading: Any = {key: value for key, value in options.items() if key in ReadOptions.__annotations__}
    wants_text = options.get("text") or options.get("text_model")
    insist, shards, scheduler = options.get("stream"), options.get("shards"), options.get("scheduler")
    if insist and wants_text:
        raise InputError("Text cannot be streamed. Leave out --stream or --text.")
    if insist is not False and not wants_text and (insist or scheduler or stored_bytes(answers) > SURELY_FITS_BYTES):
        from descant.api.streamed import stream

        streamed = stream(answers, items, controls, reading, bool(insist), shards, scheduler)
        if streamed:
            return streamed
    whole = read_question(answers, items, controls, **reading)
    return shard_answers(with_text(whole, model) if wants_text else whole, shards, scheduler)


def prepare(study: Sharded, options: AggregateOptions) -> tuple[Verdicts, Options]:
    """Screens the annotators, and gathers what a model is to know besides the answers."""
    if (cut := options.get("cut")) is not None and not 0 < cut <= 1:
        raise InputError(f"{option('cut', cut)} is not a share. It must be above 0 and at most 1, such as 0.5.")
    verdicts = judge(study.shards, study.checks, study.codebook, options.get("rule"), options.get("bar"))
    verdicts.require_survivors(study.codebook)
    fitting: Any = {
        key: value for key, value in options.items() if key in Options.__annotations__ and value is not None
    }
    evidence = control_answers(study.checks, study.codebook.labels)
    return verdicts, Options(**fitting, passed=verdicts.passed, control_answers=evidence)


def stored_bytes(answers: Sources | Question) -> int:
    sources = as_list(answers)
    paths = [Path(source).expanduser() for source in sources if isinstance(source, str | PathLike)]
    return sum(path.stat().st_size for path in paths if path.is_file())


def with_text(answers: Question, model: str) -> Question:
    if model != "crowd":
        warn(f"Only the model crowd uses text, so --text changes nothing under {model}.")
    elif "text" not in answers.items or not answers.items["text"].str.len_bytes().sum():
        warn("The items have no text, so --text changes nothing. Give it in the column `text` of --items.")
    else:
        return replace(answers, shard=replace(answers.shard, text=answers.items["text"]))
    return answers


def screened(verdicts: Verdicts, shard: Shard) -> Shard:
    return shard.keep(verdicts.kept(shard))


def count_items(shard: Shard) -> tuple[int, int]:
    """Items with an answer, and with more than one."""
    return int(np.count_nonzero(shard.counts)), int(np.count_nonzero(shard.counts > 1))


def recorded(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, as JSON. Frames and clients are recorded by their type."""

    def plain(value: Any) -> Any:
        match value:
            case str() | int() | float():
                return value
            case PathLike():
                return fspath(value)
            case list() | tuple():
                return [plain(element) for element in value]
            case Scheme():
                return {"name": value.name, "labels": list(value.labels)}
        return f"<{type(value).__name__}>"

    return {key: kept for key, value in options.items() if value is not None and (kept := plain(value)) != []}
