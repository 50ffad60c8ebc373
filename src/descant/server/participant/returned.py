"""Forms whose page is to be shown again, with a message or with feedback."""

from descant.server.forms import Form
from descant.study.standing import Sitting


class ReturnedForms:
    """Were such a page the response to the form itself, Back and reload would ask to send the form again."""

    def __init__(self) -> None:
        self.latest: dict[int, Form] = {}

    def keep(self, sitting: Sitting, form: Form) -> None:
        self.latest[sitting.number] = form

    def drop(self, sitting: Sitting) -> None:
        self.latest.pop(sitting.number, None)

    def find(self, sitting: Sitting, step: str) -> Form:
        form = self.latest.get(sitting.number, {})
        return form if form.get("step") == [step] else {}
