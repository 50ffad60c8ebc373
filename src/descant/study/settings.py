"""study.toml. Each field's description becomes its comment in the file that `design` writes."""

import re
import tomllib
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from typing import Any, Final, Literal, Self

import polars as pl
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from descant.core.dataset import SEPARATOR
from descant.core.errors import InputError
from descant.core.scale import Scale
from descant.core.scheme import SCHEMES, Scheme, fold
from descant.kinds import KINDS
from descant.study.items import is_story

FORMAT: Final = 2
MAX_QUESTIONS = 50
# Prolific's minimum pay for an hour.
HOURLY_MINIMUMS = {"gbp": 6, "£": 6, "usd": 8, "$": 8, "us$": 8}


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def refuse_unknown_names(cls, given: Any) -> Any:
        known = cls.names()
        for name in given if isinstance(given, dict) else ():
            if name not in known:
                close = get_close_matches(name, known, 1)
                remedy = f"Did you mean {close[0]!r}?" if close else f"The settings here are {', '.join(known)}."
                raise ValueError(f"There is no setting {name!r}. {remedy}")
        return given

    @classmethod
    def names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]


class Pages(Section):
    layout: Literal["auto", "story", "terms"] = Field(
        default="auto",
        description="story: passages, in order. terms: one item a page, shuffled. auto: story if items have positions, "
        "speakers or narration.",
    )
    lines_per_page: int = Field(default=6, ge=1, le=50, description="In a story, the most lines asked on one page.")
    time_limit: float = Field(default=0, ge=0, description="Seconds allowed for each item; 0 for no limit.")
    allow_skip: bool = Field(default=True, description='Offer "Skip".')
    allow_cant_tell: bool = Field(default=True, description='Offer "Can\'t tell".')


class QuestionSettings(Section):
    """What is asked about each item. For several questions, head each one [[question]] and give it a name."""

    name: str = Field(default="labels", description="Names this question's answers and results.")
    kind: str = Field(
        default="multi", description="multi: checkboxes. single: one choice. ratings: a scale for each label."
    )
    prompt: str = Field(default="", description="The question in words; the built-in one while this is empty.")
    scheme: str = Field(default="custom", description="The scheme that the labels come from.")
    labels: list[str] = Field(min_length=1, max_length=200, description="The options, in the order shown.")
    neutral: str = Field(default="", description="The box that means 'none of these' and excludes the rest.")
    shuffle_options: bool = Field(default=False, description="Give each person the options in an order of their own.")
    lowest: int = Field(default=0, description="For ratings: the first point of the scale.")
    highest: int = Field(default=4, description="For ratings: the last point of the scale.")
    bipolar: bool | None = Field(
        default=None,
        description="For ratings: the scale runs between opposites, so items get values and no labels. "
        "Unless set: true for a negative lowest, and for labels such as valence and arousal.",
        examples=[True],
    )

    @field_validator("name")
    @classmethod
    def check_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w-]{0,39}", name):
            raise ValueError("It names a folder of results, so use 1 to 40 letters, digits, hyphens and underscores.")
        return name

    @field_validator("kind")
    @classmethod
    def check_kind(cls, kind: str) -> str:
        if kind not in KINDS:
            raise ValueError(f"There is no kind {kind!r}. Choose one of {', '.join(KINDS)}.")
        return kind

    @field_validator("labels")
    @classmethod
    def check_labels(cls, labels: list[str]) -> list[str]:
        if any(SEPARATOR in label for label in labels):
            raise ValueError(f"A label cannot contain {SEPARATOR!r}, which joins labels in tables. Rename it.")
        return list(Scheme(tuple(label.strip() for label in labels)).labels)

    @model_validator(mode="after")
    def check(self) -> Self:
        if not 1 <= self.highest - self.lowest <= 10:
            raise ValueError("A scale has 2 to 11 points. Change lowest or highest.")
        if fold(self.neutral) in map(fold, self.labels):
            raise ValueError(f"{self.neutral!r} is both a label and the neutral box. Remove it from one of them.")
        return self

    @property
    def meaning(self) -> dict[str, Any]:
        """The settings that must stay as they are once there are answers."""
        settings = {name: getattr(self, name) for name in ("kind", *KINDS[self.kind].defining_settings)}
        return {name: sorted(value) if isinstance(value, list) else value for name, value in settings.items()}

    @property
    def scale(self) -> Scale | None:
        return Scale(self.lowest, self.highest, self.bipolar) if "lowest" in self.meaning else None

    def as_scheme(self) -> Scheme:
        """The labels, with the other spellings that their named scheme knows."""
        aliases = SCHEMES[self.scheme].aliases if self.scheme in SCHEMES else {}
        aliases = {spelling: label for spelling, label in aliases.items() if label in self.labels}
        return Scheme(tuple(self.labels), self.scheme, (self.neutral,) if self.neutral else (), aliases)


class Controls(Section):
    ratio: float = Field(default=0.2, ge=0, le=0.5, description="Controls as a share of all questions, up to 0.5.")


class Budget(Section):
    answers_per_item: int = Field(default=5, ge=1, description="Answers wanted for each item.")
    questions_per_person: int = Field(default=50, ge=1, description="The length of a submission, controls included.")
    places: int = Field(ge=1, description="How many people are paid.")
    allocation: Literal["fixed", "adaptive"] = Field(
        default="fixed",
        description="fixed: answers_per_item for every item. adaptive: first_round for every item, then wherever one "
        "more answer is worth most.",
    )
    first_round: int = Field(
        default=2, ge=1, description="For adaptive allocation: the answers that every item gets first."
    )
    abandon_minutes: float = Field(
        default=30, gt=0, description="Minutes without progress after which a place reopens."
    )
    refit_seconds: float = Field(
        default=10, gt=0, description="The shortest pause between updates of verdicts and estimates."
    )


class Panel(Section):
    id_parameter: str = Field(
        default="PROLIFIC_PID", description="The link's parameter that names the participant; empty to give out ids."
    )
    submission_parameter: str = Field(
        default="SESSION_ID", description="The link's parameter that names the submission."
    )
    completion_code: str = Field(
        default="", description="Given at the end. If empty, `descant serve` makes one and prints it."
    )
    redirect: str = Field(
        default="https://app.prolific.com/submissions/complete?cc={code}",
        description="Where the last page leads; {code}, {id} and {submission} are filled in. Empty for no link.",
    )

    @field_validator("redirect")
    @classmethod
    def check_redirect(cls, address: str) -> str:
        if address and not address.startswith(("https://", "http://")):
            raise ValueError("The address must start with https://, or be empty.")
        return address


class Pay(Section):
    reward: float = Field(default=0, ge=0, description="What the panel pays for one submission.")
    currency: str = Field(default="GBP", description="Shown beside amounts.")
    hourly_minimum: float = Field(
        default_factory=lambda given: HOURLY_MINIMUMS.get(fold(given.get("currency", "")), 0),
        ge=0,
        description="Pay is topped up to this rate at the median time. Unless set: Prolific's 6 in GBP and 8 in USD.",
        examples=[9.5],
    )
    minutes: float = Field(default=0, ge=0, description="The length advertised on the panel; 0 to use the median time.")


class Practice(Section):
    text: str
    speaker: str = ""
    explanation: str


class Comprehension(Section):
    question: str
    options: list[str] = Field(min_length=2)
    answer: str

    @model_validator(mode="after")
    def check(self) -> Self:
        if self.answer not in self.options:
            raise ValueError(f"The answer {self.answer!r} is not one of the options. Spell it as they do.")
        return self


class Training(Section):
    practice: list[Practice] = Field(
        default=[],
        description='Unrecorded questions, as [{text = "What a day!", explanation = "Shown after answering."}].',
    )
    comprehension: list[Comprehension] = Field(
        default=[],
        description='Two tries each, as [{question = "Whose feelings?", options = ["A", "B"], answer = "A"}].',
    )


def built_in_wording(language: str) -> dict[str, str]:
    return tomllib.loads(files("descant.study").joinpath(f"wording/{language}.toml").read_text("utf-8"))


class Wording(Section):
    """Any other text of the built-in wording can be replaced here under its name."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, str] = Field(init=False)

    consent: str = Field(
        default="", description="Your consent form. Each text here is the built-in one while it is empty."
    )
    content_warning: str = Field(default="", description="Shown before consent is asked.")
    instructions: str = Field(default="", description="Shown after consent, and to hand on every page.")
    prompt: str = Field(default="", description="The words of any question that has no prompt of its own.")
    debrief: str = Field(default="", description="Shown last, with the completion code.")

    @classmethod
    def names(cls) -> list[str]:
        return list(cls.model_fields | built_in_wording("en"))


class Limits(Section):
    requests_per_minute: int = Field(
        default=1200, ge=1, description="For one participant, or one address without a place."
    )
    arrivals_per_minute: int = Field(default=60, ge=1, description="Places that one address may take.")


class Settings(Section):
    version: Literal[1, 2] = Field(default=FORMAT, description="The version of this file's format.")
    title: str = Field(default="Study", description="Shown to participants.")
    language: Literal["en", "ja"] = Field(default="en", description="The language of the built-in wording.")
    seed: int = Field(default=0, ge=0, description="Fixes every shuffle.")
    questions: list[QuestionSettings] = Field(alias="question", min_length=1, max_length=MAX_QUESTIONS)
    pages: Pages = Pages()
    controls: Controls = Controls()
    budget: Budget
    panel: Panel = Panel()
    pay: Pay = Pay()
    training: Training = Training()
    wording: Wording = Wording()
    limits: Limits = Limits()

    @model_validator(mode="before")
    @classmethod
    def expand_lone_question(cls, given: Any) -> Any:
        """A lone [question] may hold the settings of [pages] too, as it did in format 1."""
        if not isinstance(given, dict) or not isinstance(lone := given.get("question"), dict):
            return given
        question = {name: value for name, value in lone.items() if name not in Pages.model_fields}
        moved = {name: value for name, value in lone.items() if name not in question}
        pages = given.get("pages", {})
        return given | {"question": [question], "pages": pages | moved if isinstance(pages, dict) else pages}

    @model_validator(mode="after")
    def check_names(self) -> Self:
        names = [fold(question.name) for question in self.questions]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"Two questions have the name {twice[0]!r}. Give each [[question]] a `name` of its own.")
        return self

    @property
    def question(self) -> QuestionSettings:
        """The first question, on which controls are judged."""
        return self.questions[0]

    def is_story(self, items: pl.DataFrame) -> bool:
        return is_story(items) if self.pages.layout == "auto" else self.pages.layout == "story"


def load_settings(folder: Path) -> Settings:
    path = folder / "study.toml"
    if not path.is_file():
        raise InputError(f"{folder} is not a study folder: it has no study.toml. Make one with `descant design`.")
    try:
        given = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        remedy = "Text needs straight quotes, each name may appear once, and several questions are each [[question]]."
        raise InputError(f"{path}: {error}. {remedy}") from error
    if isinstance(version := given.get("version"), int) and version > FORMAT:
        raise InputError(f"{path} has format version {version}, from a later descant. Upgrade descant.")
    return checked_settings(given, str(path))


def checked_settings(given: dict[str, Any], source: str) -> Settings:
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        faults = [fault for fault in error.errors() if fault["type"] != "default_factory_not_called"]
        raise InputError("\n".join(explain(fault, given, source) for fault in faults)) from error


def explain(fault: Any, given: dict[str, Any], source: str) -> str:
    path = [part + 1 if isinstance(part, int) else part for part in fault["loc"]]
    if isinstance(lone := given.get("question"), dict) and len(path) > 1:  # name the setting as the file does
        if path[0] == "question":
            del path[1]
        elif path[0] == "pages" and path[1] in lone:
            path[0] = "question"
    match fault["type"]:
        case "missing":
            cause = "This setting is missing. Add it."
        case "value_error":
            cause = str(fault["ctx"]["error"])
        case _:
            cause = f"{fault['msg']}, but it is {fault['input']!r}. Correct it."
    return f"{source}, {'.'.join(map(str, path))}: {cause}" if path else f"{source}: {cause}"
