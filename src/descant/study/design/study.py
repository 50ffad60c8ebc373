"""`descant design`: from items and a scheme to a study folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import ValidationError

from descant.core.display import Displayed
from descant.core.errors import InputError, warn
from descant.core.scheme import Scheme, choose_scheme
from descant.io.files import Loader
from descant.io.files.sheet import listing
from descant.io.lexicon import read_lexicon
from descant.io.options import Source
from descant.io.side_tables import ALIAS
from descant.io.writing import write_files
from descant.screening.attention import controls_needed
from descant.study import database
from descant.study.design.commented import commented_toml
from descant.study.design.controls import COLUMNS, given_controls, written_controls
from descant.study.design.disguise import disguise
from descant.study.design.injection import control_count
from descant.study.design.items import is_story, load_items, most_varied
from descant.study.design.media import copied, locate_media
from descant.study.design.sequence import sequence
from descant.study.settings import Settings

MAX_QUESTIONS = 20_000_000


@dataclass(frozen=True, eq=False)
class Design(Displayed):
    settings: Settings
    items: pl.DataFrame
    controls: pl.DataFrame
    media: dict[str, Path]  # files to copy, by their names in the study folder
    inputs: tuple[str, ...]

    @cached_property
    def sequence(self) -> pl.DataFrame:
        return sequence(self.items, self.controls, self.settings)

    @cached_property
    def run(self) -> dict[str, Any]:
        budget, question = self.settings.budget, self.settings.question
        met = control_count(budget.questions_per_person, self.settings.controls.ratio)
        return {
            "items": int(self.items["ask"].sum()),
            "controls": self.controls["item"].n_unique(),
            "places": budget.places,
            "questions_per_person": budget.questions_per_person,
            "controls_per_person": met,
            "controls_needed": controls_needed(len(question.labels)),
            "real_answers": budget.places * (budget.questions_per_person - met),
            "control_answers": budget.places * met,
            "added_cost": met / (budget.questions_per_person - met),
        }

    def summary(self) -> str:
        run = self.run
        lines = [
            f"{run['items']:,} {'lines' if is_story(self.items) else 'items'}, "
            f"{self.settings.budget.answers_per_item} answers each: "
            f"{run['places']:,} people answer {run['questions_per_person']:,} questions each."
        ]
        if not run["controls_per_person"]:
            return f"{lines[0]}\nThere are no controls, so only impossible speed can screen anyone."
        lines += [
            f"Controls add {run['control_answers']:,} answers to {run['real_answers']:,}: "
            f"{run['added_cost']:.0%} more cost.",
            f"Each person meets {run['controls_per_person']:,} controls; "
            f"it takes {run['controls_needed']} to catch nine in ten of those who guess.",
            f"Review the {run['controls']:,} controls in controls.csv: nobody should dispute their keys.",
        ]
        if ALIAS in self.items:
            lines.append("sequence.csv hides the controls among new ids. Give items.csv as --items to get yours back.")
        return "\n".join(lines)

    def write(self, out: str | PathLike[str]) -> Path:
        """Write the study folder, unless it holds a study that has been served."""
        folder = Path(out).expanduser()
        if (folder / database.NAME).exists():
            raise InputError(f"{folder} holds a study that has been served and may have answers. Choose another --out.")
        tables = {"items.csv": self.items, "controls.csv": self.controls, "sequence.csv": self.sequence}
        with copied(self.media, folder):
            return write_files(
                folder, {"study.toml": commented_toml(self.settings)} | tables, self.inputs, writer="design"
            )


def as_ratio(ratio: float | str) -> float:
    """0.2, '1/5' or '20%'."""
    text = str(ratio).strip().replace(",", ".")
    try:
        return float(Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"The control ratio {text!r} is not a number. Write it as 0.2, 1/5 or 20%.") from None


def submission_length(wanted: int, ratio: float, items: int) -> int:
    """The longest submission, up to the wanted length, in which nobody gets an item twice."""
    lengths = reversed(range(1, min(wanted, 2 * items) + 1))
    return next(length for length in lengths if length - control_count(length, ratio) <= items)


def design(
    items: Source | Sequence[str],
    scheme: str | Scheme | None = None,
    control_ratio: float | str = 0.2,
    *,
    labels: Sequence[str] = (),
    controls: Source | None = None,
    kind: Literal["multi", "single", "ratings"] | None = None,
    answers_per_item: int = 5,
    questions_per_person: int = 50,
    lexicons: Sequence[Source] = (),
    select: int | None = None,
    title: str = "Study",
    language: Literal["en", "ja"] | None = None,
    seed: int = 0,
) -> Design:
    """Design a study; `.write(folder)` makes its folder. docs/design.md describes the options."""
    chosen, ratio = choose_scheme(scheme, labels), as_ratio(control_ratio)
    if chosen is None:
        raise InputError("A study needs labels. Give --scheme, such as plutchik or nakamura, or --labels for each.")
    if bool(lexicons) != (select is not None):
        raise InputError("--select N keeps the N terms whose emotions vary most in each --lexicon. Give both.")
    if min(answers_per_item, questions_per_person, 1 if select is None else select) < 1:
        raise InputError("The numbers of answers, questions and selected terms must be 1 or more.")
    loader = Loader()
    table = load_items(items, loader)
    if select:
        table = most_varied(table, [read_lexicon(lexicon, chosen, loader) for lexicon in lexicons], select)

    asked = int(table["ask"].sum())
    length = submission_length(questions_per_person, ratio, asked)
    places = -(-asked * answers_per_item // (length - control_count(length, ratio)))
    if places * length > MAX_QUESTIONS:
        raise InputError(f"The study has {places * length:,} questions, and the limit is {MAX_QUESTIONS:,}. Split it.")
    kind = kind or ("multi" if chosen.neutral or is_story(table) else "single")
    if kind == "multi" and not chosen.neutral:
        chosen = replace(chosen, neutral=("none of these",))
    language = language or language_of(table, chosen)
    question = {"kind": kind, "scheme": chosen.name, "labels": chosen.labels, "neutral": next(iter(chosen.neutral), "")}
    budget = {"answers_per_item": answers_per_item, "questions_per_person": length, "places": places}
    general = {"title": title, "language": language, "seed": seed, "controls": {"ratio": ratio}}
    try:
        settings = Settings.model_validate(general | {"question": question, "budget": budget})
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{fault['loc'][-1]}: {fault['msg'].removeprefix('Value error, ')}") from None

    table, checks = disguise(table, choose_controls(controls, table, settings, chosen, loader), seed)
    media: dict[str, Path] = {}
    table = locate_media(table, items, media)
    checks = locate_media(checks, controls, media)
    result = Design(settings, table, checks, media, tuple(loader.files))
    advise(result)
    return result


def language_of(items: pl.DataFrame, scheme: Scheme) -> Literal["en", "ja"]:
    in_kana = "text" in items and 2 * items["text"].str.contains(r"[\p{Hiragana}\p{Katakana}]").sum() > len(items)
    return "ja" if in_kana or scheme.name == "nakamura-ja" else "en"


def choose_controls(
    given: Source | None, items: pl.DataFrame, settings: Settings, scheme: Scheme, loader: Loader
) -> pl.DataFrame:
    if given is not None:
        return given_controls(loader.load(given, "controls"), items, scheme)
    if not settings.controls.ratio:
        return pl.DataFrame(schema=dict.fromkeys(COLUMNS, pl.String))
    controls = written_controls(items, scheme, settings.language)
    if bare := [label for label in scheme.labels if label not in controls["labels"]]:
        warn(f"There are no controls for {listing(bare)}. Add your own with --controls.")
    return controls


def advise(study: Design) -> None:
    run = study.run
    if not study.settings.controls.ratio:
        return
    if run["controls_per_person"] < run["controls_needed"]:
        warn(
            f"Each person meets only {run['controls_per_person']} controls, and the screen needs "
            f"{run['controls_needed']}. Raise --control-ratio or --questions-per-person."
        )
    if "media" in study.items and "media" not in study.controls:
        warn("The items have media and the controls have none, so they stand out. Give your own with --controls.")
