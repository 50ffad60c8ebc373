"""The kinds of answer. A new kind is one module here, and one entry in KINDS."""

from descant.kinds.base import Kind
from descant.kinds.comparison import Comparison
from descant.kinds.marks import FreeText, Highlight
from descant.kinds.multi import MultipleChoice
from descant.kinds.ratings import Ratings
from descant.kinds.single import SingleChoice

SINGLE, MULTI, RATINGS = SingleChoice(), MultipleChoice(), Ratings()
HIGHLIGHT, TEXT, COMPARISON = Highlight(), FreeText(), Comparison()
KINDS: dict[str, Kind] = {kind.name: kind for kind in (MULTI, SINGLE, RATINGS, HIGHLIGHT, TEXT, COMPARISON)}
