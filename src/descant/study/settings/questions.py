"""The questions about each item, and those about the annotator."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from descant.core.dataset import SEPARATOR
from descant.core.scale import Scale
from descant.core.scheme import SCHEMES, Scheme, fold
from descant.study.settings.section import Section

MOST_BUTTONS, MOST_SLIDER_STEPS = 11, 1_000


class KindSettings(NamedTuple):
    """The settings that a kind of question has, beside those of every kind, and what a study must know of it."""

    defining: tuple[str, ...]  # these must stay as they are once there are answers
    others: tuple[str, ...]
    seconds: float  # a rough guess at the time for one answer, or one rating
    needs_labels: bool = True
    has_offsets: bool = False  # its answers are places in the item's text


LABEL_SETTINGS = ("scheme", "shuffle_options", "definitions", "examples", "labels_from")
KIND_SETTINGS = {
    "multi": KindSettings(("labels",), (*LABEL_SETTINGS, "neutral"), seconds=5),
    "single": KindSettings(("labels",), (*LABEL_SETTINGS, "neutral"), seconds=3),
    "ratings": KindSettings(
        ("labels", "lowest", "highest"), (*LABEL_SETTINGS, "bipolar", "points", "slider"), seconds=3
    ),
    "highlight": KindSettings(("labels",), LABEL_SETTINGS, seconds=10, needs_labels=False, has_offsets=True),
    "text": KindSettings((), ("max_length",), seconds=20, needs_labels=False),
    "comparison": KindSettings(("tuple_size",), ("allow_tie",), seconds=6, needs_labels=False),
}
COMMON_SETTINGS = ("name", "kind", "prompt", "required", "only_if", "when")
# Format 1 wrote these for every kind, so they are ignored where they do not apply.
TOLERATED_SETTINGS = ("neutral", "lowest", "highest")


class Condition(Section):
    question: str
    labels: list[str] = Field(default=[])

    def is_met(self, chosen: Sequence[str]) -> bool:
        """`chosen` are the labels of the answer to that question."""
        return any(label in self.labels for label in chosen) if self.labels else bool(chosen)


class QuestionSettings(Section):
    """What is asked about each item. For several questions, head each one [[question]] and give it a name."""

    name: str = Field(default="labels", description="Names this question's answers and results.")
    kind: str = Field(
        default="multi",
        description="multi: checkboxes. single: one choice. ratings: a scale for each label. highlight: marked words. "
        "text: free text. comparison: the best and worst of a few items.",
    )
    prompt: str = Field(default="", description="The question in words; the built-in one while this is empty.")
    required: bool = Field(default=True, description="Whether it must be answered before going on.")
    only_if: Condition | None = Field(
        default=None,
        description="Ask it only after one of these answers to an earlier question; without labels, after any label.",
        examples=[{"question": "emotions", "labels": ["anger", "fear"]}],
    )
    scheme: str = Field(default="custom", description="The scheme that the labels come from.")
    labels: list[str] = Field(default=[], max_length=200, description="The options, in the order shown.")
    labels_from: str = Field(
        default="",
        description="Offer only the labels that were chosen in this earlier question.",
        examples=["emotions"],
    )
    neutral: str = Field(default="", description="The box that means 'none of these' and excludes the rest.")
    definitions: dict[str, str] = Field(
        default={}, description="What each label means.", examples=[{"joy": "Pleasure at something good."}]
    )
    examples: dict[str, list[str]] = Field(
        default={}, description="Shown with the definitions.", examples=[{"joy": ["We won!"]}]
    )
    shuffle_options: bool = Field(default=False, description="Give each person the options in an order of their own.")
    lowest: int = Field(default=0, description="For ratings: the first point of the scale.")
    highest: int = Field(default=4, description="For ratings: the last point of the scale.")
    bipolar: bool | None = Field(
        default=None,
        description="For ratings: the scale runs between opposites, so items get values and no labels. "
        "Unless set: true for a negative lowest, and for labels such as valence and arousal.",
        examples=[True],
    )
    points: dict[int, str] = Field(
        default={},
        description="For ratings: names for the scale's ends, or for any of its points.",
        examples=[{"0": "Not at all", "4": "Extremely"}],
    )
    slider: bool = Field(default=False, description="For ratings: a slider that starts unset, in place of buttons.")
    max_length: int = Field(default=1_000, ge=1, le=10_000, description="For text: the most characters.")
    tuple_size: int = Field(default=4, ge=2, le=8, description="For comparisons: how many items are shown together.")
    allow_tie: bool = Field(default=False, description="For pairs: offer a tie.")

    @field_validator("name")
    @classmethod
    def check_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w-]{0,39}", name):
            raise ValueError("It names a folder of results, so use 1 to 40 letters, digits, hyphens and underscores.")
        return name

    @field_validator("kind")
    @classmethod
    def check_kind(cls, kind: str) -> str:
        if kind not in KIND_SETTINGS:
            raise ValueError(f"There is no kind {kind!r}. Choose one of {', '.join(KIND_SETTINGS)}.")
        return kind

    @field_validator("labels")
    @classmethod
    def check_labels(cls, labels: list[str]) -> list[str]:
        if any(SEPARATOR in label for label in labels):
            raise ValueError(f"A label cannot contain {SEPARATOR!r}, which joins labels in tables. Rename it.")
        return list(Scheme(tuple(label.strip() for label in labels)).labels)

    @model_validator(mode="after")
    def check(self) -> Self:
        for name, field in type(self).model_fields.items():
            if name not in (*self.applicable, *TOLERATED_SETTINGS) and getattr(self, name) != field.default:
                raise ValueError(f"A question of the kind {self.kind} has no `{name}`. Remove it, or change the kind.")
        if KIND_SETTINGS[self.kind].needs_labels and not self.labels:
            raise ValueError("It has no `labels`. List them, or name a `scheme`.")
        if fold(self.neutral) in map(fold, self.labels):
            raise ValueError(f"{self.neutral!r} is both a label and the neutral box. Remove it from one of them.")
        if not 1 <= self.highest - self.lowest <= (MOST_SLIDER_STEPS if self.slider else MOST_BUTTONS - 1):
            raise ValueError(
                f"A scale has 2 to {MOST_BUTTONS} points, or up to {MOST_SLIDER_STEPS:,} steps with `slider = true`. "
                "Change lowest or highest."
            )
        for point in self.points:
            if point not in self.ratings:
                raise ValueError(f"`points` names {point}, but the scale runs from {self.lowest} to {self.highest}.")
        if self.allow_tie and self.tuple_size > 2:
            raise ValueError("Only a pair can be tied. Set `tuple_size` to 2, or remove `allow_tie`.")
        self.check_offered([*self.definitions, *self.examples], "A definition or example", self.neutral)
        return self

    def check_offered(self, labels: Sequence[str], user: str, *also: str) -> None:
        for label in labels:
            if label not in (*self.labels, *also):
                offered = ", ".join(self.labels) or "none"
                raise ValueError(f"{user} names {label!r}, but the labels of {self.name!r} are: {offered}.")

    @property
    def applicable(self) -> tuple[str, ...]:
        return (*COMMON_SETTINGS, *KIND_SETTINGS[self.kind].defining, *KIND_SETTINGS[self.kind].others)

    @property
    def meaning(self) -> dict[str, Any]:
        """The settings that must stay as they are once there are answers."""
        settings = {name: getattr(self, name) for name in ("kind", *KIND_SETTINGS[self.kind].defining)}
        return {name: sorted(value) if isinstance(value, list) else value for name, value in settings.items()}

    @property
    def scale(self) -> Scale | None:
        return Scale(self.lowest, self.highest, self.bipolar) if "bipolar" in self.applicable else None

    @property
    def ratings(self) -> range:
        return range(self.lowest, self.highest + 1)

    @property
    def is_choice(self) -> bool:
        """Whether its answer is a choice of labels, on which later questions can depend."""
        return "neutral" in self.applicable

    @property
    def conditions(self) -> list[Condition]:
        """It is asked only if all of these are met."""
        taken = Condition(question=self.labels_from, labels=self.labels) if self.labels_from else None
        return [condition for condition in (self.only_if, taken) if condition]

    def as_scheme(self) -> Scheme:
        """The labels, with the other spellings that their named scheme knows."""
        aliases = SCHEMES[self.scheme].aliases if self.scheme in SCHEMES else {}
        aliases = {spelling: label for spelling, label in aliases.items() if label in self.labels}
        return Scheme(tuple(self.labels), self.scheme, (self.neutral,) if self.neutral else (), aliases)


class AboutAnnotator(QuestionSettings):
    """A question that each person is asked once, about themselves. It always offers "Prefer not to say"."""

    name: str = Field(description="Names its answers, as in `--by gender`.")
    kind: Literal["single", "multi", "ratings", "text"] = Field(default="single", description="As for [question].")
    prompt: str = Field(min_length=1, description="The question in words.")
    when: Literal["before", "after"] = Field(default="after", description="before or after the task.")

    @model_validator(mode="after")
    def check_alone(self) -> Self:
        if self.conditions:
            raise ValueError("Everyone is asked the whole questionnaire. Remove `only_if` and `labels_from`.")
        if fold(self.name) == "annotator":
            raise ValueError("The name 'annotator' is taken by the column of ids. Choose another.")
        return self


def with_implied_labels(questions: list[Any]) -> list[Any]:
    """A question without labels takes those of its scheme, or of the question that `labels_from` names."""
    filled: list[Any] = []
    for question in questions:
        if isinstance(question, dict) and not question.get("labels"):
            if source := question.get("labels_from"):
                earlier = [
                    other for other in filled if isinstance(other, dict) and other.get("name", "labels") == source
                ]
                # A wrong name is explained once the questions are checked together.
                question = question | {"labels": earlier[0].get("labels") if earlier else ["?"]}
            elif scheme := SCHEMES.get(fold(str(question.get("scheme")))):
                question = question | {"scheme": scheme.name, "labels": list(scheme.labels)}
        filled.append(question)
    return filled


def check_together(questions: Sequence[QuestionSettings]) -> None:
    earlier: dict[str, QuestionSettings] = {}
    for question in questions:
        if fold(question.name) in map(fold, earlier):
            raise ValueError(f"Two questions have the name {fold(question.name)!r}. Give each a `name` of its own.")
        for condition in question.conditions:
            if not (source := earlier.get(condition.question)):
                remedy = f"The questions before it are {', '.join(earlier)}." if earlier else "It is the first."
                raise ValueError(
                    f"{question.name!r} depends on {condition.question!r}, which is not an earlier question. {remedy}"
                )
            if not source.is_choice:
                raise ValueError(f"{question.name!r} depends on {source.name!r}, whose kind must be single or multi.")
            source.check_offered(condition.labels, f"The condition of {question.name!r}")
        earlier[question.name] = question
