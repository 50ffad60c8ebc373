"""Prolific's API. It has no call that rejects anyone."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import count
from json import JSONDecodeError
from ssl import SSLContext
from typing import Any
from urllib.parse import urlencode, urlsplit

from descant.core.errors import InputError

TOKEN_VARIABLE, ADDRESS_VARIABLE = "PROLIFIC_TOKEN", "PROLIFIC_URL"
PAGE_SIZE = 200
TIMEOUT_SECONDS = 30.0
# The pause before each further try.
PAUSES = (1.0, 2.0, 4.0, 8.0)

Json = dict[str, Any]


class Refused(InputError):
    """Prolific certainly did not do what was asked."""


class OutcomeUnknown(InputError):
    """Prolific may or may not have done what was asked."""


def api_address() -> str:
    address = os.environ.get(ADDRESS_VARIABLE, "https://api.prolific.com").rstrip("/")
    if not address.startswith("https://") and urlsplit(address).hostname not in ("127.0.0.1", "localhost", "::1"):
        raise InputError(f"{ADDRESS_VARIABLE} must start with https://, or the token would travel in the clear.")
    return address


@cache
def tls_context() -> SSLContext:
    """Loading the certificates takes longer than a call."""
    import httpx

    return httpx.create_ssl_context()


class Client:
    def __init__(self) -> None:
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise InputError(f"Set the environment variable {TOKEN_VARIABLE} to a researcher's token from Prolific.")
        self._address = f"{api_address()}/api/v1"

    def study(self, study: str) -> Json:
        return self._call("GET", f"/studies/{study}/")

    def studies(self) -> Iterator[Json]:
        return self._listed("/studies/")

    def create_study(self, fields: Json) -> Json:
        return self._call("POST", "/studies/", fields, repeatable=False)

    def update_study(self, study: str, fields: Json) -> Json:
        return self._call("PATCH", f"/studies/{study}/", fields)

    def publish(self, study: str) -> None:
        self._call("POST", f"/studies/{study}/transition/", {"action": "PUBLISH"}, repeatable=False)

    def submissions(self, study: str) -> Iterator[Json]:
        return self._listed("/submissions/", study=study)

    def approve(self, submissions: Sequence[str]) -> None:
        self._call("POST", "/submissions/bulk-approve/", {"submission_ids": submissions}, repeatable=False)

    def set_up_bonuses(self, study: str, amounts: Mapping[str, float]) -> Json:
        """Pays nothing yet. Unlike every other sum in the API, these are in pounds or dollars."""
        lines = "\n".join(f"{submission},{amount:.2f}" for submission, amount in amounts.items())
        return self._call("POST", "/submissions/bonus-payments/", {"study_id": study, "csv_bonuses": lines})

    def pay_bonuses(self, batch: str) -> None:
        """Prolific pays again each time that this call reaches it."""
        self._call("POST", f"/bulk-bonus-payments/{batch}/pay/", repeatable=False)

    def _listed(self, path: str, **filters: str) -> Iterator[Json]:
        """Pages shift as people arrive, so a row can come twice. The list ends with a page that has nothing new."""
        seen: set[str] = set()
        for page in count(1):
            query = urlencode(filters | {"page": page, "page_size": PAGE_SIZE})
            found = self._call("GET", f"{path}?{query}", may_be_missing=page > 1)
            rows = [row for row in found.get("results", ()) if row["id"] not in seen]
            seen.update(row["id"] for row in rows)
            yield from rows
            if not rows or len(seen) >= found.get("meta", {}).get("count", float("inf")):
                return

    def _call(
        self, method: str, path: str, body: Json | None = None, *, repeatable: bool = True, may_be_missing: bool = False
    ) -> Json:
        """A throttled call was not carried out, so any may be tried again. A lost one, only if `repeatable`."""
        import httpx

        send = partial(httpx.request, headers={"Authorization": f"Token {self._token}"}, verify=tls_context())
        fault: InputError
        for pause in (0, *PAUSES):
            time.sleep(pause)
            try:
                reply = send(method, self._address + path, json=body, timeout=TIMEOUT_SECONDS)
                if reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
                    fault = Refused("Prolific is busy. Run this again in a few minutes.")
                    continue
                if may_be_missing and reply.status_code == httpx.codes.NOT_FOUND:
                    return {}
                if reply.is_client_error:
                    reason = reply.text.replace(self._token, "...")[:400]
                    raise Refused(f"Prolific refused {method} {path} with status {reply.status_code}: {reason}")
                content = reply.json() if reply.raise_for_status().content else None
                return content if isinstance(content, dict) else {}
            except (httpx.ConnectError, httpx.ConnectTimeout):
                fault = Refused("Prolific cannot be reached. Check the connection, and run this again.")
            except (httpx.HTTPError, JSONDecodeError) as error:
                fault = OutcomeUnknown(
                    f"No usable answer came to {method} {path} ({type(error).__name__}). Run this again."
                )
                if not repeatable:
                    break
        raise fault
