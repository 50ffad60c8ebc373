"""`descant design`: from items and a scheme to a study folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import polars as pl

from descant.core.errors import InputError, option, warn
from descant.core.keywords import check_positive, check_whole, refuse_given
from descant.core.paths import user_path
from descant.core.phrases import count
from descant.core.scheme import Scheme, choose_scheme
from descant.io.files import Loader
from descant.io.lexicon import read_lexicon
from descant.io.options import Source, several
from descant.io.result import Result
from descant.io.side_tables import ALIAS
from descant.io.writing import FileContent, write_files
from descant.screening.mixture import controls_needed
from descant.study.design.choices import (
    choose_language,
    choose_places,
    choose_plan,
    choose_question,
    choose_start,
)
from descant.study.design.controls import choose_controls, options_of_controls
from descant.study.design.costs import USUAL_FEE, USUAL_TAX, Costs, estimated_minutes, fair_reward
from descant.study.design.disguise import disguise
from descant.study.design.draft import WRITER, Draft, open_draft
from descant.study.design.items import load_items, most_varied, with_other_columns
from descant.study.design.media import copied, locate_media
from descant.study.design.sequence import sequence
from descant.study.items import is_story
from descant.study.settings import Settings
from descant.study.stimuli import Stimuli, stimuli_type
from descant.study.store import database


@dataclass(frozen=True, eq=False, repr=False)
class Design(Result):
    settings: Settings
    stimuli: Stimuli
    controls: pl.DataFrame
    media: dict[str, Path]  # files to copy, by their names in the study folder
    inputs: tuple[str, ...]
    reading: str  # which column was taken for what
    draft: Draft
    other_columns: pl.DataFrame  # item, and the columns of the owner's sheet that a study does not read
    costs: Costs | None = None

    shown = ("items", "controls", "tuples", "sequence")
    writer = WRITER

    @property
    def items(self) -> pl.DataFrame:
        return self.stimuli.items

    @property
    def tuples(self) -> pl.DataFrame | None:
        return self.stimuli.tuples

    @cached_property
    def sequence(self) -> pl.DataFrame:
        return sequence(self.stimuli, self.controls, self.settings)

    def facts(self) -> dict[str, Any]:
        places, plan = self.settings.budget.places, self.stimuli.plan(self.settings, self.controls)
        return {
            **self.stimuli.facts(),
            "controls": self.controls["item"].n_unique(),
            "places": places,
            "questions_per_person": plan.length,
            "controls_per_person": plan.controls,
            "controls_needed": controls_needed(options_of_controls(self.controls, self.settings)),
            "real_answers": places * plan.real,
            "control_answers": places * plan.controls,
            "reading": self.reading,
            "added_cost": plan.controls / plan.real,
            **(self.costs.facts(places) if self.costs else {}),
        }

    def summary(self) -> str:
        run = self.facts()
        lines = [
            f"{self.stimuli.describe()}, {self.settings.budget.answers_per_item} answers each: "
            f"{run['places']:,} people answer {run['questions_per_person']:,} questions each.",
            self.reading,
        ]
        if len(names := [question.name for question in self.settings.questions]) > 1:
            lines.append(f"Each asks for: {', '.join(names)}.")
        if self.costs:
            lines.append(self.costs.describe(run["places"]))
        if revised := self.draft.revised:
            kept = "".join(f"; {name} = {value!r}" for name, value in self.draft.kept.items())
            lines.append(f"Kept your edits to {' and '.join(revised)}{kept}.")
        if not run["controls_per_person"]:
            return "\n".join([*lines, "There are no controls, so only impossible speed can screen anyone."])
        lines += [
            f"Controls add {run['control_answers']:,} answers to {run['real_answers']:,}: "
            f"{run['added_cost']:.0%} more cost.",
            f"Each person meets {count(run['controls_per_person'], 'control')}; "
            f"it takes {run['controls_needed']} to catch nine in ten of those who guess.",
            f"Review the {run['controls']:,} controls in controls.csv: nobody should dispute their keys.",
        ]
        if ALIAS in self.items:
            lines.append(
                f"sequence.csv has new ids, to hide the controls. {option('items', 'items.csv')} restores yours."
            )
        return "\n".join(lines)

    def files(self) -> dict[str, FileContent]:
        items = with_other_columns(self.items, self.other_columns)
        tables = {"items.csv": items, "controls.csv": self.controls, "sequence.csv": self.sequence}
        return self.draft.files(self.settings) | tables | {"tuples.csv": self.tuples}

    def write(self, out: str | PathLike[str]) -> Path:
        """Write the study folder, unless it holds a study that has been served."""
        folder = user_path(out)
        if database.exists(folder):
            raise InputError(f"{folder} has been served, and may hold answers. Design in another folder.")
        is_same_folder = self.draft.folder and self.draft.folder.resolve() == folder.resolve()
        revised = self.draft.revised if is_same_folder else []
        with copied(self.media, folder):
            return write_files(folder, self.files(), self.inputs, writer=self.writer, revised=revised)


def as_share(share: float | str, name: str) -> float:
    """0.2, '1/5' or '20%'."""
    text = str(share).strip().replace(",", ".")
    try:
        return float(Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    except (ValueError, ArithmeticError):
        raise InputError(f"{option(name, text)} is not a number. Write it as 0.2, 1/5 or 20%.") from None


def design(
    items: Source | Sequence[str],
    scheme: str | Scheme | None = None,
    control_ratio: float | str | None = None,
    *,
    labels: Sequence[str] = (),
    controls: Source | None = None,
    kind: str | None = None,
    answers_per_item: int | None = None,
    questions_per_person: int | None = None,
    lexicons: Sequence[Source] = (),
    select: int | None = None,
    title: str | None = None,
    language: Literal["en", "ja"] | None = None,
    seed: int | None = None,
    template: str | PathLike[str] | None = None,
    tuple_size: int | None = None,
    tuples_per_item: int | None = None,
    budget: float | None = None,
    currency: str | None = None,
    hourly_rate: float | None = None,
    minutes: float | None = None,
    fee: float | str | None = None,
    tax: float | str | None = None,
    scale: str | None = None,
    column: Sequence[str] = (),
    encoding: str | None = None,
    keep_edits_in: str | PathLike[str] | None = None,
) -> Design:
    """Design a study: its settings, its controls, and the order of everyone's questions.

    Args:
        items: A table of items, a file with one on each line, or a list of texts.
        scheme: "plutchik", "ekman", "nakamura", "nakamura-ja", or a `Scheme`.
        control_ratio: Controls as a share of all questions, up to a half: 0.2, "1/5" (the default) or "20%".
        labels: Your own labels, alone or added to the scheme's. For comparisons, the dimensions.
        controls: Your own controls, with the columns `labels` and `text`, in place of written ones.
        kind: "multi", "single", "ratings" or "comparison". By default "multi" for stories and Nakamura's scheme,
            else "single".
        answers_per_item: Each from a different person; by default 5.
        questions_per_person: Controls included; by default 50, shortened so that nobody gets an item twice.
        lexicons: The lexicons for `select`.
        select: Keep this many terms, those whose emotions vary most in the lexicons.
        title: Shown to participants.
        language: Of the built-in wording and controls; by default that of the items.
        seed: Fixes every shuffle.
        template: A ready study, such as "emotion-intensity" or "vad", or an earlier study's folder or study.toml.
            The other keywords override it.
        tuple_size: For comparisons, how many items are shown together, from 2 to 8; by default 4.
        tuples_per_item: For comparisons; by default enough to show each item eight times, and at least 2.
        budget: The money to spend, from which the places and the answers for each item follow.
        currency: Of the budget and rewards; by default "GBP".
        hourly_rate: What people are paid; by default 9 GBP or 12 USD.
        minutes: How long a submission takes; by default a rough estimate.
        fee: The panel's fee as a share of the rewards; by default a third.
        tax: The tax as a share of that fee; by default 20%.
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
    check_whole(1, answers_per_item=answers_per_item, questions_per_person=questions_per_person, select=select)
    check_whole(1, tuple_size=tuple_size, tuples_per_item=tuples_per_item)
    check_positive(budget=budget, hourly_rate=hourly_rate, minutes=minutes)
    if budget is None:
        reason = f"is for working back from {option('budget')}. Give that too."
        refuse_given(reason, hourly_rate=hourly_rate, minutes=minutes, fee=fee, tax=tax)
    if bool(lexicons) != (select is not None):
        raise InputError(f"{option('select')} keeps the terms whose emotions vary most in each lexicon. Give both.")

    loader, draft = Loader(encoding), open_draft(user_path(keep_edits_in) if keep_edits_in else None)
    chosen = choose_start(draft, template, choose_scheme(scheme, several(labels)), kind, tuple_size)
    table, others, reading = load_items(items, several(column), loader)
    draft.choose("title", title, "Study")
    draft.choose("seed", seed, 0)
    draft.choose("pay.currency", currency and currency.upper(), "GBP")
    draft.choose("pages.layout", None, "story" if is_story(table) else "terms")
    choose_question(draft, table, chosen, kind, scale, choose_language(draft, language, table, chosen))
    draft.choose("budget.places", None, 1)  # until it is worked out
    settings = draft.checked()

    if select:
        scheme = chosen or settings.question.as_scheme()
        table = most_varied(table, [read_lexicon(lexicon, scheme, loader) for lexicon in lexicons], select)
    stimuli = stimuli_type(settings).design(table, settings, tuples_per_item)
    ratio = None if control_ratio is None else as_share(control_ratio, "control_ratio")
    plan, costs = choose_plan(draft, stimuli.n_asked, ratio, questions_per_person), None
    if budget:
        minutes = draft.choose("pay.minutes", minutes, 0) or estimated_minutes(settings, stimuli, plan)
        draft.forget("pay.reward")
        reward = draft.choose("pay.reward", None, fair_reward(minutes, hourly_rate, settings))
        fee = USUAL_FEE if fee is None else as_share(fee, "fee")
        tax = USUAL_TAX if tax is None else as_share(tax, "tax")
        costs = Costs(budget, reward, fee, tax, minutes, settings.pay.currency)
    choose_places(draft, stimuli.n_asked, plan, answers_per_item, costs)
    settings = draft.checked()

    media: dict[str, Path] = {}
    checks = choose_controls(controls, stimuli, settings, draft, loader, media)
    stimuli, checks = disguise(stimuli, checks, settings.seed)
    stimuli = replace(stimuli, items=locate_media(stimuli.items, items, media))
    result = Design(settings, stimuli, checks, media, tuple(loader.files), reading, draft, others, costs)
    advise(result)
    return result


def advise(study: Design) -> None:
    run = study.facts()
    for question in study.settings.questions:
        is_bipolar = question.scale and any(question.scale.for_label(label).bipolar for label in question.labels)
        if is_bipolar and not question.points and "lowest" not in study.settings.wording.model_fields_set:
            warn(f"The scale of {question.name!r} runs between opposites. Name its ends with `points` in study.toml.")
    if not study.settings.controls.ratio:
        return
    if run["controls_per_person"] < run["controls_needed"]:
        warn(
            f"Each person meets only {count(run['controls_per_person'], 'control')}, and the screen needs "
            f"{run['controls_needed']}. Raise {option('control_ratio')} or {option('questions_per_person')}."
        )
    if "media" in study.items and "media" not in study.controls:
        warn(f"Only the items have media, so the controls stand out. Give your own with {option('controls')}.")
