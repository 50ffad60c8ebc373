"""Limits on the size and rate of requests."""

from collections import Counter
from time import monotonic

from starlette.requests import Request
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEADER_BYTES = 64 * 1024
# The largest page, 50 lines with 200 ratings each, posts about 110,000 bytes.
BODY_BYTES = 256 * 1024
# Requests from this machine may be a whole crowd's, through a proxy that does not forward addresses.
LOOPBACK, LOOPBACK_SHARE = ("127.0.0.1", "::1"), 1 / 25


class LimitedHeaders(HttpToolsProtocol):
    """uvicorn's fast parser, which by itself would buffer headers of any size."""

    header_bytes: int | None = None  # None while no headers are being read

    def on_message_begin(self) -> None:
        self.header_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self.header_bytes = None
        super().on_headers_complete()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.header_bytes is not None and not self.transport.is_closing():
            self.header_bytes += len(data)
            if self.header_bytes > HEADER_BYTES:
                self.send_400_response("The request's headers are too large.")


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
