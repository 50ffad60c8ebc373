"""Answers that rate each label on a scale."""

from descant.kinds.base import Kind


class Ratings(Kind):
    name = "ratings"
