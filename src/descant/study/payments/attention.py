"""Counts failed attention checks, the only controls that can affect pay."""

from collections import Counter

import polars as pl

from descant.io.study import study_checks
from descant.screening.controls import passing
from descant.study.folder import Materials


def failed_checks(materials: Materials, answers: pl.DataFrame) -> Counter[str]:
    """By participant. Only a wrong answer fails: skipping is a right, and running out of time an accident."""
    if materials.controls is None or "kind" not in materials.controls:
        return Counter()
    checks, annotators = study_checks(materials, answers)
    is_attention = (checks.controls["kind"].str.to_lowercase().str.strip_chars() == "attention").fill_null(False)
    failed = is_attention.to_numpy()[checks.control] & ~passing(checks, materials.settings.question.labels)
    return Counter(annotators.gather(checks.annotator[failed]))
