"""A question's fields on a page, and the reply that their values make."""

from collections.abc import Mapping
from typing import NamedTuple

from descant.core.dataset import SEPARATOR
from descant.study.settings import Settings

Form = Mapping[str, list[str]]


class Reply(NamedTuple):
    outcome: str
    labels: str | None = None
    ratings: str | None = None


class Fault(NamedTuple):
    name: str  # of its message in the wording
    missing: tuple[str, ...] = ()  # the scales left blank


TIMED_OUT = Reply("timed out")
MEDIA_FAILED = Reply("media failed")
# The boxes that exclude all others, under their names in the wording.
EXCLUSIVE = {
    "none": Reply("answered", ""),
    "media_failed": MEDIA_FAILED,
    "cant_tell": Reply("can't tell"),
    "skip": Reply("skipped"),
}


class Fields(NamedTuple):
    """An option is posted as its place in `options`, and its rating under the name `{name}.{place}`."""

    name: str
    kind: str
    options: tuple[str, ...]
    exclusive: tuple[str, ...]
    points: tuple[str, ...]

    @classmethod
    def of(cls, settings: Settings, turn: int, options: str, has_media: bool = False) -> "Fields":
        question = settings.question
        shown = tuple(options.split(SEPARATOR))
        kind = "single" if question.kind == "ratings" and set(shown) != set(question.labels) else question.kind
        offered = {
            "none": kind == "multi" or (question.kind == "single" and bool(question.neutral)),
            "media_failed": has_media,
            "cant_tell": settings.pages.allow_cant_tell,
            "skip": settings.pages.allow_skip,
        }
        points = tuple(map(str, range(question.lowest, question.highest + 1))) if kind == "ratings" else ()
        return cls(f"q{turn}", kind, shown, tuple(name for name in EXCLUSIVE if offered[name]), points)

    def parse(self, form: Form) -> Reply | Fault:
        picked = set(form.get(self.name, ()))
        ratings = [form.get(f"{self.name}.{place}", []) for place in range(len(self.options) if self.points else 0)]
        if len(picked) == 1 and not picked.isdisjoint(self.exclusive):
            return EXCLUSIVE[picked.pop()]
        if self.points and not picked:
            if missing := tuple(f"{self.name}.{place}" for place, given in enumerate(ratings) if not given):
                return Fault("unrated", missing) if any(ratings) else Fault("unanswered")
            if all(len(given) == 1 and given[0] in self.points for given in ratings):
                return Reply("answered", SEPARATOR.join(self.options), SEPARATOR.join(given[0] for given in ratings))
        elif not picked:
            return Fault("unanswered")
        elif self.kind == "multi" or (self.kind == "single" and len(picked) == 1):
            labels = [option for place, option in enumerate(self.options) if str(place) in picked]
            if len(labels) == len(picked):
                return Reply("answered", SEPARATOR.join(sorted(labels)))
        return Fault("conflict")
