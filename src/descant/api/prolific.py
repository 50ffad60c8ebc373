"""`descant prolific`: create, publish, sync and pay a study through Prolific's API.

The token comes from the environment variable PROLIFIC_TOKEN. Whatever spends money first puts the sum to `confirm`,
which is True, False, or a function from the question to the answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from descant.core.errors import option
from descant.core.paths import user_path
from descant.core.phrases import quoted
from descant.io.options import several
from descant.io.result import Result
from descant.io.writing import FileContent
from descant.study.folder import read_materials
from descant.study.prolific import drafting, paying, syncing
from descant.study.prolific.client import Client
from descant.study.settings import load_settings
from descant.study.store import database
from descant.study.store import prolific as store

__all__ = ["ProlificStep", "create", "pay", "publish", "sync"]

Confirm = bool | Callable[[str], bool]


@dataclass(frozen=True, repr=False)
class ProlificStep(Result):
    """What one command did on Prolific. `study` is the study's id there."""

    figures = ("study",)
    writer = "prolific"

    study: str
    details: dict[str, Any]
    lines: list[str]

    def summary(self) -> str:
        return "\n".join(self.lines)

    def facts(self) -> dict[str, Any]:
        return {"study": self.study} | self.details

    def files(self) -> dict[str, FileContent]:
        return {"prolific.json": self.facts()}


def agreed(confirm: Confirm, question: str) -> bool:
    return confirm(question) if callable(confirm) else confirm


def price(count: int, reward_cents: float, currency: str) -> str:
    return (
        f"{count:,} at {reward_cents / 100:,.2f} is {count * reward_cents / 100:,.2f} {currency}, plus Prolific's fees"
    )


def create(study: str | PathLike[str], url: str, *, description: str, signed: bool = False) -> ProlificStep:
    """Make a draft on Prolific from study.toml, or bring the draft up to date. This costs nothing.

    Args:
        study: The study folder.
        url: The public address at which it is served.
        description: What people read on Prolific before they take part.
        signed: Have Prolific sign each link, and admit only those who bring a valid one.

    Returns:
        The draft's id, places and reward.

    Example:
        >>> descant.prolific.create("study", "https://example.org/", description="Read ten lines.")  # doctest: +SKIP
    """
    settings = read_materials(folder := user_path(study)).settings
    draft = drafting.save_draft(Client(), folder, settings, url.strip(), description, signed)
    places = settings.budget.places
    lines = [
        f"The draft {draft['id']} is on Prolific. Places: {price(places, draft['reward'], settings.pay.currency)}.",
        "Choose who may take part and try the preview there. Then run `descant prolific publish`.",
    ]
    return ProlificStep(draft["id"], {"places": places, "reward": settings.pay.reward}, lines)


def publish(study: str | PathLike[str], *, confirm: Confirm = False) -> ProlificStep:
    """Open the draft to participants.

    Args:
        study: The study folder.
        confirm: Whether to spend the sum. Unless it agrees, the sum is only shown.

    Returns:
        Whether the study is now published.

    Example:
        >>> descant.prolific.publish("study", confirm=True)  # doctest: +SKIP
    """
    settings, client = load_settings(folder := user_path(study)), Client()
    draft = client.study(name := drafting.require_counterpart(folder).study)
    if draft["status"] != drafting.DRAFT:
        return ProlificStep(name, {"published": True}, [f"The study is published already, and {draft['status']}."])
    drafting.check_terms(draft, settings)
    cost = f"Places: {price(settings.budget.places, draft['reward'], settings.pay.currency)}."
    if published := agreed(confirm, f"{cost} Publish?"):
        client.publish(name)
    return ProlificStep(name, {"published": published}, [cost, "Published." if published else "Not published."])


def sync(
    study: str | PathLike[str], *, cap: int | None = None, leave_out: Sequence[str] = (), confirm: Confirm = False
) -> ProlificStep:
    """Fetch the submissions' statuses, and raise Prolific's places to study.toml's, within the cap.

    Args:
        study: The study folder.
        cap: The most places to pay for, from now on. Until one is set, places are never raised.
        leave_out: Of the ids that Prolific does not know, those whose answers are to be left out.
        confirm: Whether to spend what the new cap allows.

    Returns:
        The places on Prolific, the cap, and the ids that Prolific does not know.

    Example:
        >>> descant.prolific.sync("study", cap=120, confirm=True)  # doctest: +SKIP
    """
    settings, client = load_settings(folder := user_path(study)), Client()
    name = (known := drafting.require_counterpart(folder)).study
    submissions, lines = syncing.sync_statuses(client, folder, name), []
    with database.writing(folder) as db:
        syncing.leave_out(db, several(leave_out))
        unknown = [sitting.id for sitting in store.unknown_to_prolific(db)]
    if cap is not None:
        there = client.study(name)
        more = max(cap - int(there["total_available_places"]), 0)
        lines.append(f"Further places under this cap: {price(more, there['reward'], settings.pay.currency)}.")
        if not more or agreed(confirm, f"{lines[-1]} Allow them?"):
            known = known._replace(cap=cap)
            with database.writing(folder) as db:
                store.update_counterpart(db, cap=cap)
    places = syncing.sync_places(client, name, wanted := settings.budget.places, known.cap)
    lines.append(f"Submissions on Prolific: {len(submissions.bonus_cents):,}. Places there: {places:,}.")
    if places < wanted:
        lines.append(f"study.toml has {wanted:,} places. To pay for them all, give {option('cap', wanted)}.")
    if unknown:
        lines.append(
            f"Prolific does not know {quoted(unknown)}. They stay in until you name them with {option('leave_out')}."
        )
    return ProlificStep(name, {"places": places, "cap": known.cap, "unknown": unknown}, lines)


def pay(
    study: str | PathLike[str],
    *,
    no_adjustment: bool = False,
    paid: Sequence[str] = (),
    unpaid: Sequence[str] = (),
    confirm: Confirm = False,
) -> ProlificStep:
    """Approve those who finished and top them up, in the same ledger as `descant.pay`. Nobody is ever rejected.

    Args:
        study: The study folder.
        no_adjustment: You have checked that Prolific made no adjustment payment. Top-ups wait for this.
        paid: Bonus payments in doubt that Prolific's site shows as made.
        unpaid: Bonus payments in doubt that it does not show. They become due again.
        confirm: Whether to spend the sum. Unless it agrees, the sum is only shown.

    Returns:
        Who is approved and topped up, whether that was sent, and whom to review on Prolific's site.

    Example:
        >>> descant.prolific.pay("study", confirm=True)  # doctest: +SKIP
    """
    materials, client = read_materials(folder := user_path(study)), Client()
    name, currency = drafting.require_counterpart(folder).study, materials.settings.pay.currency
    reward = client.study(name)["reward"]
    paying.check_reward(reward, materials.settings)
    submissions = syncing.sync_statuses(client, folder, name)
    paying.settle(folder, submissions, several(paid), several(unpaid))
    approvals, owed, review = paying.work_out_dues(materials, submissions)
    top_ups, total = owed if no_adjustment else [], f"{sum(due.amount for due in owed):,.2f} {currency}"
    lines = [f"Approvals: {price(len(approvals), reward, currency)}."] if approvals else []
    lines += [f"Top-ups: {len(top_ups):,}, of {total} in all, plus Prolific's fees."] if top_ups else []
    if sent := bool(lines) and agreed(confirm, " ".join([*lines, "Pay?"])):
        paying.send_approvals(client, folder, approvals)
        paying.send_top_ups(client, folder, name, top_ups)
    lines.append("Sent to Prolific." if sent else "Nothing was paid." if lines else "Nothing is due now.")
    if owed and not top_ups:
        lines.append(
            f"Top-ups of {total} are waiting. Prolific may make up underpayment itself, with an adjustment payment. "
            f"If it made none for this study, add {option('no_adjustment', True)}."
        )
    lines += [f"Review {participant} on Prolific: {reason}." for participant, reason in review]
    details = {
        "approve": [due.sitting.id for due in approvals],
        "top_up": {due.sitting.id: due.amount for due in top_ups},
        "review": dict(review),
        "sent": sent,
    }
    return ProlificStep(name, details, lines)
