"""The settings that a design works out from its items and options."""

import math
import re
from collections.abc import Sequence
from os import PathLike
from typing import Any

import polars as pl

from descant.core.errors import InputError, option, warn
from descant.core.keywords import refuse_given
from descant.core.scale import parse_scale
from descant.core.scheme import SCHEMES, Scheme, choose_scheme, fold
from descant.kinds import KINDS
from descant.kinds.comparison import USUAL_TUPLE
from descant.study.design.costs import Costs
from descant.study.design.draft import Draft, locate
from descant.study.design.templates import NAMES, read_template, template_controls
from descant.study.items import is_japanese, is_story
from descant.study.plan import SubmissionPlan, longest_plan
from descant.study.settings import built_in_wording
from descant.study.settings.questions import KIND_SETTINGS, MOST_BUTTONS
from descant.study.stimuli.control_texts import FEELINGS, VALENCE_NAMES

MAX_TURNS = 20_000_000
# For pairs, and for larger tuples.
PROMPTS = ("Which is more associated with {}?", "Which is most associated with {}, and which least?")
VALENCE_PROMPTS = ("Which is more positive?", "Which is the most positive, and which the least?")


def choose_start(
    draft: Draft, template: str | PathLike[str] | None, scheme: Scheme | None, kind: str | None, tuple_size: int | None
) -> Scheme | None:
    """Gives the draft its template, and returns the first question's scheme if that is still to be written out."""
    if template:
        refuse_given(
            "cannot go with a template, which says what is asked. Leave it out.", kind=kind, tuple_size=tuple_size
        )
        draft.start_from(read_template(template))
        draft.ready_controls = None if scheme else template_controls(template)
        return scheme or (None if draft.preset("question.labels") else SCHEMES.get(draft.preset("question.scheme")))
    if not scheme:
        if not draft.start_from_own():
            raise InputError(
                f"A study needs labels. Give {option('scheme', 'plutchik')} or another, {option('labels')}, or a ready "
                f"study with {option('template')}: {', '.join(NAMES)}."
            )
        draft.choose_if_given("question.tuple_size", tuple_size, USUAL_TUPLE)
    elif tuple_size or kind == "comparison":
        draft.start_from(comparison_template(scheme.labels, tuple_size or USUAL_TUPLE))
        return None
    return scheme


def comparison_template(dimensions: Sequence[str], size: int) -> dict[str, Any]:
    """One question for each dimension."""
    questions = []
    for name in dimensions:
        prompts = VALENCE_PROMPTS if fold(name) in VALENCE_NAMES else PROMPTS
        question = {"name": re.sub(r"\W+", "-", name).strip("-"), "kind": "comparison", "tuple_size": size}
        questions.append(question | {"prompt": prompts[size > 2].format(name)})
    return {"language": "en", "question": questions}


def choose_language(draft: Draft, given: str | None, items: pl.DataFrame, scheme: Scheme | None) -> str:
    if given and draft.preset("language") not in (None, given) and draft.preset("question.prompt") and not draft.text:
        raise InputError(
            f"The questions' words are not in the language {given}. Leave out {option('language')}, and then translate "
            "them and set `language` in study.toml."
        )
    has_japanese_labels = scheme and any(label in FEELINGS["ja"] for label in scheme.labels)
    return draft.choose("language", given, "ja" if has_japanese_labels or is_japanese(items) else "en")


def choose_question(
    draft: Draft, items: pl.DataFrame, scheme: Scheme | None, kind: str | None, scale: str | None, language: str
) -> None:
    usual = "multi" if not scheme or scheme.neutral or is_story(items) else "single"
    kind = draft.choose("question.kind", kind or ("ratings" if scale else None), usual)
    if scale:
        if kind in KIND_SETTINGS and "lowest" not in KIND_SETTINGS[kind].defining:
            raise InputError(f"{option('scale')} is for ratings. Leave it out, or give {option('kind', 'ratings')}.")
        low, high, bipolar = parse_scale(scale)
        draft.choose("question.lowest", int(low) if low.is_integer() else low, 0)
        draft.choose("question.highest", int(high) if high.is_integer() else high, 4)
        draft.choose("question.slider", None, high - low >= MOST_BUTTONS)
        draft.choose_if_given("question.bipolar", bipolar, False)
    if scheme:
        scheme = in_language(scheme, language)
        if draft.template:
            forget_labels(draft.template, scheme)
        draft.choose("question.scheme", None, scheme.name)
        draft.choose("question.labels", list(scheme.labels), [])
        none = built_in_wording(language)["none"].lower() if kind in KINDS and not KINDS[kind].fewest_labels else ""
        draft.choose("question.neutral", None, next(iter(scheme.neutral), none))


def forget_labels(template: dict[str, Any], scheme: Scheme) -> None:
    """Takes from a template what it says of labels that the scheme lacks."""
    question, _ = locate(template, "question.labels")
    earlier = question.get("labels") or getattr(SCHEMES.get(question.get("scheme")), "labels", ())
    question.pop("scheme", None)
    for name in ("definitions", "examples"):
        if name in question:
            question[name] = {label: said for label, said in question[name].items() if label in scheme.labels}
    if not set(earlier) <= set(scheme.labels):
        template.get("training", {}).pop("practice", None)


def choose_plan(draft: Draft, items: int, ratio: float | None, length: int | None) -> SubmissionPlan:
    ratio = draft.choose("controls.ratio", ratio, 0.2)
    longest = longest_plan(length or draft.preset("budget.questions_per_person") or 50, ratio, items).length
    draft.forget("budget.questions_per_person")
    return longest_plan(draft.choose("budget.questions_per_person", length and longest, longest), ratio, items)


def choose_places(
    draft: Draft, items: int, plan: SubmissionPlan, answers_per_item: int | None, costs: Costs | None
) -> None:
    if costs:
        affordable = costs.places * plan.real // items
        if affordable < (answers_per_item or 1):
            least = math.ceil(items * (answers_per_item or 1) / plan.real) * costs.per_person
            raise InputError(
                f"Giving each item {answers_per_item or 1} answers costs {math.ceil(least):,} {costs.currency}. "
                f"Raise {option('budget')}, or ask less."
            )
        answers_per_item = answers_per_item or affordable
    needed = math.ceil(items * draft.choose("budget.answers_per_item", answers_per_item, 5) / plan.real)
    places = draft.choose("budget.places", None, needed)
    if places < needed:
        warn(f"study.toml keeps your {places:,} places, but it takes {needed:,} to give every item its answers.")
    if costs and places > costs.places:
        raise InputError(
            f"The budget pays for {costs.places:,} people, and study.toml has {places:,} places. Change one."
        )
    if (total := places * plan.length) > MAX_TURNS:
        raise InputError(f"The study has {total:,} questions, and the limit is {MAX_TURNS:,}. Split it.")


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
