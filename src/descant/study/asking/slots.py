"""A question as a language model answers it: as slots in a JSON object, each with a closed set of options."""

from collections.abc import Mapping, Sequence
from typing import Any

from descant.core.dataset import SEPARATOR
from descant.study.settings import QuestionSettings

Option = str | int
# The keys that lead to a slot: the question's name and, if it has a slot for each label, the label.
SlotPath = tuple[str, ...]
# For each slot, its options' probabilities in their order.
Chances = Mapping[SlotPath, Sequence[float]]


class Slots:
    """A slot for each label, which is true or false."""

    def __init__(self, question: QuestionSettings) -> None:
        self.question = question

    @property
    def options(self) -> Sequence[Option]:
        return [False, True]

    @property
    def paths(self) -> list[SlotPath]:
        return [(self.question.name, label) for label in self.question.labels]

    def how(self) -> str:
        return "For each label, give true if it applies and false if not. None or several may apply."

    def schema(self) -> dict[str, Any]:
        return object_schema({label: self.slot_schema() for label in self.question.labels})

    def slot_schema(self) -> dict[str, Any]:
        return {"type": "boolean"}

    def chosen(self, values: Mapping[SlotPath, Option]) -> list[str]:
        return [path[-1] for path, value in values.items() if value]

    def cells(self, values: Mapping[SlotPath, Option], chances: Chances) -> dict[str, Any]:
        """The answer's part of a row of machines.csv."""
        shares = {f"p_{path[-1]}": chances[path][1] for path in values} if chances else {}
        return {"labels": SEPARATOR.join(self.chosen(values))} | shares


class ChoiceSlot(Slots):
    @property
    def options(self) -> Sequence[Option]:
        return [*self.question.labels, *filter(None, [self.question.neutral])]

    @property
    def paths(self) -> list[SlotPath]:
        return [(self.question.name,)]

    def how(self) -> str:
        return f"Give exactly one of: {', '.join(map(str, self.options))}."

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": self.options}

    def chosen(self, values: Mapping[SlotPath, Option]) -> list[str]:
        return [str(value) for value in values.values() if value != self.question.neutral]

    def cells(self, values: Mapping[SlotPath, Option], chances: Chances) -> dict[str, Any]:
        ((path, value),) = values.items()
        shares = zip(self.options, chances[path], strict=True) if chances else ()
        return {"labels": value} | {f"p_{option}": share for option, share in shares}


class RatingSlots(Slots):
    @property
    def options(self) -> Sequence[Option]:
        return self.question.ratings

    def how(self) -> str:
        question = self.question
        points = "".join(f" {point} means: {name}." for point, name in sorted(question.points.items()))
        return f"For each label, give a whole number from {question.lowest} to {question.highest}.{points}"

    def slot_schema(self) -> dict[str, Any]:
        if self.question.slider:
            return {"type": "integer", "minimum": self.question.lowest, "maximum": self.question.highest}
        return {"type": "integer", "enum": list(self.options)}

    def cells(self, values: Mapping[SlotPath, Option], chances: Chances) -> dict[str, Any]:
        """With probabilities, the expected rating. A slider has too many steps for the few that an endpoint gives."""
        if not chances or self.question.slider:
            return {f"value_{path[-1]}": float(value) for path, value in values.items()}
        return {
            f"value_{path[-1]}": sum(
                int(point) * share for point, share in zip(self.options, chances[path], strict=True)
            )
            for path in values
        }


# The kinds of question that machines can help with.
SLOTS: dict[str, type[Slots]] = {"multi": Slots, "single": ChoiceSlot, "ratings": RatingSlots}


def object_schema(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
