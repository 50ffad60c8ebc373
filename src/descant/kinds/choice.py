"""Answers that tick labels."""

from descant.kinds.base import Kind


class SingleChoice(Kind):
    name = "single"


class MultipleChoice(Kind):
    name = "multi"
