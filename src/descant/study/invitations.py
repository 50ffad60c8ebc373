"""Invites named annotators, and revokes their links."""

import re
import time
import unicodedata
from collections.abc import Sequence

from descant.core.errors import InputError
from descant.study.store import admission, log, people, team
from descant.study.store.database import Database

# Ids end up in pay lists and spreadsheets, where these characters would be more than text.
# An id that starts with { or % is a panel's placeholder, left unfilled.
VALID_ID = re.compile(r"(?![=+\-@{%])[^,;\"]{1,128}")
PARAMETER = "invitation"


def is_valid_id(identifier: str) -> bool:
    return identifier.isprintable() and bool(VALID_ID.fullmatch(identifier))


def tidy_names(names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(" ".join(unicodedata.normalize("NFC", name).split()) for name in names))


def link(address: str, member: team.Member) -> str:
    return f"{address.rstrip('/')}/?{PARAMETER}={member.invitation}"


def would_close_to_others(db: Database, adjudicator: bool | None) -> bool:
    return not adjudicator and not people.count(db) and not team.members(db, "role = 'member'")


def invite(db: Database, names: Sequence[str], adjudicator: bool | None = None) -> None:
    """A study whose first annotators are invited turns away everyone who is not. None keeps a member's role."""
    if would_close_to_others(db, adjudicator):
        admission.set_invited_only(db, True)
    spellings = {member.id.casefold(): member.id for member in team.members(db)}
    for name in names:
        if not is_valid_id(name):
            raise InputError(
                f'{name!r} cannot be a name. Use up to 128 characters without , ; or ", the first a letter or digit.'
            )
        was = team.member_by_name(db, name)
        if not was and people.sittings_of(db, name):
            raise InputError(f"A participant has the id {name!r} already. Invite this person under another name.")
        if not was and (alike := spellings.setdefault(name.casefold(), name)) != name:
            raise InputError(f"{alike!r} is invited already. Spell the name so, or give a different one.")
        role = was.role if was and adjudicator is None else team.ROLES[bool(adjudicator)]
        team.invite(db, name, role)
        if (now := team.member_by_name(db, name)) and now != was:
            log.add(db, f"Invited {log.PERSON} as {role}.", now.annotator)


def revoke(db: Database, names: Sequence[str]) -> None:
    for name in names:
        if not (member := team.member_by_name(db, name)):
            raise InputError(f"Nobody called {name!r} has been invited. Check the spelling.")
        if not member.revoked_at:
            team.revoke(db, member, time.time())
            log.add(db, f"Revoked the link of {log.PERSON}.", member.annotator)
