"""Judges annotators."""

from pkgutil import resolve_name

import numpy as np
import polars as pl

from descant.core.dataset import Checks, Codebook
from descant.core.errors import InputError, option, warn
from descant.core.shard import Shard
from descant.engine import Parts
from descant.screening.verdicts import KEEP_ALL, Verdicts

# Each rule's function, imported only when it is used, and its default bar.
RULES = {
    "evidence": ("descant.screening.evidence_rule:judge_evidence", 0.9),
    "f1": ("descant.screening.paper_rules:judge_f1", 1.0),
    "majority": ("descant.screening.paper_rules:judge_majority", 0.7),
    "threshold": ("descant.screening.paper_rules:judge_threshold", 0.3),
}
ON_CONTROLS = ("evidence", "f1")


def judge(
    shards: Parts[Shard], checks: Checks | None, codebook: Codebook, rule: str | None = None, bar: float | None = None
) -> Verdicts:
    """Apply a rule at its setting `bar`. With no rule: `evidence` when there are controls, and otherwise `none`."""
    task = codebook.task
    if rule is None and checks is not None and task.anonymous:
        warn("The answers have no annotator ids, so the controls can screen nobody.")
    rule = rule or ("none" if checks is None or task.anonymous else "evidence")
    if rule == "none":
        if bar is not None:
            raise InputError(
                f"{option('bar')} is the setting of a rule, and no rule is in use. "
                f"Give {option('rule')} or {option('controls')}."
            )
        count = task.n_annotators
        table = pl.select(verdict=pl.repeat("unchecked", count), reason=pl.lit("not screened"))
        return Verdicts("none", table, np.full(count, KEEP_ALL), np.zeros(count, bool))
    if rule not in RULES:
        raise InputError(f"There is no rule {rule!r}. Choose one of {', '.join(RULES)} or none.")
    if bar is not None and not 0 <= bar <= 1:
        raise InputError(f"{option('bar')} is {bar:g}, but it is a share from 0 to 1. Give 0.7 for 70%.")
    if task.anonymous:
        raise InputError(
            f"The answers have no annotator ids, so nobody can be screened. "
            f"Name their column with {option('annotator')}."
        )
    if rule not in (*ON_CONTROLS, *task.kind.rules):
        answers = task.kind.words.answers
        raise InputError(f"The rule {rule} counts equal choices, and these answers are {answers}. Screen on controls.")
    function, default = RULES[rule]
    verdicts: Verdicts = resolve_name(function)(shards, checks, codebook, default if bar is None else bar)
    return verdicts
