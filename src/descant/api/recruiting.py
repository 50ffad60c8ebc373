"""`invite` and `admit`: who may take part in a study."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import polars as pl

from descant.core.errors import InputError, option
from descant.core.paths import user_path
from descant.core.phrases import quoted
from descant.io.options import Source, several
from descant.io.participants import read_ids
from descant.io.result import Result
from descant.study import invitations
from descant.study.settings import load_settings
from descant.study.store import admission, database, log, team

# The verdicts of an earlier study that put someone on each list.
VERDICTS = {"allow": ("kept",), "block": ("dropped", "partial")}


@dataclass(frozen=True, eq=False, repr=False)
class Invitations(Result):
    shown = ("people",)
    writer = "invite"

    people: pl.DataFrame  # name, role and link, which is null once revoked
    invited_only: bool

    def summary(self) -> str:
        if self.people.is_empty():
            return "Nobody has been invited."
        width = max(map(len, self.people["name"]))
        lines = [
            f"{name:{width}}  {link or 'revoked; their answers are kept'}{'  (adjudicator)' * (role == 'adjudicator')}"
            for name, role, link in self.people.rows()
        ]
        if self.people["link"].count():
            lines.append("Send each person their own link only. It works on any device.")
        if self.invited_only:
            lines.append("The study admits only those invited. Your page can open it to a panel as well.")
        return "\n".join(lines)

    def facts(self) -> dict[str, Any]:
        return {"people": self.people.to_dicts(), "invited_only": self.invited_only}

    def files(self) -> dict[str, pl.DataFrame]:
        return {"invitations.csv": self.people}


def invite(
    study: str | PathLike[str],
    names: str | Sequence[str] = (),
    *,
    adjudicator: bool | None = None,
    revoke: bool = False,
    address: str | None = None,
) -> Invitations:
    """Give each named annotator a private link, also while the study is served.

    Args:
        study: The study folder.
        names: Who to invite. Someone invited before keeps their link. Without names, everyone's link is listed.
        adjudicator: Whether they may also settle contested items, and so see others' answers.
        revoke: End these people's links instead. Their answers are kept, and inviting them again gives a new link.
        address: Where the study is reached, such as "https://study.example.org". It is remembered.

    Returns:
        The table `.people`, with each one's name, role and link.

    Example:
        >>> descant.invite("study", ["Ana", "Bo"]).people["name"].to_list()  # doctest: +SKIP
        ['Ana', 'Bo']
    """
    load_settings(folder := user_path(study))
    names = invitations.tidy_names(several(names))
    if revoke and (not names or adjudicator is not None):
        raise InputError(f"{option('revoke', True)} takes the names of those whose links are to end, and no role.")
    if address is not None and not address.startswith(("https://", "http://")):
        raise InputError(f"{option('address', address)} must start with https://, as in https://study.example.org.")
    with open_study(folder, bool(names or address)) as db:
        if revoke:
            invitations.revoke(db, names)
        elif names:
            invitations.invite(db, names, adjudicator)
        if address:
            database.set_fact(db, "address", address)
        address = database.fact(db, "address") or database.fact(db, "local address") or "http://127.0.0.1:8000"
        named = set(names)
        rows = [
            (member.id, member.role, None if member.revoked_at else invitations.link(address, member))
            for member in team.members(db)
            if member.id in named or not named
        ]
        only = admission.invited_only(db)
    return Invitations(pl.DataFrame(rows, dict.fromkeys(("name", "role", "link"), pl.String), orient="row"), only)


@dataclass(frozen=True, eq=False, repr=False)
class Admission(Result):
    shown = ("people",)
    writer = "admit"

    allowed: list[str] | None  # None without an allow list
    blocked: list[str]

    @property
    def people(self) -> pl.DataFrame:
        rows = [*((name, "allow") for name in self.allowed or ()), *((name, "block") for name in self.blocked)]
        return pl.DataFrame(rows, dict.fromkeys(("participant", "list"), pl.String), orient="row")

    def summary(self) -> str:
        def people(ids: list[str]) -> str:
            return f"{len(ids):,} ({quoted(ids, 5)})" if ids else "nobody"

        allowed = "anyone" if self.allowed is None else f"only {people(self.allowed)}"
        return f"Allowed: {allowed}.\nBlocked: {people(self.blocked)}.\nPeople who have begun may finish either way."

    def facts(self) -> dict[str, Any]:
        return {"allowed": self.allowed, "blocked": self.blocked}

    def files(self) -> dict[str, pl.DataFrame]:
        return {"lists.csv": self.people}


def admit(
    study: str | PathLike[str],
    *,
    allow: Source | None = None,
    block: Source | None = None,
    remove: str | Sequence[str] = (),
    clear: Literal["allow", "block"] | None = None,
) -> Admission:
    """Add to a study's allow and block lists, also while it is served. Without changes, show them.

    Args:
        study: The study folder.
        allow: Admit only these people: a table of ids, or an earlier study's folder. With verdicts, those kept.
        block: Turn these people away, even if allowed. With verdicts, those dropped or partly dropped.
        remove: Ids to take off both lists.
        clear: A list to do away with, before any additions.

    Returns:
        The lists as they now are, in `.allowed` and `.blocked`.

    Example:
        >>> descant.admit("main", block="pilot").blocked  # doctest: +SKIP
        ['5f3c9a1e2b7d4c6e8a0b1d2f']
    """
    load_settings(folder := user_path(study))
    if clear not in (None, *VERDICTS):
        raise InputError(f"{option('clear', clear)} is no list. Choose allow or block.")
    added = {name: ids_for(name, source) for name, source in (("allow", allow), ("block", block)) if source is not None}
    if added.get("allow") == []:
        raise InputError(f"{option('allow')} names nobody who may take part, so it would turn everyone away.")
    with open_study(folder, bool(added or remove or clear)) as db:
        if clear:
            admission.clear(db, clear)
            log.add(db, f"Cleared the {clear} list.")
        for name, ids in added.items():
            admission.add(db, name, ids)
            log.add(db, f"Added {len(ids):,} to the {name} list.")
        for participant in several(remove):
            if not admission.remove(db, participant.strip()):
                raise InputError(f"{participant!r} is on neither list. Check the id.")
            log.add(db, "Took one person off the lists.")
        allowed = admission.listed(db, "allow") if admission.has_allow_list(db) else None
        return Admission(allowed, admission.listed(db, "block"))


def open_study(folder: Path, to_change: bool) -> AbstractContextManager[database.Database]:
    """Only a change makes a database for a study that has none."""
    if to_change:
        return database.writing(folder, create=True)
    return database.reading(folder) if database.exists(folder) else closing(database.in_memory())


def ids_for(name: str, source: Source) -> list[str]:
    if isinstance(source, str | PathLike) and user_path(source).is_dir():
        from descant.api.screening import screen

        source = screen(source).annotators
    return [participant for participant, verdict in read_ids(source).items() if verdict in (None, *VERDICTS[name])]
