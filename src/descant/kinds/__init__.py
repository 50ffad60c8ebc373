"""The kinds of answer. A new kind is one module here, and one entry in KINDS."""

from descant.kinds.base import Kind
from descant.kinds.choice import MultipleChoice, SingleChoice
from descant.kinds.ratings import Ratings

SINGLE, MULTI, RATINGS = SingleChoice(), MultipleChoice(), Ratings()
KINDS: dict[str, Kind] = {kind.name: kind for kind in (MULTI, SINGLE, RATINGS)}
