"""Works back from a sum of money to the people that it pays for."""

import math
from dataclasses import dataclass

from descant.core.errors import InputError, option
from descant.core.scheme import fold
from descant.study.plan import SubmissionPlan
from descant.study.settings import HOURLY_MINIMUMS, QuestionSettings, Settings
from descant.study.settings.questions import KIND_SETTINGS
from descant.study.stimuli import Stimuli

# Prolific recommends this multiple of its minimum: 9 GBP or 12 USD an hour.
RECOMMENDED_PAY = 1.5
# A panel's usual fee for academics, and the British VAT on that fee.
USUAL_FEE, USUAL_TAX = 1 / 3, 0.2

# Rough guesses, which stand in until a pilot has been timed.
INTRODUCTION_SECONDS = 120
CHARACTERS_A_SECOND = 17
MEDIA_SECONDS = 5
LABELS_TICKED = 1.5


@dataclass(frozen=True)
class Costs:
    budget: float
    reward: float
    fee: float  # the panel's, as a share of the rewards
    tax: float  # as a share of the fee
    minutes: float
    currency: str

    def __post_init__(self) -> None:
        if not self.reward:
            raise InputError("study.toml sets the reward to 0, so the budget decides nothing. Change or remove it.")
        for name, share in (("fee", self.fee), ("tax", self.tax)):
            if not 0 <= share <= 1:
                raise InputError(f"{option(name)} is a share, from 0 to 1. Write it as 0.2 or 20%.")

    @property
    def per_person(self) -> float:
        return self.reward * (1 + self.fee * (1 + self.tax))

    @property
    def places(self) -> int:
        return math.floor(round(self.budget / self.per_person, 6))

    def facts(self, places: int) -> dict[str, float]:
        return {"cost": round(places * self.per_person, 2), "reward": self.reward, "minutes": self.minutes}

    def describe(self, places: int) -> str:
        rewards, spare = places * self.reward, self.places - places
        rest = f"The rest pays for {spare:,} more people" if spare else "Nothing is left"
        return (
            f"Cost: {places * self.per_person:,.2f} of {self.budget:,.2f} {self.currency}: {rewards:,.2f} in rewards, "
            f"{rewards * self.fee:,.2f} in fees ({self.fee:.1%}) and {rewards * self.fee * self.tax:,.2f} in tax on "
            f"them ({self.tax:.0%}). {rest} to replace those who are screened out.\n"
            f"Each person gets {self.reward:.2f} for about {self.minutes:.0f} minutes. Time a pilot to check that."
        )


def seconds_to_answer(question: QuestionSettings) -> float:
    rows = 1 if not question.scale else LABELS_TICKED if question.labels_from else len(question.labels)
    return KIND_SETTINGS[question.kind].seconds * rows


def estimated_minutes(settings: Settings, stimuli: Stimuli, plan: SubmissionPlan) -> int:
    """Narration is read too, so its text counts towards the lines that are asked."""
    read = stimuli.items if stimuli.is_story else stimuli.items.filter("ask")
    seconds = float(read["text"].str.len_chars().sum()) / CHARACTERS_A_SECOND if "text" in read else 0
    seconds += MEDIA_SECONDS * read["media"].count() if "media" in read else 0
    reading = seconds / int(read["ask"].sum()) * stimuli.size
    each = reading + sum(map(seconds_to_answer, settings.questions))
    turns = plan.length + len(settings.training.practice)
    return math.ceil((INTRODUCTION_SECONDS + turns * each + sum(map(seconds_to_answer, settings.questionnaire))) / 60)


def fair_reward(minutes: float, hourly_rate: float | None, settings: Settings) -> float:
    pay = settings.pay
    rate = hourly_rate or max(RECOMMENDED_PAY * HOURLY_MINIMUMS.get(fold(pay.currency), 0), pay.hourly_minimum)
    if not rate:
        raise InputError(f"descant knows no usual pay in {pay.currency}. Give {option('hourly_rate')}.")
    if rate < pay.hourly_minimum:
        raise InputError(
            f"{rate:g} an hour is below the minimum of {pay.hourly_minimum:g}. Raise {option('hourly_rate')}."
        )
    return math.ceil(round(100 * rate * minutes / 60, 6)) / 100
