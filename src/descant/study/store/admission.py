"""Who may begin: whether the study is open, and its allow and block lists."""

from collections.abc import Iterable

from descant.study.store.database import Database, fact, set_fact, value


def state(db: Database) -> str:
    """open, paused or closed."""
    return str(fact(db, "state") or "open")


def set_state(db: Database, name: str) -> None:
    set_fact(db, "state", name)


def invited_only(db: Database) -> bool:
    return bool(fact(db, "invited only"))


def set_invited_only(db: Database, only: bool) -> None:
    set_fact(db, "invited only", only)


def has_allow_list(db: Database) -> bool:
    """Stays true if everyone on it is removed or erased, which must not open the study to all."""
    return bool(fact(db, "allow list"))


def lists_admit(db: Database, participant: str) -> bool:
    def is_on(name: str) -> bool:
        return bool(value(db, "SELECT 1 FROM lists WHERE list = ? AND id = ?", name, participant))

    return not is_on("block") and (is_on("allow") or not has_allow_list(db))


def is_listed(db: Database, participant: str) -> bool:
    return bool(value(db, "SELECT 1 FROM lists WHERE id = ?", participant))


def listed(db: Database, name: str) -> list[str]:
    return [participant for (participant,) in db.execute("SELECT id FROM lists WHERE list = ?", (name,))]


def add(db: Database, name: str, ids: Iterable[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO lists VALUES (?, ?)", [(name, participant) for participant in ids])
    if name == "allow":
        set_fact(db, "allow list", True)


def remove(db: Database, participant: str) -> bool:
    """Takes someone off both lists. Returns whether they were on one."""
    return db.execute("DELETE FROM lists WHERE id = ?", (participant,)).rowcount > 0


def clear(db: Database, name: str) -> None:
    db.execute("DELETE FROM lists WHERE list = ?", (name,))
    if name == "allow":
        set_fact(db, "allow list", False)
