"""Tells which column of an items sheet is which, from its title and its cells. In doubt, it asks."""

import re
from collections.abc import Sequence

import polars as pl

from descant.core.errors import InputError, option
from descant.core.phrases import quoted
from descant.io.files.cells import as_numbers, blank
from descant.io.files.sheet import Column, Sheet, plain
from descant.io.files.titles import ITEM, MEDIA, TEXT
from descant.io.layouts.columns import MEDIA_LINK
from descant.io.side_tables import ALIAS
from descant.study.items import are_terms

ROLES = ("item", "document", "position", "speaker", "text", "media", "ask")
# Other titles for each role, without case, spaces or an ending such as "id".
TITLES = {
    "document": "document doc story chapter scene episode season act book passage dialogue dialog conversation conv "
    "thread 章 話 作品 場面",
    "position": "position pos order line turn sequence seq utterance sentence 順番 行",
    "speaker": "speaker character char who actor role 話者 発話者 登場人物",
    "text": "term word phrase headline dialogue dialog speech message post comment quote story passage transcript body "
    "単語 文 本文 発話 台詞 セリフ テキスト",
}
ENDING = re.compile(r"(?:id|no\.?|nr\.?|num|number|#|index|idx|name|title|text|s)$")
# A number or a code such as L12, which nobody could be asked about.
CODE = r"^\s*[\x21-\x7e]*[0-9][\x21-\x7e]*\s*$"

# Several columns may name a document together, as a story and its chapter do.
Roles = dict[str, list[Column]]


def is_titled(title: str, role: str) -> bool:
    names = {*TITLES[role].split(), *(map(plain, TEXT) if role == "text" else ())}
    return not names.isdisjoint({plain(title), ENDING.sub("", plain(title))})


def filled(sheet: Sheet, column: Column) -> pl.Series:
    return sheet.text(column).filter(~blank(sheet[column]))


def mostly(cells: pl.Series, pattern: str) -> bool:
    return 2 * cells.str.contains(pattern).sum() > len(cells)


def named_roles(sheet: Sheet, named: Sequence[str]) -> Roles:
    """The columns that the user named as ROLE=TITLE, and those whose title is a role."""
    roles: Roles = {}
    for role, equals, title in (pair.partition("=") for pair in named):
        if not equals or role not in ROLES:
            raise InputError(f"{option('column')} takes ROLE=TITLE, where the role is one of {', '.join(ROLES)}.")
        if role in roles and role != "document":
            raise InputError(f"{option('column')} names the {role} twice. Choose one column.")
        roles.setdefault(role, [])
        if title:
            roles[role].append(sheet.require(title, remedy=f"Name one of them as the {role}."))
    taken = [column for columns in roles.values() for column in columns]
    exact = {role: sheet.find(*ITEM) if role == "item" else sheet.find(role) for role in ROLES if role not in roles}
    return roles | {role: [column] for role, column in exact.items() if column and column not in taken}


def find_roles(sheet: Sheet, named: Sequence[str]) -> Roles:
    roles = named_roles(sheet, named)
    cells = {column: found for column in sheet.columns if column.key != ALIAS and len(found := filled(sheet, column))}

    def free(role: str | None = None) -> list[Column]:
        taken = [column for columns in roles.values() for column in columns]
        return [column for column in cells if column not in taken and (not role or is_titled(column.title, role))]

    def settle(role: str, candidates: list[Column]) -> None:
        if role not in roles and candidates:
            if len(candidates) > 1:
                raise unclear(sheet, role, candidates)
            roles[role] = candidates

    def repeats(column: Column) -> bool:
        return 2 * cells[column].n_unique() <= len(sheet)

    links = [column for column in free() if mostly(cells[column], MEDIA_LINK)]
    settle("media", [column for column in links if column.plain in map(plain, MEDIA) or not free("text")])
    worded = [column for column in free() if len(cells) == 1 or not mostly(cells[column], CODE)]
    lines = [column for column in free("text") if column in worded]
    # A column called story or dialogue may name the lines' document instead.
    lines = [column for column in lines if not (is_titled(column.title, "document") and repeats(column))]
    sure = [column for column in lines if not is_titled(column.title, "document")]
    settle("text", sure or [column for column in lines if not are_terms(cells[column])] or lines)
    if "text" not in roles and not roles.get("media"):
        details = [*free("speaker"), *filter(repeats, free("document"))]
        others = [column for column in worded if column not in details]
        prose = [column for column in others if not are_terms(cells[column])]
        ids = [column for column in roles.get("item", ()) if column in cells]
        has_words = any(not mostly(cells[column], CODE) and not column.plain.endswith("id") for column in ids)
        if not roles and not details and len(cells) > 1:  # the first row may not even be a header
            raise unclear(sheet, "text", prose or others or list(cells))
        if has_words and prose:
            raise unclear(sheet, "text", [*ids, *prose])
        settle("text", [] if has_words else prose or others)

    speakers = free("speaker")
    settle("speaker", [column for column in speakers if column in worded] or speakers)
    texts = [cells[column] for column in roles.get("text") or roles.get("item", []) if column in cells]
    # A list of words stays one, though it be numbered or come from the chapters of a book.
    if roles.get("speaker") or roles.get("position") or not all(map(are_terms, texts)):
        documents = [column for column in free("document") if cells[column].n_unique() < len(sheet)]
        if not any(pair.startswith("document=") for pair in named):
            roles["document"] = sorted(roles.get("document", []) + documents, key=lambda column: column.position)
        numbers = [column for column in free("position") if 2 * as_numbers(cells[column]).count() > len(cells[column])]
        # Sentence and utterance ids may only tell unrelated texts apart.
        in_dialogue = roles.get("speaker") or roles.get("document")
        settle("position", [column for column in numbers if in_dialogue or not column.plain.endswith("id")])
    return {role: roles[role] for role in ROLES if roles.get(role)}


def unclear(sheet: Sheet, role: str, candidates: Sequence[Column]) -> InputError:
    titles = [column.title for column in candidates]
    return InputError(
        f"{sheet.name}: it is not clear which column is the {role}: {quoted(titles)}. "
        f"Give it a header row with a column called {role}, or name one: {option('column', f'{role}={titles[0]}')}."
    )


def describe_roles(sheet: Sheet, roles: Roles) -> str:
    titles = {role: " and ".join(repr(column.title) for column in columns) for role, columns in roles.items()}
    taken = [role if title == repr(role) else f"{role} from {title}" for role, title in titles.items()]
    used = [column for columns in roles.values() for column in columns]
    left = [column.title or column.key for column in sheet.columns if column not in used and len(filled(sheet, column))]
    return f"Columns: {', '.join(taken)}" + (f"; kept but not shown: {quoted(left)}." if left else ".")
