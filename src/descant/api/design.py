"""`descant design`: from items and a scheme to a study folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import polars as pl

from descant.core.errors import InputError, option, warn
from descant.core.scheme import Scheme, choose_scheme
from descant.io.files import Loader
from descant.io.lexicon import read_lexicon
from descant.io.options import Source, several
from descant.io.result import Result
from descant.io.side_tables import ALIAS
from descant.io.writing import Content, write_files
from descant.screening.attention import controls_needed
from descant.study.design.choices import choose_budget, choose_question, in_language, language_of
from descant.study.design.controls import choose_controls
from descant.study.design.disguise import disguise
from descant.study.design.edits import WRITER, Edits, read_edits
from descant.study.design.items import load_items, most_varied
from descant.study.design.media import copied, locate_media
from descant.study.design.sequence import sequence
from descant.study.folder import submission_plan
from descant.study.items import is_story
from descant.study.settings import Settings, checked_settings
from descant.study.store import database


@dataclass(frozen=True, eq=False, repr=False)
class Design(Result):
    settings: Settings
    items: pl.DataFrame
    controls: pl.DataFrame
    media: dict[str, Path]  # files to copy, by their names in the study folder
    inputs: tuple[str, ...]
    reading: str  # which column was taken for what
    edits: Edits

    shown = ("items", "controls", "sequence")
    writer = WRITER

    @cached_property
    def sequence(self) -> pl.DataFrame:
        return sequence(self.items, self.controls, self.settings)

    def facts(self) -> dict[str, Any]:
        budget, question = self.settings.budget, self.settings.question
        plan = submission_plan(self.settings, self.items, self.controls)
        length, met = plan.length, plan.controls
        return {
            "items": int(self.items["ask"].sum()),
            "controls": self.controls["item"].n_unique(),
            "places": budget.places,
            "questions_per_person": length,
            "controls_per_person": met,
            "controls_needed": controls_needed(len(question.labels)),
            "real_answers": budget.places * (length - met),
            "control_answers": budget.places * met,
            "reading": self.reading,
            "added_cost": met / (length - met),
        }

    def summary(self) -> str:
        run = self.facts()
        lines = [
            f"{run['items']:,} {'lines' if self.settings.is_story(self.items) else 'items'}, "
            f"{self.settings.budget.answers_per_item} answers each: "
            f"{run['places']:,} people answer {run['questions_per_person']:,} questions each.",
            self.reading,
        ]
        if revised := self.edits.revised:
            kept = "".join(f"; {name} = {value!r}" for name, value in self.edits.kept.items())
            lines.append(f"Kept your edits to {' and '.join(revised)}{kept}.")
        if not run["controls_per_person"]:
            return "\n".join([*lines, "There are no controls, so only impossible speed can screen anyone."])
        lines += [
            f"Controls add {run['control_answers']:,} answers to {run['real_answers']:,}: "
            f"{run['added_cost']:.0%} more cost.",
            f"Each person meets {run['controls_per_person']:,} controls; "
            f"it takes {run['controls_needed']} to catch nine in ten of those who guess.",
            f"Review the {run['controls']:,} controls in controls.csv: nobody should dispute their keys.",
        ]
        if ALIAS in self.items:
            lines.append(
                f"sequence.csv has new ids, to hide the controls. {option('items', 'items.csv')} restores yours."
            )
        return "\n".join(lines)

    def files(self) -> dict[str, Content]:
        tables = {"items.csv": self.items, "controls.csv": self.controls, "sequence.csv": self.sequence}
        return self.edits.files(self.settings) | tables

    def write(self, out: str | PathLike[str]) -> Path:
        """Write the study folder, unless it holds a study that has been served."""
        folder = Path(out).expanduser()
        if database.exists(folder):
            raise InputError(f"{folder} has been served, and may hold answers. Design in another folder.")
        is_same_folder = self.edits.folder and self.edits.folder.resolve() == folder.resolve()
        revised = self.edits.revised if is_same_folder else []
        with copied(self.media, folder):
            return write_files(folder, self.files(), self.inputs, writer=self.writer, revised=revised)


def as_ratio(ratio: float | str) -> float:
    """0.2, '1/5' or '20%'."""
    text = str(ratio).strip().replace(",", ".")
    try:
        return float(Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"The control ratio {text!r} is not a number. Write it as 0.2, 1/5 or 20%.") from None


def design(
    items: Source | Sequence[str],
    scheme: str | Scheme | None = None,
    control_ratio: float | str = 0.2,
    *,
    labels: Sequence[str] = (),
    controls: Source | None = None,
    kind: str | None = None,
    answers_per_item: int = 5,
    questions_per_person: int = 50,
    lexicons: Sequence[Source] = (),
    select: int | None = None,
    title: str = "Study",
    language: Literal["en", "ja"] | None = None,
    seed: int = 0,
    scale: str | None = None,
    column: Sequence[str] = (),
    encoding: str | None = None,
    keep_edits_in: str | PathLike[str] | None = None,
) -> Design:
    """Design a study: its settings, its controls, and the order of everyone's questions.

    Args:
        items: A table of items, a file with one on each line, or a list of texts.
        scheme: "plutchik", "ekman", "nakamura", "nakamura-ja", or a `Scheme`.
        control_ratio: Controls as a share of all questions, up to a half: 0.2, "1/5" or "20%".
        labels: Your own labels, alone or added to the scheme's.
        controls: Your own controls, with the columns `labels` and `text`, in place of written ones.
        kind: "multi", "single" or "ratings". By default "multi" for stories and Nakamura's scheme, else "single".
        answers_per_item: Each from a different person.
        questions_per_person: Controls included; shortened so that nobody gets an item twice.
        lexicons: The lexicons for `select`.
        select: Keep this many terms, those whose emotions vary most in the lexicons.
        title: Shown to participants.
        language: Of the built-in wording and controls; by default that of the items.
        seed: Fixes every shuffle.
        scale: The points of ratings, such as "1:5", "-3:3" or "1:9:bipolar".
        column: Which column is which, as in ["text=Dialogue"]; "speaker=" takes none for that role.
        encoding: Of files that are not UTF-8.
        keep_edits_in: A study folder whose edits to study.toml and controls.csv are to be kept.

    Returns:
        The design. Its `write(folder)` makes the study folder.

    Example:
        >>> study = descant.design(["gift", "war", "rain", "exam", "home"], "plutchik", control_ratio=0.5)
        >>> study.facts()["places"]
        5
    """
    chosen, ratio = choose_scheme(scheme, labels), as_ratio(control_ratio)
    if chosen is None:
        raise InputError(
            f"A study needs labels. Give {option('scheme', 'plutchik')} or another, or {option('labels')}."
        )
    if bool(lexicons) != (select is not None):
        raise InputError(f"{option('select')} keeps the terms whose emotions vary most in each lexicon. Give both.")
    if min(answers_per_item, questions_per_person, 1 if select is None else select) < 1:
        raise InputError("The numbers of answers, questions and selected terms must be 1 or more.")
    loader, edits = Loader(encoding), read_edits(Path(keep_edits_in).expanduser() if keep_edits_in else None)
    table, reading = load_items(items, several(column), loader)
    if select:
        table = most_varied(table, [read_lexicon(lexicon, chosen, loader) for lexicon in lexicons], select)

    edits.choose("title", title, "Study")
    edits.choose("seed", seed, 0)
    language = edits.choose("language", language or language_of(table, chosen), derived=not language)
    edits.choose("pages.layout", "story" if is_story(table) else "terms", derived=True)
    choose_question(edits, table, in_language(chosen, language), kind, scale, language)
    choose_budget(edits, int(table["ask"].sum()), ratio, answers_per_item, questions_per_person)
    settings = checked_settings(edits.document().unwrap(), "The design")

    media: dict[str, Path] = {}
    checks = choose_controls(controls, table, settings, edits, loader, media)
    table, checks = disguise(table, checks, settings.is_story(table), settings.seed)
    result = Design(settings, locate_media(table, items, media), checks, media, tuple(loader.files), reading, edits)
    advise(result)
    return result


def advise(study: Design) -> None:
    run = study.facts()
    question = study.settings.question
    is_bipolar = question.scale and any(question.scale.for_label(label).bipolar for label in question.labels)
    if is_bipolar and "lowest" not in study.settings.wording.model_fields_set:
        warn("The scale runs between opposites. Name its ends in study.toml: `lowest` and `highest` under [wording].")
    if not study.settings.controls.ratio:
        return
    if run["controls_per_person"] < run["controls_needed"]:
        warn(
            f"Each person meets only {run['controls_per_person']} controls, and the screen needs "
            f"{run['controls_needed']}. Raise {option('control_ratio')} or {option('questions_per_person')}."
        )
    if "media" in study.items and "media" not in study.controls:
        warn(f"Only the items have media, so the controls stand out. Give your own with {option('controls')}.")
