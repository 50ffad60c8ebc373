"""Who to approve, review and top up. Whether someone's answers are used has no bearing on their pay."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from descant.io.participants import UNKNOWN, Export, Listing
from descant.study.panel import AWAITING_REVIEW, NOT_IN_EXPORT, TOO_NEW, UNDER_WAY, match
from descant.study.settings import Pay
from descant.study.standing import Sitting

# Prolific allows a rejection after one failed check in a study shorter than this, and otherwise after two.
SHORT_STUDY_MINUTES = 5
# With any other status, the panel does not pay the full reward on approval.
PAYABLE = (None, "", AWAITING_REVIEW, "approved")
NOT_FINISHED = {
    "active": "still working",
    "abandoned": "did not finish",
    "failed": "failed a comprehension question twice: ask them to return the study, do not reject",
}
UNDECIDED = {
    TOO_NEW: "arrived after the last time in the export: use a newer one",
    NOT_IN_EXPORT: "not in this export, which covers only part of the study: use their batch's",
}
NOT_PAYABLE = {
    "timed out": "finished here, but timed out on the panel, which pays only if you approve them by hand",
    "screened out": "finished here, but screened out on the panel, which has paid its fixed reward only",
    "partially approved": "finished here, but partially approved on the panel: see there what is still owed",
}


class PayDecision(NamedTuple):
    name: str
    reason: str
    for_review: bool = False


def median_minutes(people: Sequence[Sitting], batch: str) -> float | None:
    finished = (person for person in people if person.batch == batch and person.standing == "finished")
    times = [person.seconds for person in finished if person.seconds is not None]
    return median(times) / 60 if times else None


def shortfall(rates: Pay, minutes: float | None) -> float:
    """Rounded up to a whole penny or cent, so that the rate is reached."""
    lacking = rates.hourly_minimum * (minutes or 0) / 60 - rates.reward
    return max(math.ceil(round(100 * lacking, 6)) / 100, 0) if rates.reward else 0


def payees(people: Sequence[Sitting]) -> dict[str | None, str]:
    """One submission is paid once: to whoever was paid for it, whom the panel names, or who first finished under it."""
    claimants = [person for person in people if person.paid_submission and (person.paid or person.finished_at)]
    claimants = [person for person in claimants if person.paid or not person.left_out]
    claimants.sort(key=lambda person: (not person.paid, not person.panel_submission, person.finished_at or math.inf))
    return {person.paid_submission: person.id for person in reversed(claimants)}


def decide_pay(
    people: Sequence[Sitting],
    undecided: Mapping[int, str],
    failures: Mapping[int, int],
    batch_minutes: Mapping[str, float],
) -> list[PayDecision]:
    """Whoever finished here or submitted on the panel is paid, to be approved, or up for review."""
    payee = payees(people)

    def decision(person: Sitting) -> PayDecision:
        finished, status = person.status == "finished", person.panel_status
        if person.left_out:
            return PayDecision("left out", person.left_out, not person.paid and (finished or status == AWAITING_REVIEW))
        if person.paid:
            return PayDecision("paid", "approved on the panel already" if status == "approved" else "recorded as paid")
        if person.number in undecided and not person.reinstated:
            return PayDecision(undecided[person.number], UNDECIDED[undecided[person.number]], finished)
        if (other := payee.get(person.paid_submission, person.id)) != person.id or person.duplicate:
            other = "an erased participant" if person.duplicate else other
            return PayDecision("review", f"shares a submission id with {other}, who finished", True)
        if not finished and status == AWAITING_REVIEW:
            return PayDecision("review", f"submitted on the panel, but here {NOT_FINISHED[person.status]}", True)
        if not finished:
            return PayDecision("unfinished", NOT_FINISHED[person.status])
        if status in UNDER_WAY:
            return PayDecision(TOO_NEW, "had not submitted when the export was saved: use a newer one", True)
        if status and status not in PAYABLE:
            return PayDecision("review", NOT_PAYABLE.get(status, f"finished here, but {status} on the panel"), True)
        if failures.get(person.number, 0) > (batch_minutes[person.batch] >= SHORT_STUDY_MINUTES):
            return PayDecision("review", f"failed attention checks: {failures[person.number]}", True)
        return PayDecision("approve", "finished")

    return [decision(person) for person in people]


def top_up(person: Sitting, decision: PayDecision, owed: float) -> float:
    """Withdrawing consent costs nobody the pay for work that they did."""
    in_full = person.status == "finished" and person.panel_status in PAYABLE and person.left_out != UNKNOWN
    due = in_full and (person.paid or decision.name == "approve")
    return round(max(owed - person.topped_up, 0), 2) if due else 0


def decide_absent(
    export: Export, people: Sequence[Sitting], erased: Mapping[str, bool]
) -> Iterator[tuple[str, Listing, PayDecision]]:
    """The export's submissions of which the study has no record. The erased are named only if they may be owed."""
    matched = match(export, people)
    recorded = {(person.id, matched[person.number].submission) for person in people if person.number in matched}
    came = {name for name, _ in recorded}
    # Of rows that no submission id tells apart, the one that stands counts.
    rows = export.by_submission | {(name, row.submission): row for name, row in export.listings.items()}
    for (name, submission), row in rows.items():
        submitted = row.status == AWAITING_REVIEW
        if name in erased:
            if submitted and not erased[name]:
                yield name, row, PayDecision("review", "finished, and was erased before being recorded as paid", True)
        elif name not in came or (submitted and (name, submission) not in recorded):
            reason = f"{row.status or 'listed'} on the panel, but has no record here"
            yield name, row, PayDecision("review" if submitted else "never came", reason, submitted)
