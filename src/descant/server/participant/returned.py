"""Forms whose page is to be shown again, with a message or with feedback."""

from descant.server.forms import Form
from descant.server.ledger import Person


class ReturnedForms:
    """Were such a page the response to the form itself, Back and reload would ask to send the form again."""

    def __init__(self) -> None:
        self.latest: dict[int, Form] = {}

    def keep(self, person: Person, form: Form) -> None:
        self.latest[person["person"]] = form

    def drop(self, person: Person) -> None:
        self.latest.pop(person["person"], None)

    def find(self, person: Person, step: str) -> Form:
        form = self.latest.get(person["person"], {})
        return form if form.get("step") == [step] else {}
