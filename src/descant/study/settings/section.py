"""What every table of study.toml shares."""

from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator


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
