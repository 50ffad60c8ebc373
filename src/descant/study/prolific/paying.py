"""Approves and tops up through the API. Each payment is in the ledger before it is sent."""

import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from descant.core.errors import InputError, option
from descant.core.phrases import quoted
from descant.study.folder import Materials
from descant.study.panel import AWAITING_REVIEW
from descant.study.payments.decisions import decide_absent
from descant.study.payments.lists import BATCH_SIZES
from descant.study.payments.statement import claims
from descant.study.prolific.client import Client, OutcomeUnknown, Refused
from descant.study.prolific.drafting import cents
from descant.study.prolific.syncing import Submissions
from descant.study.settings import Settings
from descant.study.standing import Sitting
from descant.study.store import database, people
from descant.study.store import prolific as store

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
    with database.reading(materials.folder) as db:
        sittings, erased = people.submissions(db), people.erased(db, submissions.export.listings)
        owed, under_way = claims(db, materials, sittings, {}), store.approved_since(db, time.time() - APPROVAL_SECONDS)
    absent = decide_absent(submissions.export, sittings, erased)
    dues = Dues([], [], [(name, decision.reason) for name, _, decision in absent if decision.for_review])
    for sitting, decision, top_up, _ in owed:
        if decision.for_review:
            dues.review.append((sitting.id, decision.reason))
        if (submission := sitting.panel_submission or "") not in submissions.bonus_cents:
            if decision.name == "approve":
                dues.review.append((sitting.id, "finished here, but Prolific does not list them"))
            continue
        is_waiting = sitting.panel_status == AWAITING_REVIEW and sitting.number not in under_way
        if is_waiting and decision.name in ("approve", "paid"):
            dues.approvals.append(Due(sitting, submission))
        if top_up and submissions.bonus_cents[submission] > cents(sitting.topped_up):
            dues.review.append((sitting.id, "is owed a top-up, but has a bonus on Prolific that was not recorded here"))
        elif top_up:
            dues.top_ups.append(Due(sitting, submission, top_up))
    return dues


def settle(folder: Path, submissions: Submissions, paid: Sequence[str], unpaid: Sequence[str]) -> None:
    """Decides the top-ups whose answer was lost: by what Prolific shows, or else by the owner's word."""
    with database.writing(folder) as db:
        batches = store.top_ups_in_doubt(db)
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
        f"It is not known whether Prolific made the bonus payment {batch} to {quoted((one.id for one in payees), 3)}. "
        "Nothing more is paid until it is. Run this again in a few minutes, when Prolific may show it. Or look at the "
        f"study's bonuses on Prolific, and add {option('paid', batch)} or {option('unpaid', batch)}."
    )


def send_approvals(client: Client, folder: Path, dues: Sequence[Due]) -> None:
    for batch in batched(dues, BATCH_SIZES["approve"]):
        send = partial(client.approve, [due.submission for due in batch])
        send_once(folder, "approval", secrets.token_hex(8), batch, send)


def send_top_ups(client: Client, folder: Path, study: str, dues: Sequence[Due]) -> None:
    for batch in batched(dues, BATCH_SIZES["top-up"]):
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
        for due in batch:
            stored = people.sitting_numbered(db, due.sitting.number)
            if not stored or stored.topped_up != due.sitting.topped_up:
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
