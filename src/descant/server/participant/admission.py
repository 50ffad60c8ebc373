"""Which sitting a visitor has come for, and whether they may begin a new one."""

from typing import NamedTuple

from descant.server.assignment import Assigner
from descant.server.views import View, notice
from descant.study.standing import Sitting
from descant.study.store import admission, people, team, work


class Visitor(NamedTuple):
    id: str
    submission: str | None
    browser: str  # the SHA-256 of their cookie
    invited: bool = False  # they came by their private link
    reviews: str | None = None  # which of their own answers someone invited is looking at

    def is_same_as(self, sitting: Sitting) -> bool:
        """Participant ids are no secret. The panel's submission id is, so the full link works in another browser.

        Someone who began without one gets it from the first full link, unless the panel has named another.
        """
        if self.invited or sitting.invited:
            return self.invited
        has_full_link = self.submission is not None and sitting.paid_submission in (self.submission, None)
        return has_full_link or sitting.browser == self.browser


def own_sitting(assigner: Assigner, visitor: Visitor) -> Sitting | View | None:
    """None if the visitor is to be asked for their consent, and a notice if they may go no further."""
    own = people.sittings_of(assigner.db, visitor.id)
    if not own:
        if not visitor.invited and team.member_by_name(assigner.db, visitor.id):
            return notice("elsewhere", 403)
        return notice("closed", 403) if not visitor.invited and people.erased(assigner.db, [visitor.id]) else None
    *earlier, latest = own
    if latest.invited and visitor.invited:
        is_outdated = latest.status == "finished" and latest.consent_version != assigner.content.consent_version
        return None if is_outdated and not latest.left_out else latest
    for sitting in earlier:
        if visitor.submission and visitor.submission == sitting.submission:
            return sitting if sitting.status == "finished" else notice("closed", 403)
    if not latest.invited and comes_for_new_batch(visitor, latest, assigner.settings.budget.batch):
        return None if may_take_another(assigner, own) else notice("taken_part", 403)
    return latest if visitor.is_same_as(latest) else notice("elsewhere", 403)


def comes_for_new_batch(visitor: Visitor, latest: Sitting, batch: str) -> bool:
    """Each batch is a study of its own on the panel, with new submission ids."""
    if latest.batch == batch:
        return False
    if latest.submission:
        return visitor.submission not in (None, latest.submission)
    return latest.status == "finished"


def may_take_another(assigner: Assigner, own: list[Sitting]) -> bool:
    """Only with a whole submission's worth of items that they have not met, some of which are still wanted."""
    if len(own) >= assigner.settings.panel.batches_per_person:
        return False
    if any(sitting.left_out or sitting.status == "failed" for sitting in own):
        return False
    seen = work.seen_items(assigner.db, own[0].annotator)
    return assigner.pool.count_unseen(seen) >= assigner.content.plan.real and assigner.pool.count_unseen(seen, True) > 0


def refusal(assigner: Assigner, visitor: Visitor) -> View | None:
    """Why the visitor cannot begin a sitting now, if they cannot."""
    places = assigner.places()
    if places.state != "open":
        return notice(f"study_{places.state}", 409)
    if visitor.invited:
        return None
    if places.invited_only or not admission.lists_admit(assigner.db, visitor.id):
        return notice("not_admitted", 403)
    return None if places.free else notice("full", 409)
