"""What the owner can do from their page. Each action first says what it will do and cost, and changes nothing."""

from collections.abc import Callable

from descant.server.owner.actions import files, people
from descant.server.owner.actions.proposals import OwnerForm, Proposal
from descant.server.served import ServedStudy

ACTIONS: dict[str, Callable[[ServedStudy, OwnerForm], Proposal]] = {
    "places": files.add_places,
    "overlap": files.set_overlap,
    "items": files.add_items,
    "batch": files.begin_batch,
    "reword": files.reword,
    "edits": files.apply_edits,
    "state": people.set_state,
    "invited_only": people.set_invited_only,
    "invite": people.invite,
    "revoke": people.revoke,
    "export": people.upload_export,
    "reinstate": people.reinstate,
    "leave_out": people.leave_out_unknown,
    "erase": people.erase_person,
}
