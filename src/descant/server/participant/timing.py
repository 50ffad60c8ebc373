"""How long a sitting spent on a page, and whether that was within its time limit."""

import math
import re
from typing import NamedTuple

from descant.server.forms import Form

# On the server's clock, a page sent just as its time runs out still has to cross the network.
GRACE_SECONDS = 3


class PageTime(NamedTuple):
    seconds: float  # to store
    left: float  # infinite without a limit
    too_late: bool


def page_time(limit: float, shown_at: float, server_started: float, now: float, form: Form) -> PageTime:
    """Only the browser knows when the item appeared and when it was answered, so a limit goes by its clock.

    Without the page's script it goes by the server's, which starts again after a restart. The time stored is never
    more than the server saw, so that nobody can pass for slower than they were.
    """
    seconds = max(now - shown_at, 0)
    if not limit:
        return PageTime(seconds, math.inf, too_late=False)
    reported = form.get("elapsed", [""])[0]
    if re.fullmatch(r"\d+(\.\d+)?", reported):
        elapsed = float(reported)
        seconds = min(seconds, elapsed)
    else:
        elapsed = min(seconds, now - server_started)
    return PageTime(seconds, max(limit - elapsed, 0), too_late=elapsed > limit + GRACE_SECONDS)
