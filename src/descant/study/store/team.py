"""Invited annotators, and their private links."""

import secrets
from typing import NamedTuple

from descant.study.store.database import Database, value

ROLES = ("member", "adjudicator")


class Member(NamedTuple):
    annotator: int
    id: str
    role: str
    invitation: str
    revoked_at: float | None


def members(db: Database, condition: str = "1", *parameters: str) -> list[Member]:
    query = f"SELECT {', '.join(Member._fields)} FROM annotators WHERE invitation NOT NULL AND {condition}"
    return sorted(Member(*row) for row in db.execute(query, parameters))


def member_by_token(db: Database, token: str) -> Member | None:
    """A revoked link belongs to nobody."""
    return next(iter(members(db, "invitation = ? AND revoked_at IS NULL", token)), None)


def member_by_name(db: Database, name: str) -> Member | None:
    return next(iter(members(db, "id = ?", name)), None)


def invite(db: Database, name: str, role: str) -> None:
    """Someone who is invited already keeps their link, unless it was revoked."""
    db.execute(
        "INSERT INTO annotators (id, role, invitation) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE"
        " SET role = ?2, invitation = iif(revoked_at IS NULL, invitation, ?3), revoked_at = NULL",
        (name, role, secrets.token_urlsafe(24)),
    )


def revoke(db: Database, member: Member, at: float) -> None:
    """Their answers stay, and the items that they had not answered go to others."""
    db.execute("UPDATE annotators SET revoked_at = ? WHERE annotator = ?", (at, member.annotator))
    db.execute("UPDATE sittings SET status = 'abandoned' WHERE annotator = ? AND status = 'active'", [member.annotator])


def items_done(db: Database, annotator: int) -> int:
    return int(value(db, "SELECT count(outcome) FROM assignments WHERE annotator = ?", annotator))
