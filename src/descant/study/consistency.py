"""Whether a study's files still ask what its answers were given to."""

import polars as pl

from descant.core.errors import InputError, option
from descant.study.folder import Materials
from descant.study.plan import longest_plan
from descant.study.settings.questions import KIND_SETTINGS
from descant.study.store import work
from descant.study.store.database import Database, fact, set_fact


def record_study(db: Database, materials: Materials, items: pl.DataFrame, accept_edits: bool) -> None:
    """Notes what is about to be served. `items` is the catalogue, with the hashes of its media."""
    check_questions(db, materials)
    check_items(db, materials, items, accept_edits)
    record_form(db, materials)
    set_fact(db, "questions", {question.name: question.meaning for question in materials.settings.questions})
    set_fact(db, "catalogue", materials.fingerprint)
    work.replace_items(db, items.sort("item"))  # in the order of the key, which inserts fastest


def check_questions(db: Database, materials: Materials) -> None:
    now, path = {one.name: one.meaning for one in materials.settings.questions}, materials.folder / "study.toml"
    remedy = "or design a new study in another folder."
    for question, meaning in fact(db, "questions").items() if work.has_begun(db) else ():
        if question not in now:
            raise InputError(f"{path}: the question {question!r} has answers, but is gone. Put it back, {remedy}")
        for name, was in meaning.items():
            if was != now[question].get(name):
                where = f" in {question!r}" if len(now) > 1 else ""
                raise InputError(
                    f"{path}: question.{name} was {was!r}{where} when answers were collected, and they would mean "
                    f"something else now. Change it back, {remedy}"
                )


def check_items(db: Database, materials: Materials, now: pl.DataFrame, accept_edits: bool = False) -> None:
    """Refuse a catalogue that changes the items handed out or, in a story, the lines around them."""

    def refuse(rows: pl.DataFrame, change: str, remedy: str) -> None:
        if len(rows):
            path = materials.folder / ("controls.csv" if rows["control"][0] else "items.csv")
            others = f" ({len(rows) - 1:,} more like it)" if len(rows) > 1 else ""
            edit = f"{rows['item'][0]!r} {change}{others}"
            raise InputError(f"{path} has been edited since its items were handed out: {edit}. {remedy}")

    stored, shared = work.items(db), [name for name in work.ITEMS if name in now]
    if stored.select(shared).equals(now.select(shared).sort("item")):
        return
    shown = materials.stimuli.shown_ids(work.handed_items(db).join(stored, "item", "left"))
    fixed = stored.filter(pl.col("item").is_in(shown.implode()))
    refuse(fixed.join(now, "item", "anti"), "is missing", "Put it back; `ask` = false retires an item.")
    if any(KIND_SETTINGS[question.kind].has_offsets for question in materials.settings.questions):
        moved = fixed.join(now, "item").filter(pl.col("text").str.len_chars() != pl.col("text_right").str.len_chars())
        refuse(moved, "has a text of another length", "That would move the words that people marked. Undo the edit.")
    if accept_edits:
        return
    remedy = (
        "Undo the edit, and give new content a new id and document. If the answers still mean the same, as after "
        f"mending a typo, serve the study once with {option('accept_edits', True)}."
    )
    if materials.is_story:
        read = fixed.filter(~pl.col("control")).select("document", "control").unique()
        was, lines = (table.join(read, read.columns, "semi", nulls_equal=True) for table in (stored, now))
        refuse(lines.join(stored, "item", "anti"), "was added to a story", remedy)
        refuse(was.join(now, "item", "anti"), "was taken out of a story", remedy)
        fixed = pl.concat([was, fixed.filter("control")])
    both = fixed.join(now, "item", suffix="_now", maintain_order="left")
    for name in work.ITEMS:
        if f"{name}_now" in both and len(changed := both.filter(pl.col(name).ne_missing(pl.col(f"{name}_now")))):
            change = "has another media file" if name == "media_sha256" else f"had the {name} {changed[name][0]!r}"
            refuse(changed, change, remedy)


def record_form(db: Database, materials: Materials) -> None:
    """A batch's submissions have one form, except that it shrinks when too few items are left to fill it."""
    settings, path = materials.settings, materials.folder / "study.toml"
    if work.has_begun(db) and (was_story := fact(db, "story layout")) != materials.is_story:
        layout = "story" if was_story else "terms"
        raise InputError(f'{path}: earlier submissions had the {layout} layout. Set layout = "{layout}".')
    was = work.batch_form(db, settings.budget.batch)
    items = max(materials.stimuli.n_asked, was[1] if was else 0)
    plan = longest_plan(settings.budget.questions_per_person, materials.plan.ratio, items)
    if was and was != (plan.length, plan.real):
        raise InputError(
            f"{path}: earlier submissions had questions = {was[0]}, {was[1]} of them real, and new ones would have "
            f"{plan.length} and {plan.real}. Set questions_per_person to {was[0]}, with the ratio as it was, or "
            "begin a new batch by giving budget.batch a new name."
        )
    work.save_batch(db, settings.budget.batch, plan.length, plan.real, settings.pay.reward, settings.pay.minutes)
    set_fact(db, "story layout", materials.is_story)
