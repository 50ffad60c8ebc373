"""The settings that a design works out from its items and options."""

import math
from typing import Literal

import polars as pl

from descant.core.errors import InputError, option, warn
from descant.core.scale import parse_scale
from descant.core.scheme import SCHEMES, Scheme, choose_scheme
from descant.kinds import KINDS
from descant.study.dealing import longest_plan
from descant.study.design.edits import Edits
from descant.study.design.terms import FEELINGS
from descant.study.items import is_japanese, is_story
from descant.study.settings import built_in_wording
from descant.study.settings.questions import KIND_SETTINGS

MAX_QUESTIONS = 20_000_000


def choose_question(
    edits: Edits, items: pl.DataFrame, scheme: Scheme, kind: str | None, scale: str | None, language: str
) -> None:
    usual = "multi" if scheme.neutral or is_story(items) else "single"
    kind = edits.choose("question.kind", kind or ("ratings" if scale else usual), derived=not (kind or scale))
    if scale:
        if kind in KIND_SETTINGS and "lowest" not in KIND_SETTINGS[kind].defining:
            raise InputError(f"{option('scale')} is for ratings. Leave it out, or give {option('kind', 'ratings')}.")
        for name, value in zip(("lowest", "highest", "bipolar"), parse_scale(scale), strict=True):
            if value is not None:
                edits.choose(f"question.{name}", value)
    edits.choose("question.scheme", scheme.name, derived=True)
    edits.choose("question.labels", list(scheme.labels))
    none = built_in_wording(language)["none"].lower() if kind in KINDS and not KINDS[kind].fewest_labels else ""
    edits.choose("question.neutral", next(iter(scheme.neutral), none), derived=True)


def choose_budget(edits: Edits, items: int, ratio: float, answers_per_item: int, questions_per_person: int) -> None:
    ratio = edits.choose("controls.ratio", ratio, 0.2)
    answers = items * edits.choose("budget.answers_per_item", answers_per_item, 5)
    length = longest_plan(questions_per_person, ratio, items).length
    length = edits.choose("budget.questions_per_person", length, derived=questions_per_person == 50)
    plan = longest_plan(length, ratio, items)
    needed = math.ceil(answers / plan.real)
    places = edits.choose("budget.places", needed, derived=True)
    if places < needed:
        warn(f"study.toml keeps your {places:,} places, but it takes {needed:,} to give every item its answers.")
    if (total := places * plan.length) > MAX_QUESTIONS:
        raise InputError(f"The study has {total:,} questions, and the limit is {MAX_QUESTIONS:,}. Split it.")


def language_of(items: pl.DataFrame, scheme: Scheme) -> Literal["en", "ja"]:
    has_japanese_labels = any(label in FEELINGS["ja"] for label in scheme.labels)
    return "ja" if has_japanese_labels or is_japanese(items) else "en"


def in_language(scheme: Scheme, language: str) -> Scheme:
    """The scheme with its options in the pages' language. The owner's own labels stand as they are."""
    if scheme.name not in SCHEMES or (scheme.name == "nakamura-ja") == (language == "ja"):
        return scheme
    if not scheme.name.startswith("nakamura"):
        raise InputError(
            f"The scheme {scheme.name} has English labels, and the pages would be in Japanese. Give Japanese ones with "
            f"{option('labels')}, or use {option('scheme', 'nakamura-ja')} or {option('language', 'en')}."
        )
    other = "nakamura-ja" if language == "ja" else "nakamura"
    warn(f"The scheme is {other}, so that the options are in the language of the pages.")
    return choose_scheme(other, scheme.labels) or scheme
