"""`serve`, and the analysis that it hands to the server."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from functools import partial
from ipaddress import ip_address
from os import PathLike
from typing import Any
from urllib.parse import quote

from descant.core.errors import warn
from descant.core.paths import user_path
from descant.server.app import listen, web_server
from descant.server.refit import Analysis
from descant.server.served import ServedStudy
from descant.server.worker import Worker
from descant.study.store import database


def call_refitting(name: str, *arguments: Any) -> Any:
    """Calls a function of `refitting`, so that only the worker's process imports the analysis."""
    from descant.api import refitting

    return getattr(refitting, name)(*arguments)


@dataclass(frozen=True)
class Links:
    participants: str
    owner: str
    preview: str
    completion_code: str

    def facts(self) -> dict[str, str]:
        return asdict(self)

    def summary(self) -> str:
        return (
            f"Participants:    {self.participants}\n"
            f"Your page:       {self.owner}\n"
            f"Preview:         {self.preview}\n"
            f"Completion code: {self.completion_code}\n"
            "Keep the last three to yourself. Ctrl-C stops the server; answers are saved as they come."
        )


def links(study: ServedStudy, base: str) -> Links:
    panel = study.assigner.settings.panel
    # Prolific fills in these placeholders; other panels have their own.
    names = [name for name in (panel.id_parameter, panel.submission_parameter) if name]
    query = "&".join(f"{quote(name)}={{{{%{name}%}}}}" for name in names)
    query = query if panel.id_parameter == "PROLIFIC_PID" else f"{quote(panel.id_parameter)}=ID"
    participants = f"{base}?{query}" if panel.id_parameter else base
    return Links(
        participants, f"{base}owner?key={study.secret}", f"{base}preview?key={study.secret}", study.loaded.code
    )


def serve(
    study: str | PathLike[str],
    port: int = 8000,
    host: str = "127.0.0.1",
    *,
    proxy: str | None = None,
    accept_edits: bool = False,
    new_secret: bool = False,
    ready: Callable[[Links], None] = lambda links: print(links.summary(), flush=True),
) -> None:
    """Collect a study's answers on the web, until interrupted.

    Args:
        study: The study folder.
        port: The port to listen on; 0 picks a free one.
        host: The address to listen on.
        proxy: The address of a proxy on another machine, whose forwarded addresses are to be trusted.
        accept_edits: Confirm that edited items still mean what they did when they were answered.
        new_secret: Replace the secret in the owner's link.
        ready: Called with the links once the server takes connections. By default it prints them.

    Returns:
        Nothing. The answers are in the folder, which every other function reads.

    Example:
        >>> descant.serve("study", port=8000)  # doctest: +SKIP
    """
    with listen(host, port) as listener, closing(Worker()) as worker:
        refit, tables, report = (partial(call_refitting, name) for name in ("refit", "result_tables", "report_page"))
        analysis = Analysis(refit, tables, report, worker.run)
        served = ServedStudy(user_path(study), analysis, accept_edits, new_secret)
        host, port = listener.getsockname()[:2]
        base = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
        database.set_fact(served.db, "local address", base)
        if not ip_address(host).is_loopback and not proxy:
            warn("Other machines can now connect, and plain HTTP shows them answers and secrets. See docs/hosting.md.")
        ready(links(served, base))
        with suppress(KeyboardInterrupt):
            web_server(served, proxy, worker.close).run([listener])
