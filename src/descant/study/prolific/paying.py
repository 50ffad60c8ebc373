"""Approves and tops up through the API. Each payment is in the ledger before it is sent."""

import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from descant.core.errors import InputError, option
from descant.io.files.sheet import listing
from descant.study.folder import Materials
from descant.study.payments.decisions import AWAITING_REVIEW, decide_absent
from descant.study.payments.statement import work_out
from descant.study.prolific.client import Client, OutcomeUnknown, Refused
from descant.study.prolific.drafting import cents
from descant.study.prolific.syncing import Submissions
from descant.study.settings import Settings
from descant.study.standing import Sitting
from descant.study.store import database, people
from descant.study.store import prolific as store

# Prolific's limits for one call.
MOST_APPROVALS, MOST_BONUSES = 1000, 200
# Prolific approves in the background. An approval that has not shown after this long is sent again, which is harmless.
APPROVAL_SECONDS = 600


class Due(NamedTuple):
    sitting: Sitting
    submission: str
    amount: float = 0


class Dues(NamedTuple):
    approvals: list[Due]
    top_ups: list[Due]
    review: list[tuple[str, str]]  # participant and reason


def check_reward(reward_cents: int, settings: Settings) -> None:
    if reward_cents != cents(settings.pay.reward):
        raise InputError(
            f"Prolific pays {reward_cents / 100:.2f}, but top-ups would be worked out from study.toml's "
            f"{settings.pay.reward:.2f}. Set pay.reward to {reward_cents / 100:.2f}."
        )


def work_out_dues(materials: Materials, submissions: Submissions) -> Dues:
    """By the same decisions as `pay`, for the submissions that Prolific has just listed."""
    listings, statement = submissions.export.listings, work_out(materials, None, False, ())
    with database.reading(materials.folder) as db:
        sittings, erased = people.sittings(db), people.erased(db, listings)
        sent = store.payments(db, "approval", "sent")
    under_way = {payment.sitting for payment in sent if time.time() - payment.recorded_at < APPROVAL_SECONDS}
    listed = {
        (one.id, one.panel_submission): one for one in sittings if one.panel_submission in submissions.bonus_cents
    }
    absent = decide_absent(submissions.export, sittings, erased)
    dues = Dues([], [], [(name, decision.reason) for name, decision in absent.items() if decision.for_review])
    for row in statement.people.iter_rows(named=True):
        name, submission, decision = row["participant"], row["submission"], row["decision"]
        if row["for_review"]:
            dues.review.append((name, row["reason"]))
        if not (sitting := listed.get((name, submission))):
            if decision == "approve":
                dues.review.append((name, "finished here, but Prolific does not list them"))
            continue
        if (
            decision in ("approve", "paid")
            and sitting.panel_status == AWAITING_REVIEW
            and sitting.number not in under_way
        ):
            dues.approvals.append(Due(sitting, submission))
        if row["top_up"] and submissions.bonus_cents[submission] > cents(sitting.topped_up):
            dues.review.append((name, "is owed a top-up, but has a bonus on Prolific that was not recorded here"))
        elif row["top_up"]:
            dues.top_ups.append(Due(sitting, submission, row["top_up"]))
    return dues


def settle(folder: Path, submissions: Submissions, paid: Sequence[str], unpaid: Sequence[str]) -> None:
    """Decides the top-ups whose answer was lost: by what Prolific shows, or else by the owner's word."""
    with database.writing(folder) as db:
        sittings, batches = {sitting.number: sitting for sitting in people.sittings(db)}, dict[str, list[Sitting]]()
        for payment in store.payments(db, "top-up", "sending"):
            if payment.sitting in sittings:
                batches.setdefault(payment.reference, []).append(sittings[payment.sitting])
        if others := {*paid, *unpaid} - batches.keys():
            raise InputError(f"No bonus payment {min(others)!r} is in doubt. Check its id.")
        doubts = []
        for batch, payees in batches.items():
            shown = [
                submissions.bonus_cents.get(one.panel_submission or "", 0) >= cents(one.topped_up) for one in payees
            ]
            if batch in paid or all(shown):
                store.mark_sent(db, batch)
            elif batch in unpaid and not any(shown):
                store.cancel(db, batch)
            else:
                doubts.append(in_doubt(batch, payees))
    if doubts:
        raise InputError("\n".join(doubts))


def in_doubt(batch: str, payees: Sequence[Sitting]) -> str:
    return (
        f"It is not known whether Prolific made the bonus payment {batch} to {listing((one.id for one in payees), 3)}. "
        "Nothing more is paid until it is. Run this again in a few minutes, when Prolific may show it. Or look at the "
        f"study's bonuses on Prolific, and add {option('paid', batch)} or {option('unpaid', batch)}."
    )


def approve(client: Client, folder: Path, dues: Sequence[Due]) -> None:
    for batch in batched(dues, MOST_APPROVALS):
        send = partial(client.approve, [due.submission for due in batch])
        send_once(folder, "approval", secrets.token_hex(8), batch, send)


def top_up(client: Client, folder: Path, study: str, dues: Sequence[Due]) -> None:
    for batch in batched(dues, MOST_BONUSES):
        bonuses = client.set_up_bonuses(study, {due.submission: due.amount for due in batch})
        if round(bonuses.get("amount", 0)) != (total := sum(cents(due.amount) for due in batch)):
            raise InputError(
                f"Prolific reads top-ups of {total} cents as {bonuses.get('amount')}, so they were not paid. "
                "Pay them on Prolific's site, from the lists of `descant pay --record`."
            )
        try:
            send_once(folder, "top-up", bonuses["id"], batch, partial(client.pay_bonuses, bonuses["id"]))
        except OutcomeUnknown:
            raise InputError(in_doubt(bonuses["id"], [due.sitting for due in batch])) from None


def send_once(folder: Path, kind: str, reference: str, batch: Sequence[Due], send: Callable[[], None]) -> None:
    """Whatever happens between recording and hearing back leaves the payment in the ledger, as being sent."""
    with database.writing(folder) as db:
        topped_up = {sitting.number: sitting.topped_up for sitting in people.sittings(db)}
        for due in batch:
            if topped_up.get(due.sitting.number) != due.sitting.topped_up:
                raise InputError(f"{due.sitting.id!r} has just been paid or erased by another command. Run this again.")
        store.record_sending(db, kind, reference, [(due.sitting.number, due.amount) for due in batch])
    try:
        send()
    except Refused:
        with database.writing(folder) as db:
            store.cancel(db, reference)
        raise
    with database.writing(folder) as db:
        store.mark_sent(db, reference)


def batched(dues: Sequence[Due], size: int) -> Iterator[Sequence[Due]]:
    return (dues[start : start + size] for start in range(0, len(dues), size))
