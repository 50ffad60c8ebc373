"""Limits on how often anyone may ask."""

from collections import Counter
from time import monotonic

from starlette.requests import Request

# Requests from this machine may be a whole crowd's, through a proxy that does not forward addresses.
LOOPBACK, LOOPBACK_SHARE = ("127.0.0.1", "::1"), 1 / 25


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self.per_minute, self.began = per_minute, monotonic()
        self.used: Counter[str] = Counter()

    def allows(self, key: str) -> bool:
        if monotonic() - self.began > 60:
            self.began, self.used = monotonic(), Counter()
        self.used[key] += 1
        return self.used[key] * (LOOPBACK_SHARE if key in LOOPBACK else 1) <= self.per_minute


def address(request: Request) -> str:
    return request.client.host if request.client else ""
