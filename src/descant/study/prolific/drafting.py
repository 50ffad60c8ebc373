"""Makes Prolific's draft from study.toml, and publishes it."""

import secrets
from html import escape
from math import ceil
from pathlib import Path
from urllib.parse import urlsplit

from descant.core.errors import InputError, option
from descant.study.prolific.client import Client, Json
from descant.study.settings import Settings
from descant.study.store import database
from descant.study.store import prolific as store

DRAFT = "UNPUBLISHED"


def cents(amount: float) -> int:
    return round(100 * amount)


def study_link(url: str) -> str:
    """Prolific fills in the placeholders."""
    return url + "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID"))


def check_draft(settings: Settings, url: str) -> None:
    pay, panel, parts = settings.pay, settings.panel, urlsplit(url)
    if parts.scheme != "https" or not parts.hostname or "?" in url or "#" in url:
        raise InputError(f"{option('url')} is the study's public address, such as https://example.org/study/.")
    if (panel.id_parameter, panel.submission_parameter) != ("PROLIFIC_PID", "SESSION_ID"):
        raise InputError("study.toml's [panel] names another panel's parameters. Use PROLIFIC_PID and SESSION_ID.")
    if unset := [name for name in ("reward", "minutes") if not getattr(pay, name)]:
        raise InputError(f"Prolific needs pay.{unset[0]}. Set it in study.toml.")
    if cents(pay.reward) < cents(least := pay.hourly_minimum * pay.minutes / 60):
        raise InputError(f"pay.reward is under the hourly minimum. For {pay.minutes:g} minutes, give {least:.2f}.")


def earlier_draft(client: Client, known: store.Counterpart) -> Json | None:
    if known.study:
        return client.study(known.study)
    return next((study for study in client.studies() if study.get("internal_name") == known.internal_name), None)


def save_draft(client: Client, folder: Path, settings: Settings, url: str, description: str, signed: bool) -> Json:
    """Creates the draft, or brings it up to date. It costs nothing, and no participant sees it."""
    check_draft(settings, url)
    with database.writing(folder, create=True) as db:
        code = database.completion_code(db, settings.panel.completion_code)
        known = store.counterpart(db)
        asked = known or store.Counterpart(f"descant {secrets.token_hex(8)}", secrets.token_hex(32))
        store.update_counterpart(db, **asked._asdict())
    found = earlier_draft(client, known) if known else None
    if found and found["status"] != DRAFT:
        raise InputError("The study is published already. To add places, use `descant prolific sync`.")
    fields = {
        "name": settings.title,
        "internal_name": asked.internal_name,
        "description": escape(description),  # Prolific shows it as HTML
        "external_study_url": study_link(url),
        "is_external_study_url_secure": signed,
        "prolific_id_option": "url_parameters",
        "total_available_places": settings.budget.places,
        "estimated_completion_time": ceil(settings.pay.minutes),
        "reward": cents(settings.pay.reward),
        "completion_codes": [{"code": code, "code_type": "COMPLETED", "actions": [{"action": "MANUALLY_REVIEW"}]}],
    }
    draft = client.update_study(found["id"], fields) if found else client.create_study(fields)
    with database.writing(folder) as db:
        store.update_counterpart(db, study=draft["id"], url=url, signed=signed)
    return draft


def require_counterpart(folder: Path) -> store.Counterpart:
    if database.exists(folder):
        with database.reading(folder) as db:
            if (known := store.counterpart(db)) and known.study:
                return known
    raise InputError(f"{folder} is not on Prolific yet. Make its draft with `descant prolific create`.")


def check_terms(draft: Json, settings: Settings) -> None:
    """Top-ups and places are worked out from study.toml, so the draft must offer the same."""
    if (draft["reward"], draft["total_available_places"]) != (cents(settings.pay.reward), settings.budget.places):
        raise InputError("The draft's reward or places differ from study.toml's. Run `descant prolific create` again.")
