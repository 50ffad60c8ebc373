"""An invited annotator's sittings: they come back as often as they like, while there are items for them."""

from descant.server.assignment import Assigner
from descant.server.views import View
from descant.study.standing import Sitting
from descant.study.store import admission, team, work


class TeamPages:
    def __init__(self, assigner: Assigner) -> None:
        self.assigner, self.db = assigner, assigner.db

    def show(self, finished: Sitting) -> View:
        """The page between two sittings."""
        context = {
            "step": f"team-{finished.number}",
            "name": finished.id,
            "done": team.items_done(self.db, finished.annotator),
            "left": self.assigner.items_for(finished),
            "state": admission.state(self.db),
        }
        return View("team", context)

    def submit(self, finished: Sitting, browser: str) -> None:
        """Begins the next sitting, under the consent and training of the last."""
        if self.assigner.items_for(finished) and admission.state(self.db) == "open":
            self.assigner.admit(finished.id, None, browser, step=finished.step)
            if sitting := self.assigner.find(finished.id):
                self.assigner.deal(sitting)

    def resume(self, sitting: Sitting) -> None:
        """While they were away their items went back to the pool, so this sitting ends with the page they had open."""
        if sitting.last_turn is not None:
            self.assigner.update(sitting, last_turn=work.take_back_unshown(self.db, sitting))
        self.assigner.set_status(sitting, "active")
