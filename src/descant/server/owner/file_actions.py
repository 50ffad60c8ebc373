"""Actions that change the study's files: places, items, batches and wording."""

import math
from functools import partial
from typing import Any

from descant.core.errors import InputError
from descant.server.owner.proposals import FREE, OwnerForm, Proposal
from descant.study.editing import SettingName, items_with, new_items, settings_with
from descant.study.folder import Materials, read_materials
from descant.study.store import admission, database, people, work
from descant.study.store.prolific import counterpart

MOST_PLACES_AT_ONCE = 100_000
TEXTS = ("content_warning", "consent", "instructions", "debrief", "contact")


def add_places(form: OwnerForm) -> Proposal:
    more = int(form.number("places", "The places to add", 1, MOST_PLACES_AT_ONCE))
    total = form.materials.settings.budget.places + more
    on_panel = "Raise the places on the panel too."
    if prolific := counterpart(form.db):
        on_panel = f"Syncing raises Prolific’s places too, as far as your cap of {prolific.cap:,}."
    effects = [f"If they all fill, it costs {form.cost(more)}.", on_panel]
    return form.changing_settings(f"Raise the places by {more:,} to {total:,}", effects, {("budget", "places"): total})


def set_overlap(form: OwnerForm) -> Proposal:
    materials, wanted = form.materials, int(form.number("answers", "The answers per item", 1, 1000))
    more = wanted - form.study.assigner.pool.wanted
    cost = coverage(form, len(form.study.loaded.content.asked), more) if more > 0 else f"Answers given are kept. {FREE}"
    name = "first_round" if materials.settings.budget.allocation == "adaptive" else "answers_per_item"
    return form.changing_settings(f"Want {wanted:,} answers for each item", [cost], {("budget", name): wanted})


def coverage(form: OwnerForm, items: int, answers_each: int) -> str:
    places = max(math.ceil(items * answers_each / form.study.loaded.content.plan.real), answers_each)
    if admission.invited_only(form.db):
        return f"That is up to {items * answers_each:,} more answers from your team."
    return (
        f"That is up to {items * answers_each:,} more answers, or {places:,} places. "
        f"They would cost {form.cost(places)}. This step adds no places."
    )


def add_items(form: OwnerForm) -> Proposal:
    materials, lines = form.materials, form.text("lines").splitlines()
    if bool(form.file) == bool(lines):
        raise InputError("Choose a file of items, or type them one a line, but not both.")
    added, reading = new_items(materials, form.file or lines)
    asked = int(added["ask"].sum())

    def edits() -> dict[str, str]:
        """More items must not lengthen a submission that has been advertised, nor change the layout."""
        with database.reading(form.study.folder) as db:
            advertised = work.batch_form(db, materials.settings.budget.batch)
        values: dict[SettingName, Any] = {}
        if advertised and advertised[0] < materials.settings.budget.questions_per_person:
            values["budget", "questions_per_person"] = advertised[0]
        return items_with(materials, added) | (settings_with(materials, values) if values else {})

    effects = [reading, coverage(form, asked, form.study.assigner.pool.wanted)]
    return form.changing_files(f"Add {asked:,} {'item' if asked == 1 else 'items'}", effects, edits)


def begin_batch(form: OwnerForm) -> Proposal:
    settings, name = form.materials.settings, form.text("batch")
    if counterpart(form.db):
        raise InputError(
            "`descant prolific` keeps one Prolific study for each folder. Design the next batch in a new folder, "
            "and block or allow this study's people there with `descant admit`."
        )
    if not name or name in work.batch_rates(form.db, settings):
        raise InputError("Give the batch a name that no earlier one has, such as main.")
    held = people.places(form.db, 0)
    length = int(form.number("length", "The length", 1, 10_000))
    places = int(form.number("places", "The places", 1, MOST_PLACES_AT_ONCE))
    reward = form.number("reward", "The reward", 0, 10_000, whole=False)
    times = int(form.number("batches", "The batches per person", 1, 1000))
    values: dict[SettingName, Any] = {
        ("budget", "batch"): name,
        ("budget", "questions_per_person"): length,
        ("budget", "places"): held.spent + held.working + places,
        ("pay", "reward"): reward,
        ("panel", "batches_per_person"): times,
    }
    if settings.pay.minutes:
        values["pay", "minutes"] = round(settings.pay.minutes * length / form.study.loaded.content.length, 1)
    effects = [
        f"Newcomers get up to {length:,} questions.",
        f"If its {places:,} places fill, it costs {form.cost(places, reward)}.",
        f"The {held.working:,} who are working finish their own batch, at its reward.",
        "People from earlier batches are turned away."
        if times == 1
        else f"One person may take {times} batches in all.",
    ]
    return form.changing_settings(f"Begin the batch {name}", effects, values)


def editable_wording(materials: Materials) -> dict[str, str]:
    """The texts that can be reworded, by the names of their fields. An empty prompt is the built-in one."""
    words, questions = materials.settings.words, materials.settings.questions
    return {name: words[name].strip() for name in TEXTS} | {f"prompt {one.name}": one.prompt for one in questions}


def reword(form: OwnerForm) -> Proposal:
    materials = form.materials
    changed = {
        name: form.text(name)
        for name, was in editable_wording(materials).items()
        if name in form.texts and form.text(name) != was
    }
    if not changed:
        raise InputError("The wording is as it was. Change a text first.")
    places: dict[str, SettingName] = {name: ("wording", name) for name in TEXTS}
    places |= {f"prompt {one.name}": (n, "prompt") for n, one in enumerate(materials.settings.questions)}
    effects = [
        f"The {name.replace('_', ' ')} becomes: {text or '(the built-in text)'}" for name, text in changed.items()
    ]
    if changed.keys() & {"consent", "content_warning"}:
        effects.append(
            "Newcomers agree to the new consent form. The old one stays on record for those who agreed to it."
        )
    if changed.keys() - {"consent", "content_warning", "debrief", "contact"}:
        effects.append("Earlier answers were given to the old words, and are analysed together with the new.")
    title = f"Reword the {', '.join(name.replace('_', ' ') for name in changed)}"
    return form.changing_settings(title, [*effects, FREE], {places[name]: text for name, text in changed.items()})


def apply_edits(form: OwnerForm) -> Proposal:
    if not (edited := form.study.edited_files()):
        raise InputError("No file has changed since the server read it.")
    was, now = form.materials, read_materials(form.study.folder)
    more = now.settings.budget.places - was.settings.budget.places
    cost = "No places are added."
    if more > 0:
        cost = f"The {more:,} further places cost {form.cost(more, now.settings.pay.reward)}."
    effects = [f"There will be {now.stimuli.n_asked:,} items to ask, in place of {was.stimuli.n_asked:,}.", cost]
    title = f"Apply the edits to {' and '.join(edited)}"
    return Proposal(title, effects, partial(form.study.change_files, f"{title}."))


ACTIONS = {
    "places": add_places,
    "overlap": set_overlap,
    "items": add_items,
    "batch": begin_batch,
    "reword": reword,
    "edits": apply_edits,
}
