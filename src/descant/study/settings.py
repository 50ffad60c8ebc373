"""study.toml. Each field's description becomes its comment in the file that `design` writes."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Question(Section):
    kind: Literal["multi", "single", "ratings"] = Field(
        "multi", description="multi: checkboxes. single: one choice. ratings: a scale for each label."
    )
    scheme: str = Field("custom", description="The scheme that the labels come from.")
    labels: list[str] = Field(description="The options, in the order shown.")
    neutral: str = Field("", description="The box that means 'none of these' and excludes the rest.")


class Controls(Section):
    ratio: float = Field(0.2, ge=0, le=0.5, description="Controls as a share of all questions, up to 0.5.")


class Budget(Section):
    answers_per_item: int = Field(5, ge=1, description="Answers wanted for each item.")
    questions_per_person: int = Field(50, ge=1, description="The length of a submission, controls included.")
    places: int = Field(ge=1, description="How many people are paid.")


class Settings(Section):
    version: Literal[1] = Field(1, description="The version of this file's format.")
    title: str = Field("Study", description="Shown to participants.")
    language: Literal["en", "ja"] = Field("en", description="The language of the built-in wording.")
    seed: int = Field(0, description="Fixes every shuffle.")
    question: Question
    controls: Controls = Controls()
    budget: Budget


def load_settings(folder: Path) -> Settings:
    return Settings.model_validate(tomllib.loads((folder / "study.toml").read_text("utf-8-sig")))
