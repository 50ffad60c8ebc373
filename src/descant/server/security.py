"""Headers and cookies, the owner's secret, and limits on the size and rate of requests."""

import hmac
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable
from hashlib import sha256
from time import monotonic

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

SAFETY_HEADERS = [
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Robots-Tag", "noindex"),
]
# For every page and medium.
PRIVATE = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
}
COOKIE_SECONDS = 30 * 24 * 3600
HEADER_BYTES = 64 * 1024
# The largest page, 50 lines with 200 ratings each, posts about 110,000 bytes.
BODY_BYTES = 256 * 1024
# Requests from this machine may be a whole crowd's, through a proxy that does not forward addresses.
LOOPBACK, LOOPBACK_SHARE = ("127.0.0.1", "::1"), 1 / 25

Handler = Callable[[Request], Awaitable[Response]]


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


def set_cookie(response: Response, request: Request, name: str, content: str) -> None:
    secure = request.url.scheme == "https"
    response.set_cookie(name, content, COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")


class OwnerGuard:
    """Lets only the owner reach a handler. The secret in their link is swapped for a cookie at once."""

    def __init__(self, secret: str, attempts: RateLimit) -> None:
        self.secret, self.attempts = secret, attempts
        # Browsers share cookies between the ports of a host, so each study has its own.
        self.cookie = f"descant-owner-{sha256(secret.encode()).hexdigest()[:8]}"
        # Another site can make the owner's browser send the cookie, but cannot read this from a form.
        self.token = hmac.new(secret.encode(), b"forms", "sha256").hexdigest()

    def __call__(self, handler: Handler, changes: bool = True) -> Handler:
        """Unless the handler `changes` nothing, whatever is posted to it must carry the token."""

        async def guarded(request: Request) -> Response:
            given = request.query_params.get("key") or request.cookies.get(self.cookie, "")
            if not secrets.compare_digest(given.encode(), self.secret.encode()):
                status = 403 if self.attempts.allows(address(request)) else 429
                return PlainTextResponse("Open the owner's link that `descant serve` printed.", status, PRIVATE)
            if "key" not in request.query_params:
                if request.method != "POST" or not changes:
                    return await handler(request)
                async with request.form(max_files=1) as form:
                    is_own = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
                    if is_own and secrets.compare_digest(str(form.get("token")).encode(), self.token.encode()):
                        return await handler(request)
                return PlainTextResponse("This form did not come from your page. Nothing was changed.", 403, PRIVATE)
            response = RedirectResponse(request.url.path.rpartition("/")[2], 303, PRIVATE)
            set_cookie(response, request, self.cookie, self.secret)
            return response

        return guarded
