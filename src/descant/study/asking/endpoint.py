"""An OpenAI-compatible endpoint. The client library retries, with backoff."""

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from descant.core.errors import InputError, option
from descant.study.asking.replies import Token

KEY_VARIABLE = "DESCANT_LLM_KEY"
RETRIES = 4
ALTERNATIVES = 10
# The library would add whatever the environment holds for OpenAI's own service, which is not for this endpoint.
HEADERS = {"host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"}
# What an endpoint may lack, by the words with which it then objects.
OPTIONAL = {
    "logprobs": "logprob|log prob",
    "temperature": "temperature",
    "response_format": "response_format|json_schema",
}


class Completion(NamedTuple):
    content: str
    tokens: list[Token]
    refused: bool
    model: str  # as the endpoint names it


class Unanswered(Exception):
    """This request came to nothing, but others may not."""


def host_of(address: str) -> str:
    try:
        parts = urlsplit(address)
        is_plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_plain = False
    if not is_plain or parts.username or parts.query:
        raise InputError(
            f"{option('endpoint')} takes an address such as http://localhost:11434/v1, without a query or password. "
            f"A key goes in the environment variable {KEY_VARIABLE}."
        )
    return parts.netloc


class Endpoint:
    def __init__(self, address: str, model: str, timeout: float) -> None:
        try:
            import openai
        except ImportError as error:
            raise InputError("Asking a language model needs an extra: pip install 'descant[llm]'") from error
        self.host, self.model, self.key = host_of(address), model, os.environ.get(KEY_VARIABLE, "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds characters that no key has. Set it again.")
        self.lacking: set[str] = set()
        # A redirect would send the items to a host that nobody agreed to.
        http = openai.DefaultHttpxClient(follow_redirects=False, event_hooks={"request": [self._set_headers]})
        base = address.rstrip("/").removesuffix("/chat/completions")
        self.client = openai.OpenAI(
            api_key="unused", base_url=base, timeout=timeout, max_retries=RETRIES, http_client=http
        )

    def complete(self, system: str, prompt: str, schema: Mapping[str, Any]) -> Completion:
        import openai

        wanted: dict[str, dict[str, Any]] = {
            "logprobs": {"logprobs": True, "top_logprobs": ALTERNATIVES},
            "temperature": {"temperature": 0},
            "response_format": {
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": "answers", "strict": True, "schema": schema},
                }
            },
        }
        sent = [name for name in wanted if name not in self.lacking]
        try:
            response = self.client.chat.completions.create(
                model=self.model,
                messages=[{"role": "system", "content": system}, {"role": "user", "content": prompt}],
                **{key: value for name in sent for key, value in wanted[name].items()},
            )
            return self._read(response.model_dump(warnings=False))
        except openai.APIStatusError as error:
            status, said = error.status_code, self._without_key(error.message)[:300]
            if status in (400, 403, 422) and (
                lacked := [name for name in sent if re.search(OPTIONAL[name], said, re.I)]
            ):
                self.lacking.add(lacked[0])
                return self.complete(system, prompt, schema)
            if status == 400 and error.code in ("content_filter", "content_policy_violation"):
                return Completion("", [], True, self.model)
            if status in (401, 402, 403, 404, 405) or status < 400:
                remedy = f"Check {KEY_VARIABLE}, {option('llm')} and {option('endpoint')}, which usually ends in /v1."
                raise InputError(f"{self.host} answered with status {status}: {said} {remedy}") from None
            raise Unanswered(said) from None
        except openai.APIError as error:
            raise Unanswered(self._without_key(str(error))) from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise Unanswered("The response was no chat completion.") from error

    def _read(self, body: Any) -> Completion:
        def text(entry: Any) -> bytes:
            return bytes(entry["bytes"]) if entry.get("bytes") else str(entry["token"]).encode()

        def logprob(entry: Any) -> float:
            return min(float(entry["logprob"] if entry["logprob"] is not None else "-inf"), 0)

        choice = body["choices"][0]
        tokens = [
            Token(
                text(entry), logprob(entry), {text(other): logprob(other) for other in entry.get("top_logprobs") or ()}
            )
            for entry in (choice.get("logprobs") or {}).get("content") or ()
        ]
        message = choice["message"]
        refused = bool(message.get("refusal")) or choice.get("finish_reason") == "content_filter"
        content = self._without_key(str(message.get("refusal") or message.get("content") or ""))
        has_alternatives = any(token.alternatives for token in tokens)
        return Completion(content, tokens if has_alternatives else [], refused, str(body.get("model") or self.model))

    def _without_key(self, text: str) -> str:
        """Local servers take any key, such as x, which is no secret and would be found everywhere."""
        return text.replace(self.key, "[key]") if len(self.key) >= 8 else text

    def _set_headers(self, request: Any) -> None:
        for name in set(request.headers) - HEADERS:
            del request.headers[name]
        if self.key:
            request.headers["Authorization"] = f"Bearer {self.key}"
