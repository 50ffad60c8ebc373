"""From shares to labels, intervals, confidence and the worth of another answer. docs/labels.md has the equations."""

from descant.models.crowd.labels.ratings import Rated
from descant.models.crowd.labels.rule import Rule
from descant.models.crowd.labels.ticks import AtCut, OneLabel, SeveralLabels

# For each kind: its own rule, and the rule under a user's cut.
RULES: dict[str, type[Rule]] = {"single": OneLabel, "multi": SeveralLabels, "ratings": Rated}
RULES_AT_CUT: dict[str, type[Rule]] = {"single": AtCut, "multi": AtCut, "ratings": Rated}
