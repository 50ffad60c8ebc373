"""Collects a study's answers on the web."""

import socket
import sys
import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from ipaddress import ip_address
from os import PathLike
from pathlib import Path
from urllib.parse import quote

import uvicorn

from descant.core.errors import DescantWarning, InputError, warn
from descant.server.limits import LOOPBACK, LimitedHeaders
from descant.server.pages import SAFETY_HEADERS
from descant.server.site import Site


@dataclass(frozen=True)
class Links:
    participants: str
    owner: str
    preview: str
    completion_code: str

    def summary(self) -> str:
        return (
            f"Participants:    {self.participants}\n"
            f"Your page:       {self.owner}\n"
            f"Preview:         {self.preview}\n"
            f"Completion code: {self.completion_code}\n"
            "Keep the last three to yourself. Ctrl-C stops the server; answers are saved as they come."
        )


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host.") from error


def links(site: Site, listener: socket.socket) -> Links:
    host, port = listener.getsockname()[:2]
    base, panel = f"http://{f'[{host}]' if ':' in host else host}:{port}/", site.content.settings.panel
    # Prolific fills in these placeholders; other panels have their own.
    names = [name for name in (panel.id_parameter, panel.submission_parameter) if name]
    query = "&".join(f"{quote(name)}={{{{%{name}%}}}}" for name in names)
    query = query if panel.id_parameter == "PROLIFIC_PID" else f"{quote(panel.id_parameter)}=ID"
    participants = f"{base}?{query}" if panel.id_parameter else base
    return Links(participants, f"{base}owner?key={site.secret}", f"{base}preview?key={site.secret}", site.code)


def web_server(site: Site, proxy: str | None = None) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            site.app,
            http=LimitedHeaders,
            ws="none",
            log_level="warning",
            access_log=False,  # links carry participants' ids and the owner's secret
            server_header=False,
            headers=SAFETY_HEADERS,
            forwarded_allow_ips=proxy or list(LOOPBACK),
            timeout_graceful_shutdown=5,
        )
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
    """Serve a study until interrupted. `ready` is called once it takes connections; port 0 picks a free one."""
    with listen(host, port) as listener:
        site = Site(Path(study).expanduser(), accept_edits, new_secret)
        if not ip_address(listener.getsockname()[0]).is_loopback and not proxy:
            warn("Other machines can now connect, and plain HTTP shows them answers and secrets. See docs/hosting.md.")
        ready(links(site, listener))
        with warnings.catch_warnings(), suppress(KeyboardInterrupt), ExitStack() as restore:
            # A request gives up the interpreter at every query, and a refit would then keep it for 5 ms each time.
            restore.callback(sys.setswitchinterval, sys.getswitchinterval())
            sys.setswitchinterval(1e-4)
            warnings.simplefilter("ignore", DescantWarning)  # refits of a young study would repeat them endlessly
            web_server(site, proxy).run([listener])
