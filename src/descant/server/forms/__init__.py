"""Each kind of question's form. A new kind adds a module here, a template in templates/forms, and an entry in FORMS."""

from collections.abc import Mapping, Sequence

from descant.server.forms.base import TIMED_OUT, Fault, Fields, Form
from descant.server.forms.options import Checkboxes, RadioButtons
from descant.server.forms.scales import Scales
from descant.study.settings import Settings
from descant.study.store.work import Reply

__all__ = ["FORMS", "TIMED_OUT", "Fault", "Fields", "Form", "Reply", "question_fields"]

FORMS: dict[str, type[Fields]] = {"multi": Checkboxes, "single": RadioButtons, "ratings": Scales}


def question_fields(
    settings: Settings, turn: int, options: Mapping[str, Sequence[str]], has_media: bool = False
) -> Fields:
    question, pages = settings.question, settings.pages
    offered = {"media_failed": has_media, "cant_tell": pages.allow_cant_tell, "skip": pages.allow_skip}
    passes = tuple(name for name, is_offered in offered.items() if is_offered)
    return FORMS[question.kind].for_question(question, f"q{turn}", tuple(options[question.name]), passes)
