"""What the server does for a study that is on Prolific: it verifies signed links, and keeps statuses in step."""

import asyncio
import hmac
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from descant.server.routine import Routine, log
from descant.server.views import View, notice
from descant.study.panel import CLOCK_TOLERANCE_SECONDS
from descant.study.prolific.client import TOKEN_VARIABLE, Client, api_address
from descant.study.prolific.drafting import study_link
from descant.study.prolific.syncing import sync_places, sync_statuses
from descant.study.settings import load_settings
from descant.study.store import database
from descant.study.store.prolific import Counterpart, counterpart

SYNC_SECONDS = 60.0
# A token lasts two minutes, and consent takes longer. So a verified link gains this parameter, which does not expire.
PROOF = "verified"


@cache
def signing_keys(address: str) -> Any:
    import jwt

    return jwt.PyJWKClient(f"{address}/.well-known/study/jwks.json", timeout=10)


def proof(known: Counterpart, participant: str, submission: str | None) -> str:
    return hmac.new(known.key.encode(), repr((participant, submission)).encode(), "sha256").hexdigest()


async def verify_link(
    known: Counterpart, query: Mapping[str, str], participant: str, submission: str | None
) -> View | None:
    """A refusal, unless Prolific sent this person to this study."""
    import jwt

    if hmac.compare_digest(query.get(PROOF, "").encode(), proof(known, participant, submission).encode()):
        return None
    token, parts = query.get("prolific_token", ""), urlsplit(known.url)
    audience = [study_link(known.url), known.url, f"https://{parts.netloc}", parts.netloc]
    try:
        key = await asyncio.to_thread(signing_keys(api_address()).get_signing_key_from_jwt, token)
        claims = jwt.decode(
            token, key, ["RS256"], {"require": ["exp"]}, audience=audience, leeway=CLOCK_TOLERANCE_SECONDS
        )
    except jwt.PyJWKClientConnectionError as error:
        log.error("Could not fetch Prolific's keys, so nobody new can come in: %s", error)
        return notice("unsigned", 503)
    except jwt.PyJWTError:
        return notice("unsigned", 403)
    expected = {"PROLIFIC_PID": participant, "SESSION_ID": submission, "STUDY_ID": known.study}
    return None if expected.items() <= claims.get("prolific", {}).items() else notice("unsigned", 403)


def sync_with_prolific(folder: Path) -> None:
    if not os.environ.get(TOKEN_VARIABLE):
        return
    with database.reading(folder) as db:
        known = counterpart(db)
    if known and known.study:
        client = Client()
        sync_statuses(client, folder, known.study)
        if known.cap:
            sync_places(client, known.study, load_settings(folder).budget.places, known.cap)


def syncing_routine(folder: Path) -> Routine:
    return Routine("sync with Prolific", lambda: asyncio.to_thread(sync_with_prolific, folder), lambda _: SYNC_SECONDS)
