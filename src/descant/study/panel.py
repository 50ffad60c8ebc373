"""What a panel's export, which may be old or cover one batch only, says about a study's participants."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from descant.core.errors import option, warn
from descant.io.participants import UNKNOWN, WITHDRAWN, Export, Listing
from descant.study.standing import Sitting

# By how much the panel's clock may differ from the server's.
CLOCK_TOLERANCE_SECONDS = 60
AWAITING_REVIEW = "awaiting review"
SUBMITTED = (AWAITING_REVIEW, "approved")
UNDER_WAY = ("active", "reserved")
TOO_NEW = "too new"
NOT_IN_EXPORT = "not in the export"


def match(export: Export, sittings: Sequence[Sitting]) -> dict[int, Listing]:
    """Each sitting's row. Someone who took several batches has a submission for each."""
    rows = export.by_submission
    matched = {one.number: rows[key] for one in sittings if (key := (one.id, one.paid_submission)) in rows and key[1]}
    named = {one.id for one in sittings if one.number in matched}
    for one in reversed(sittings):  # a link's submission id may be missing or wrong
        if one.id not in named and (row := export.listings.get(one.id)):
            began_later = (row.started_at or 0) > (one.finished_at or math.inf) + CLOCK_TOLERANCE_SECONDS
            if not row.submission or not (one.panel_submission or (one.submission and began_later)):
                matched[one.number] = row
                named.add(one.id)
    return matched


def export_date(export: Export, listed: Sequence[tuple[Sitting, Listing]]) -> float:
    """The latest moment that the export is sure to know of. A file's own time changes when it is copied."""
    # People start on the panel before they arrive here. Times that say otherwise are in another time zone.
    ahead = max((row.started_at - person.consented_at for person, row in listed if row.started_at), default=0)
    # Nor can it have been saved before the first of those who submitted had even arrived.
    first = min((person.consented_at for person, row in listed if row.status in SUBMITTED), default=0)
    if export.latest_time is not None and ahead <= CLOCK_TOLERANCE_SECONDS and export.latest_time >= first:
        return export.latest_time - max(ahead, 0)
    # Someone still under way may have arrived only after it was saved.
    return max((person.consented_at for person, row in listed if row.status not in UNDER_WAY), default=0)


def looks_partial(listed: Sequence[Sitting], absent: Sequence[Sitting]) -> bool:
    """Whether those whom the export should know, and does not, are more likely another batch than invented."""
    if any(person.paid or person.panel_status is not None for person in absent):
        return True
    unexplained = [person for person in absent if not person.left_out and not person.reinstated]
    first = min((person.consented_at for person in listed), default=0)
    earlier = sum(person.consented_at < first for person in unexplained)
    return earlier > 1 or len(unexplained) >= max(len(listed), 2)


def with_listing(person: Sitting, row: Listing, date: float) -> Sitting:
    """A withdrawal and an approval are final. Anything else gives way to a newer export."""
    if row.withdrawn:
        person = replace(person, left_out=WITHDRAWN)
    if row.status != "approved" and (date < (person.panel_date or 0) or person.panel_status == "approved"):
        return person
    return replace(
        person,
        left_out=WITHDRAWN if person.left_out == WITHDRAWN else None if person.reinstated else row.reason,
        paid=person.paid or row.status == "approved",
        panel_status=row.status,
        panel_submission=row.submission or person.panel_submission,
        panel_seconds=person.panel_seconds if row.seconds is None else row.seconds,
        panel_date=max(date, person.panel_date or 0),
    )


def apply_export(
    people: Sequence[Sitting], export: Export, erased: Collection[str] = (), complete: bool = False
) -> tuple[list[Sitting], dict[int, str]]:
    """Everyone as the export leaves them, and why it cannot judge some sittings: TOO_NEW or NOT_IN_EXPORT.

    `erased` are ids in the export that did take part. `complete` says that no batch is missing.
    """
    if not erased:
        export.check_lists_any([person.id for person in people])
    rows = match(export, people)
    listed = [person for person in people if person.number in rows]
    date = export_date(export, [(person, rows[person.number]) for person in listed])
    batches = {person.batch for person in listed}
    absent = [one for one in people if one.number not in rows and one.batch in batches and one.consented_at < date]
    partial = not complete and looks_partial(listed, absent)
    if partial:
        warn(
            f"{export.name} lacks {len(absent):,} of those who had arrived by then, so it seems to cover only part of "
            "the study. Nobody is left out for being absent from it. Once every batch's export is recorded, "
            f"`pay` with {option('complete')} leaves out the ids that none of them lists."
        )
    if any(date < (person.panel_date or 0) for person in listed):
        warn(f"{export.name} is older than an export recorded before, whose statuses stand.")

    updated, undecided = [], {}
    for person in people:
        if person.id in export.listings and export.listings[person.id].withdrawn:  # from all of their sittings
            person = replace(person, left_out=WITHDRAWN)
        if person.number in rows:
            person = with_listing(person, rows[person.number], date)
        elif person.panel_status is None and not person.left_out and not person.reinstated:
            if person.consented_at >= date:
                undecided[person.number] = TOO_NEW
            elif partial or person.batch not in batches or person.id in export.listings:
                undecided[person.number] = NOT_IN_EXPORT
            else:
                person = replace(person, left_out=UNKNOWN)
        updated.append(person)
    return updated, undecided
