"""Counts failed attention checks, the only controls that can affect pay."""

from collections import Counter

from descant.kinds import KINDS
from descant.screening.controls import passing
from descant.study.folder import Materials
from descant.study.reading import answer_rows, study_checks
from descant.study.store import work
from descant.study.store.database import Database


def failed_checks(db: Database, materials: Materials) -> Counter[int]:
    """By sitting. Only a wrong answer fails: skipping is a right, and running out of time an accident."""
    question = materials.settings.question
    # No key can be compared with marked words or free text.
    if materials.controls is None or "kind" not in materials.controls or not KINDS[question.kind].rules:
        return Counter()
    responses = work.responses(db, question.name, only_controls=True).rename({"sitting": "annotator"})
    checks, sittings = study_checks(materials, answer_rows(responses, question))
    is_attention = (checks.controls["kind"].str.to_lowercase().str.strip_chars() == "attention").fill_null(False)
    failed = is_attention.to_numpy()[checks.control] & ~passing(checks, question.labels)
    return Counter(sittings.gather(checks.annotator[failed]))
