"""Actions that change who may take part, and whose answers count."""

import asyncio
from functools import partial

from descant.core.errors import InputError
from descant.io.files.sheet import listing
from descant.io.participants import WITHDRAWN, read_export
from descant.server.owner.actions.proposals import FREE, OwnerForm, Proposal, changing_store, money
from descant.server.served import ServedStudy
from descant.study import invitations
from descant.study.panel import apply_export
from descant.study.payments.erasure import erase
from descant.study.payments.statement import Change, reinstated, store
from descant.study.prolific.syncing import leave_out
from descant.study.store import admission, database, log, people, team

STATES = {
    "paused": ("Pause the study", "Newcomers are asked to try again later. Pause it on the panel too."),
    "closed": (
        "Close the study",
        "Nobody can begin, or come back after leaving. Stop it on the panel too. You can open it again.",
    ),
    "open": ("Open the study", "Newcomers can begin again."),
}


def set_state(study: ServedStudy, posted: OwnerForm) -> Proposal:
    if (state := posted.text("state")) not in STATES:
        raise InputError(f"A study is {', '.join(STATES)}.")
    title, effect = STATES[state]
    with database.reading(study.folder) as db:
        places = people.places(db, study.assigner.settings.budget.places)
    if places.invited_only:
        cost = FREE if state == "open" else "Those who are working can finish their sitting."
    elif state == "open":
        cost = f"The unfilled places cost up to {money(study, max(places.unfilled, 0))}."
    elif places.working:
        cost = f"The {places.working:,} who hold a place can finish, which costs up to {money(study, places.working)}."
    else:
        cost = "Nobody from the panel is working now."

    def change(db: database.Database) -> None:
        admission.set_state(db, state)
        log.add(db, f"{title}.")

    return changing_store(study, title, [effect, cost], change)


def set_invited_only(study: ServedStudy, posted: OwnerForm) -> Proposal:
    only = posted.text("only") == "yes"
    title = "Admit only those invited" if only else "Admit the panel too"
    cost = money(study, study.assigner.settings.budget.places)
    opened = f"Anyone with the participants’ link can take a place. All of them cost {cost}."

    def change(db: database.Database) -> None:
        admission.set_invited_only(db, only)
        log.add(db, f"{title}.")

    return changing_store(study, title, [f"Those who have begun can finish. {FREE}" if only else opened], change)


def invite(study: ServedStudy, posted: OwnerForm) -> Proposal:
    names = invitations.tidy_names([name for name in posted.text("names").splitlines() if name.strip()])
    if not names:
        raise InputError("Type the names to invite, one a line.")
    adjudicator = "adjudicator" in posted.texts or None
    effects = [f"{listing(names)} each get a private link, for you to send. They take no paid place."]
    with database.reading(study.folder) as db:
        if invitations.would_close_to_others(db, adjudicator):
            effects.append("From then on the study admits only those invited, until you admit the panel too.")
    effects += ["They may adjudicate, and so see other people’s answers."] if adjudicator else []
    return changing_store(study, "Invite them", effects, lambda db: invitations.invite(db, names, adjudicator))


def revoke(study: ServedStudy, posted: OwnerForm) -> Proposal:
    name = posted.text("name")
    effects = [
        f"The link of {name} stops working at once. Their answers are kept, and their open items go to others.",
        "Inviting them again gives them a new link.",
    ]
    return changing_store(study, "Revoke the link", effects, lambda db: invitations.revoke(db, [name]))


def upload_export(study: ServedStudy, posted: OwnerForm) -> Proposal:
    if not posted.file:
        raise InputError("Choose the file that you exported from the panel.")
    export = read_export(posted.file)
    with database.reading(study.folder) as db:
        stored, erased = people.submissions(db), people.erased(db, export.listings)
    updated, undecided = apply_export(stored, export, erased, "complete" in posted.texts)
    changes = [Change(was, now) for was, now in zip(stored, updated, strict=True) if was != now]
    left_out = [change.now for change in changes if change.leaves_out]
    effects = [f"It lists {len(export.listings):,} people. Nobody is paid by this step, and the file is not kept."]
    for reason in sorted({str(sitting.left_out) for sitting in left_out}):
        undo = "This cannot be undone." if reason == WITHDRAWN else "A newer export, or reinstating them, undoes it."
        ids = listing(sitting.id for sitting in left_out if sitting.left_out == reason)
        effects.append(f"Left out, with their answers ({reason}): {ids}. {undo}")
    if back := [change.now.id for change in changes if change.lets_back_in]:
        effects.append(f"Let back in: {listing(back)}.")
    if undecided:
        effects.append(
            f"It cannot judge {len(undecided):,}, who came later or in another batch. They stay as they are."
        )
    reopened = sum(bool(was.standing) - bool(now.standing) for was, now in changes)
    effects.append(
        f"Filling the places that reopen costs {money(study, reopened)}." if reopened > 0 else "No place reopens."
    )
    action = f"Applied an export, which left out {len(left_out):,}."
    return Proposal("Apply the export", effects, partial(asyncio.to_thread, store, study.folder, changes, action))


def reinstate(study: ServedStudy, posted: OwnerForm) -> Proposal:
    with database.reading(study.folder) as db:
        stored = people.sittings_of(db, name := posted.text("name"))
    changes = [Change(*pair) for pair in zip(stored, reinstated(stored, [name]), strict=True)]
    effects = [
        f"{name} can go on, and their answers count, whatever the panel says.",
        f"Their place costs {money(study, 1)}.",
    ]
    return Proposal(
        "Reinstate them", effects, partial(asyncio.to_thread, store, study.folder, changes, "Reinstated a person.")
    )


def leave_out_unknown(study: ServedStudy, posted: OwnerForm) -> Proposal:
    effects = [
        f"{(name := posted.text('name'))} cannot go on, and their answers are set aside. Reinstating them undoes it.",
        f"Filling their place again costs {money(study, 1)}.",
    ]
    return Proposal("Leave them out", effects, partial(asyncio.to_thread, leave_out, study.folder, [name]))


def erase_person(study: ServedStudy, posted: OwnerForm) -> Proposal:
    name = posted.text("name")
    with database.reading(study.folder) as db:
        if (annotator := people.annotators(db).get(name)) is None and not admission.is_listed(db, name):
            raise InputError(f"The study has no participant {name!r}. Check the id; they may be erased already.")
        own, done = people.sittings_of(db, name), team.items_done(db, annotator or 0)
    effects = [f"{name} and their {done:,} responses are erased for good, and those items are asked again."]
    if any(sitting.standing == "finished" and not sitting.paid for sitting in own):
        effects.append("They finished, and are not recorded as paid. Pay them first.")
    if any(sitting.payable for sitting in own):
        effects.append(
            f"A keyed hash of their id and the sums paid are kept. A place to replace them costs {money(study, 1)}."
        )
    effects.append("Backups, downloads and earlier results are yours to delete.")
    return Proposal("Erase this person", effects, partial(asyncio.to_thread, erase, study.folder, name))
