"""Actions that change who may take part, and whose answers count."""

import asyncio
from functools import partial

from descant.core.errors import InputError
from descant.core.phrases import quoted
from descant.io.participants import WITHDRAWN, read_export
from descant.server.owner.proposals import FREE, OwnerForm, Proposal
from descant.study import invitations
from descant.study.panel import apply_export
from descant.study.payments.changes import changes_between, let_back_in, newly_left_out, reinstated, save_changes
from descant.study.payments.erasure import erase, foresee_erasure
from descant.study.prolific.syncing import leave_out
from descant.study.store import admission, people

STATES = {
    "paused": ("Pause the study", "Newcomers are asked to try again later. Pause it on the panel too."),
    "closed": (
        "Close the study",
        "Nobody can begin, or come back after leaving. Stop it on the panel too. You can open it again.",
    ),
    "open": ("Open the study", "Newcomers can begin again."),
}


def change_state(form: OwnerForm) -> Proposal:
    if (state := form.text("state")) not in STATES:
        raise InputError(f"A study is {', '.join(STATES)}.")
    title, effect = STATES[state]
    places = people.places(form.db, form.materials.settings.budget.places)
    if places.invited_only:
        cost = FREE if state == "open" else "Those who are working can finish their sitting."
    elif state == "open":
        cost = f"The unfilled places cost up to {form.cost(max(places.unfilled, 0))}."
    elif places.working:
        cost = f"The {places.working:,} who hold a place can finish, which costs up to {form.cost(places.working)}."
    else:
        cost = "Nobody from the panel is working now."
    return form.changing_store(title, [effect, cost], lambda db: admission.set_state(db, state), f"{title}.")


def change_admission(form: OwnerForm) -> Proposal:
    only = form.text("only") == "yes"
    title = "Admit only those invited" if only else "Admit the panel too"
    cost = form.cost(form.materials.settings.budget.places)
    opened = f"Anyone with the participants’ link can take a place. All of them cost {cost}."
    effect = f"Those who have begun can finish. {FREE}" if only else opened
    return form.changing_store(title, [effect], lambda db: admission.set_invited_only(db, only), f"{title}.")


def invite_names(form: OwnerForm) -> Proposal:
    names = invitations.tidy_names([name for name in form.text("names").splitlines() if name.strip()])
    if not names:
        raise InputError("Type the names to invite, one a line.")
    adjudicator = "adjudicator" in form.texts or None
    effects = [f"{quoted(names)} each get a private link, for you to send. They take no paid place."]
    if invitations.would_close_to_others(form.db, adjudicator):
        effects.append("From then on the study admits only those invited, until you admit the panel too.")
    effects += ["They may adjudicate, and so see other people’s answers."] if adjudicator else []
    return form.changing_store("Invite them", effects, lambda db: invitations.invite(db, names, adjudicator))


def revoke_link(form: OwnerForm) -> Proposal:
    name = form.text("name")
    effects = [
        f"The link of {name} stops working at once. Their answers are kept, and their open items go to others.",
        "Inviting them again gives them a new link.",
    ]
    return form.changing_store("Revoke the link", effects, lambda db: invitations.revoke(db, [name]))


def upload_export(form: OwnerForm) -> Proposal:
    if not form.file:
        raise InputError("Choose the file that you exported from the panel.")
    export = read_export(form.file)
    stored, erased = people.submissions(form.db), people.erased(form.db, export.listings)
    updated, undecided = apply_export(stored, export, erased, "complete" in form.texts)
    changes = changes_between(stored, updated)
    left_out = newly_left_out(changes)
    effects = [f"It lists {len(export.listings):,} people. Nobody is paid by this step, and the file is not kept."]
    for reason in sorted(set(left_out.values())):
        undo = "This cannot be undone." if reason == WITHDRAWN else "A newer export, or reinstating them, undoes it."
        ids = quoted(name for name in left_out if left_out[name] == reason)
        effects.append(f"Left out, with their answers ({reason}): {ids}. {undo}")
    if back := let_back_in(changes):
        effects.append(f"Let back in: {quoted(back)}.")
    if undecided:
        effects.append(
            f"It cannot judge {len(undecided):,}, who came later or in another batch. They stay as they are."
        )
    reopened = sum(bool(was.standing) - bool(now.standing) for was, now in changes)
    effects.append(
        f"Filling the places that reopen costs {form.cost(reopened)}." if reopened > 0 else "No place reopens."
    )
    action = f"Applied an export, which left out {len(left_out):,}."
    return form.changing_store("Apply the export", effects, lambda db: save_changes(db, changes), action)


def reinstate(form: OwnerForm) -> Proposal:
    stored = people.sittings_of(form.db, name := form.text("name"))
    changes = changes_between(stored, reinstated(stored, [name]))
    effects = [
        f"{name} can go on, and their answers count, whatever the panel says.",
        f"Their place costs {form.cost(1)}.",
    ]
    return form.changing_store("Reinstate them", effects, lambda db: save_changes(db, changes), "Reinstated a person.")


def leave_out_unknown(form: OwnerForm) -> Proposal:
    effects = [
        f"{(name := form.text('name'))} cannot go on, and their answers are set aside. Reinstating them undoes it.",
        f"Filling their place again costs {form.cost(1)}.",
    ]
    return form.changing_store("Leave them out", effects, lambda db: leave_out(db, [name]))


def erase_person(form: OwnerForm) -> Proposal:
    erasure = foresee_erasure(form.db, name := form.text("name"))
    effects = [
        f"{name} and their {erasure.responses:,} responses are erased for good, and those items are asked again."
    ]
    if erasure.unpaid:
        effects.append("They finished, and are not recorded as paid. Pay them first.")
    if erasure.hash_kept:
        effects.append(
            f"A keyed hash of their id and the sums paid are kept. A place to replace them costs {form.cost(1)}."
        )
    effects.append("Backups, downloads and earlier results are yours to delete.")
    return Proposal("Erase this person", effects, partial(asyncio.to_thread, erase, form.study.folder, name))


ACTIONS = {
    "state": change_state,
    "invited_only": change_admission,
    "invite": invite_names,
    "revoke": revoke_link,
    "export": upload_export,
    "reinstate": reinstate,
    "leave_out": leave_out_unknown,
    "erase": erase_person,
}
