"""study.toml. Each field's description becomes its comment in the file that `design` writes."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any, Final, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from descant.core.dataset import SEPARATOR
from descant.core.errors import InputError
from descant.core.scheme import fold
from descant.study.settings.questions import AboutAnnotator as AboutAnnotator
from descant.study.settings.questions import QuestionSettings as QuestionSettings
from descant.study.settings.questions import check_together, with_implied_labels
from descant.study.settings.section import Section

FORMAT: Final = 2
MAX_QUESTIONS = 50
# Prolific's minimum pay for an hour.
HOURLY_MINIMUMS = {"gbp": 6, "£": 6, "usd": 8, "$": 8, "us$": 8}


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
    record_signs: bool = Field(
        default=False, description="Record signs of scripts, such as pasted text. The consent form then says so."
    )


class Controls(Section):
    ratio: float = Field(default=0.2, ge=0, le=0.5, description="Controls as a share of all questions, up to 0.5.")


class Budget(Section):
    answers_per_item: int = Field(default=5, ge=1, description="Answers wanted for each item.")
    questions_per_person: int = Field(default=50, ge=1, description="The length of a submission, controls included.")
    places: int = Field(ge=1, description="How many people are paid.")
    batch: str = Field(
        default="",
        description="Names the present round of recruiting. A new name, such as main after a pilot, lets the length "
        "and the reward change. Places count all batches together.",
    )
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
    batches_per_person: int = Field(
        default=1, ge=1, description="How many batches one person may take. Nobody meets an item twice."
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
    # By the question's name: labels or words, or each label's rating. A bare list is for the first question.
    answer: list[str] | dict[str, list[str] | dict[str, int]] = Field(default={})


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
        description='Unrecorded questions, as [{text = "We won!", answer = ["joy"], explanation = "Shown after."}].',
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
    questionnaire: list[AboutAnnotator] = Field(default=[], max_length=MAX_QUESTIONS)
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

    @field_validator("questions", mode="before")
    @classmethod
    def fill_labels(cls, given: Any) -> Any:
        return with_implied_labels(given) if isinstance(given, list) else given

    @model_validator(mode="after")
    def check(self) -> Self:
        check_together(self.questions)
        check_together(self.questionnaire)
        if not self.question.required:
            raise ValueError("The first question must be required. Put another first, or remove `required = false`.")
        if len({question.meaning.get("tuple_size") for question in self.questions}) > 1:
            raise ValueError("Comparisons go only with other comparisons of the same `tuple_size`. Make two studies.")
        questions = {question.name: question for question in self.questions}
        for number, practice in enumerate(self.training.practice, 1):
            members = [member.strip() for member in practice.text.split(SEPARATOR)]
            if self.tuple_size and not len(set(members)) == len(members) == self.tuple_size:
                raise ValueError(f"Practice item {number} needs {self.tuple_size} different members, joined by |.")
            for name, answer in self.expected(practice).items():
                if not (question := questions.get(name)):
                    raise ValueError(f"Practice item {number} answers {name!r}, which is not a question's name.")
                if isinstance(answer, dict) != bool(question.scale):
                    form = "{label = 3}" if question.scale else '["label"]'
                    raise ValueError(f"Practice item {number} must answer {name!r} in the form {form}.")
                if self.tuple_size and not (len(answer) <= 2 and set(answer) <= set(members)):
                    raise ValueError(f"Practice item {number} must answer {name!r} with its best member and its worst.")
                if question.is_choice or question.scale:
                    question.check_offered(list(answer), f"Practice item {number}")
                if isinstance(answer, dict) and not all(rating in question.ratings for rating in answer.values()):
                    raise ValueError(f"Practice item {number} has a rating outside the scale of {name!r}.")
        return self

    def expected(self, practice: Practice) -> dict[str, list[str] | dict[str, int]]:
        """A practice item's expected answers, by the names of their questions."""
        return {self.question.name: practice.answer} if isinstance(practice.answer, list) else practice.answer

    @property
    def tuple_size(self) -> int | None:
        """How many items are shown together, in a study of comparisons."""
        return self.question.meaning.get("tuple_size")

    @property
    def question(self) -> QuestionSettings:
        """The first question, on which controls are judged."""
        return self.questions[0]

    @property
    def words(self) -> dict[str, str]:
        """The built-in wording, with the owner's texts in its place."""
        return built_in_wording(self.language) | {name: text for name, text in self.wording if text}


def load_settings(folder: Path) -> Settings:
    path = folder / "study.toml"
    if not path.is_file():
        raise InputError(f"{folder} is not a study folder: it has no study.toml. Make one with `descant design`.")
    return checked_settings(read_toml(path), str(path))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        given = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        remedy = "Text needs straight quotes, each name may appear once, and several questions are each [[question]]."
        raise InputError(f"{path}: {error}. {remedy}") from error
    if isinstance(version := given.get("version"), int) and version > FORMAT:
        raise InputError(f"{path} has format version {version}, from a later descant. Upgrade descant.")
    return given


def checked_settings(given: dict[str, Any], source: str) -> Settings:
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        faults = [fault for fault in error.errors() if fault["type"] != "default_factory_not_called"]
        raise InputError("\n".join(explain(fault, given, source) for fault in faults)) from error


def check_types(given: dict[str, Any], source: str) -> None:
    """For settings that are still to be completed: what is missing or at odds with the rest may yet be mended."""
    try:
        Settings.model_validate(given)
    except ValidationError as error:
        for fault in error.errors():
            if fault["type"].endswith(("_type", "too_short")):
                raise InputError(explain(fault, given, source)) from error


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
