"""Each kind of question's form. A new kind adds a module here, a template in templates/forms, and an entry in FORMS."""

from collections.abc import Sequence

from descant.server.forms.base import Fault, Fields, Form
from descant.server.forms.comparisons import BestWorst
from descant.server.forms.highlights import Highlights
from descant.server.forms.options import Checkboxes, RadioButtons
from descant.server.forms.scales import RatingScales
from descant.server.forms.text import TextBox
from descant.study.settings import QuestionSettings
from descant.study.stimuli import Line

__all__ = ["FORMS", "Fault", "Fields", "Form", "question_fields"]

FORMS: dict[str, type[Fields]] = {
    "multi": Checkboxes,
    "single": RadioButtons,
    "ratings": RatingScales,
    "highlight": Highlights,
    "text": TextBox,
    "comparison": BestWorst,
}


def question_fields(question: QuestionSettings, name: str, options: Sequence[str], line: Line) -> Fields:
    return FORMS[question.kind].for_line(question, name, tuple(options), line)
