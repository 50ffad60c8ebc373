"""The one way from a caller's arguments, through reading, to screened answers that a model can be fitted to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from inspect import signature
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal, TypeVar

import polars as pl

from descant import models
from descant.api.controls import control_answers
from descant.api.sharding import Sharded, shard_answers
from descant.core.dataset import Dataset, Question
from descant.core.errors import InputError, option, warn
from descant.core.keywords import check_whole
from descant.core.paths import user_path
from descant.core.scheme import Scheme, choose_scheme
from descant.core.shard import Shard
from descant.engine import Parts
from descant.io import read
from descant.io.machines import Machines, read_machines
from descant.io.options import ReadOptions, Source, Sources, as_list
from descant.io.stored import ONLY_QUESTION, Stored
from descant.kinds.base import Kind
from descant.models.contract import Fitted, Options
from descant.screening import judge
from descant.screening.verdicts import KEEP_ALL, Verdicts

T = TypeVar("T")
Answers = Sources | Dataset | Question
Rule = Literal["evidence", "f1", "majority", "threshold", "none"]
# The arguments of a public function, by name, without those left at their defaults.
Arguments = Mapping[str, Any]

SURELY_FITS_BYTES = 2**23
# Options that are refused unless a model takes them. `iterations` is harmless everywhere.
MODEL_OPTIONS = ("start", "order")


def given(function: Callable[..., Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that a caller chose, from the `locals()` of `function`. None and () stand for the default."""

    def is_default(value: Any, default: Any) -> bool:
        return value is None or (isinstance(value, str | int | tuple) and value in (default, ()))

    parameters = signature(function).parameters.values()
    return {each.name: values[each.name] for each in parameters if not is_default(values[each.name], each.default)}


@dataclass(frozen=True, eq=False)
class Screened(Sharded):
    """One question's answers, with the verdicts on their annotators."""

    verdicts: Verdicts
    options: Options  # what a model is to know besides the answers
    alone: bool  # the only question
    machines: Machines | None = None
    decisions: pl.DataFrame | None = None  # of a study's adjudicators

    @property
    def kind(self) -> Kind:
        return self.codebook.task.kind

    @property
    def inputs(self) -> dict[str, str]:
        """The SHA-256 of each file that was read, by its path."""
        return self.account.files | (self.machines.files if self.machines else {})

    @cached_property
    def shards(self) -> Parts[Shard]:
        """The answers that screening keeps."""
        if (self.verdicts.cutoff == KEEP_ALL).all():
            return self.all_shards
        return self.all_shards.map(partial(kept_answers, self.verdicts))

    @property
    def answers(self) -> Question:
        """The answers as read, in one piece."""
        if self.whole is None:
            raise InputError(f"These answers were streamed, and this needs them whole. Give {option('stream', False)}.")
        return self.whole

    @cached_property
    def kept(self) -> Question:
        """The answers that screening keeps, in one piece."""
        return self.answers.keep(self.verdicts.kept(self.answers.shard))

    def model(self, wanted: str | None) -> str:
        """Among several questions, one that the wanted model cannot take gets its kind's default."""
        kind = self.kind
        is_own = wanted in (kind.default_model, kind.plain_model)
        if wanted is None or self.alone or is_own or kind.name in models.find(wanted).kinds:
            return wanted or kind.default_model
        warn(f"{wanted} cannot model {kind.words.answers}, so {kind.default_model} does.")
        return kind.default_model

    def fit(self, model: str) -> Fitted:
        return models.fit(model, self.shards, self.codebook.task, self.options)

    @cached_property
    def default_fit(self) -> Fitted:
        """Under the kind's default model, from which other models borrow what they cannot estimate."""
        return self.fit(self.kind.default_model)

    def distance(self, wanted: str | None) -> str | None:
        """Likewise for the distance between two answers, where None is the default."""
        return wanted if self.alone or wanted in self.kind.distances else None

    def with_text_ids(self) -> "Screened":
        """The same answers, whose tables give ids as text whatever the caller's types."""
        book = replace(self.codebook, id_types={})
        return replace(self, codebook=book, whole=replace(self.answers, codebook=book))


def kept_answers(verdicts: Verdicts, shard: Shard) -> Shard:
    return shard.keep(verdicts.kept(shard))


def read_and_screen(
    arguments: Arguments, model_names: Sequence[str | None] = (), *, may_stream: bool = False
) -> dict[str, Screened]:
    """Each question, under the same verdicts.

    `model_names` are those that will be fitted, so that options which none of them takes are refused first.
    """
    names = [name or "crowd" for name in model_names]
    check_model_options(arguments, names)
    questions, rule = read_shards(arguments, names, may_stream), arguments.get("rule")
    # People are judged on the first question that the rule can read.
    judged = max(questions.values(), key=lambda each: (rule or "evidence") in each.codebook.task.kind.rules)
    verdicts = judge(judged.all_shards, judged.checks, judged.codebook, rule, arguments.get("bar"))
    verdicts.require_survivors(judged.codebook)
    chosen = {field.name: arguments[field.name] for field in fields(Options) if field.name in arguments}
    decisions = decisions_in(arguments.get("answers"))

    def screened(name: str, question: Sharded) -> Screened:
        controls = control_answers(question.checks, question.codebook.labels)
        options = Options(**chosen, passed=verdicts.passed, control_answers=controls)
        alone, machines, decided = len(questions) == 1, None, decisions.get(name)
        if "machines" in arguments and question.whole is not None and question.whole.task.kind.metrics:
            scheme = choose_scheme(arguments.get("scheme"))
            machines = read_machines(
                arguments["machines"], question.whole, None if alone else name, scheme, arguments.get("encoding")
            )
        return Screened(
            **vars(question), verdicts=verdicts, options=options, alone=alone, machines=machines, decisions=decided
        )

    result = {name: screened(name, question) for name, question in questions.items()}
    if "machines" in arguments and not any(question.machines for question in result.values()):
        warn(
            f"{option('machines')} holds no answers to these questions, so no machine takes part. "
            "Only choices and ratings count."
        )
    return result


def check_model_options(arguments: Arguments, model_names: Sequence[str]) -> None:
    chosen = [models.find(name) for name in model_names]
    for keyword in MODEL_OPTIONS:
        if keyword in arguments and not any(keyword in model.parameters for model in chosen):
            takers = ", ".join(name for name, model in models.all_models().items() if keyword in model.parameters)
            raise InputError(f"{option(keyword)} applies only to {takers}. Leave it out, or change the model.")
    if not 0 < arguments.get("cut", 1) <= 1:
        raise InputError(
            f"{option('cut', arguments['cut'])} is not a share. Give one above 0 and at most 1, such as 0.5."
        )
    check_whole(1, **{name: arguments.get(name) for name in ("min_answers", "iterations", "shards")})


def read_whole(arguments: Arguments) -> Dataset:
    answers = arguments.get("answers")
    if answers is None:
        raise InputError("There are no answers. Give a file, a frame or a study folder.")
    late = [name for name in ("items", "controls", *read_options(arguments)) if name in arguments]
    if late and isinstance(answers, Dataset | Question):
        raise InputError(f"These answers have been read already. Give {option(late[0])} to descant.read with them.")
    answers = with_study_read(answers, arguments.get("participants"))
    return read(answers, arguments.get("items"), arguments.get("controls"), **read_options(arguments))


def with_study_read(answers: T, participants: Source | None) -> T | Stored:
    """A study folder's answers come from its store. Anything else passes through."""
    folders = [path for path in paths_of(answers) if path.is_dir()]
    if not folders:
        return answers
    folder = folders[0]
    if len(as_list(answers)) > 1:
        raise InputError(f"{folder} is a folder, which is read alone. To join a study with others, convert it first.")
    if not (folder / "study.toml").exists():
        raise InputError(f"{folder} is a folder with no study.toml. Name the files in it, as in {folder / '*.csv'}.")
    from descant.study.reading import read_study

    return read_study(folder, participants)


def study_folder(answers: object) -> Path | None:
    return next((path for path in paths_of(answers) if (path / "study.toml").exists()), None)


def decisions_in(answers: object) -> dict[str, pl.DataFrame]:
    if (folder := study_folder(answers)) is None:
        return {}
    from descant.study.tables import read_decisions

    return read_decisions(folder)


def paths_of(answers: object) -> list[Path]:
    return [user_path(source) for source in as_list(answers) if isinstance(source, str | PathLike)]


def read_options(arguments: Arguments) -> Any:
    return {name: value for name, value in arguments.items() if name in ReadOptions.__annotations__}


def read_shards(arguments: Arguments, model_names: Sequence[str], may_stream: bool) -> dict[str, Sharded]:
    """Streams when that is asked for, or when the files are huge and allow it."""
    answers, items, controls, wanted, shards, scheduler = map(
        arguments.get, ("answers", "items", "controls", "stream", "shards", "scheduler")
    )
    uses_text = "text" in arguments or "text_model" in arguments
    needs_memory = [keyword for keyword in ("text", "text_model", "machines", "by") if keyword in arguments]
    if needs_memory and wanted:
        raise InputError(f"{option(needs_memory[0])} needs all answers in memory. Leave it out, or {option('stream')}.")
    may_stream = may_stream and wanted is not False and not needs_memory
    if may_stream and (wanted or scheduler or stored_bytes(answers) > SURELY_FITS_BYTES):
        from descant.api.streamed import stream

        source = with_study_read(arguments["answers"], arguments.get("participants"))
        if sharded := stream(source, items, controls, read_options(arguments), bool(wanted), shards, scheduler):
            return {ONLY_QUESTION: sharded}
    dataset = read_whole(arguments)
    questions = dict(dataset.questions)
    if uses_text and (text := usable_text(dataset, model_names)) is not None:
        questions = {name: replace(each, shard=replace(each.shard, text=text)) for name, each in questions.items()}
    return {name: shard_answers(question, shards, scheduler) for name, question in questions.items()}


def stored_bytes(answers: object) -> int:
    return sum(path.stat().st_size for path in paths_of(answers) if path.is_file())


def usable_text(dataset: Dataset, model_names: Sequence[str]) -> pl.Series | None:
    unused = f"{option('text', True)} changes nothing"
    if not any("text_model" in models.find(name).parameters for name in model_names):
        warn(f"Only the model crowd uses text, so {unused} under {', '.join(model_names)}.")
    elif "text" not in dataset.items or not dataset.items["text"].str.len_bytes().sum():
        warn(f"The items have no text, so {unused}. Give it in the column `text` of {option('items')}.")
    else:
        return dataset.items["text"]
    return None


def as_json(value: Any) -> Any:
    """An argument as run.json records it. Frames and clients are recorded by their type."""
    match value:
        case str() | int() | float():
            return value
        case PathLike():
            return fspath(value)
        case Scheme():
            return {"name": value.name, "labels": list(value.labels)}
        case list() | tuple():
            return [as_json(element) for element in value]
        case dict():
            return {str(key): as_json(element) for key, element in value.items()}
    return f"<{type(value).__name__}>"
