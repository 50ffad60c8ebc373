"""Who holds a place, and how many are free. The entrance, the owner's page and `pay` all ask here."""

from dataclasses import dataclass
from typing import NamedTuple


def standing(status: str, left_out: bool, paid: bool) -> str | None:
    """How someone holds a place: as finished, as working, as paid without either, or not at all."""
    if not left_out and status in ("finished", "active"):
        return "finished" if status == "finished" else "working"
    return "paid" if paid else None


class Places(NamedTuple):
    total: int
    finished: int
    working: int
    paid: int  # but unfinished or left out: the money is gone all the same
    state: str  # open, or paused or closed by the owner
    invited_only: bool
    work_left: bool = True

    @property
    def spent(self) -> int:
        return self.finished + self.paid

    @property
    def unfilled(self) -> int:
        """Negative if the owner has lowered the total, or reinstated someone whose place was given away."""
        return self.total - self.spent - self.working

    @property
    def free(self) -> int:
        """The places that a newcomer can take."""
        return max(self.unfilled, 0) if self.work_left and self.state == "open" and not self.invited_only else 0


@dataclass(frozen=True)
class Sitting:
    """One person's way from consent to the last page. store/schema.sql explains the fields."""

    number: int
    annotator: int
    id: str
    role: str
    batch: str
    status: str
    submission: str | None
    browser: str | None
    consent_version: str | None
    signs_disclosed: bool
    consented_at: float
    finished_at: float | None
    step: int
    mistakes: int
    first_turn: int
    last_turn: int | None
    page: int | None
    left_out: str | None
    reinstated: bool
    duplicate: bool
    panel_status: str | None
    panel_submission: str | None
    panel_seconds: float | None
    panel_date: float | None
    paid: bool
    topped_up: float

    @property
    def invited(self) -> bool:
        """A team's members hold no place, and no panel pays them."""
        return self.role != "participant"

    @property
    def payable(self) -> bool:
        """Whether money has gone to it, or may have without being recorded."""
        return not self.invited and (bool(self.paid) or self.status == "finished")

    @property
    def standing(self) -> str | None:
        return None if self.invited else standing(self.status, self.left_out is not None, self.paid)

    @property
    def paid_submission(self) -> str | None:
        """The panel's word counts before the link's, which anyone can edit."""
        return self.panel_submission or self.submission

    @property
    def seconds(self) -> float | None:
        """A time is negative only if a clock was set back, and then says nothing."""
        here = None if self.finished_at is None else self.finished_at - self.consented_at
        return next((time for time in (self.panel_seconds, here) if time is not None and time >= 0), None)
