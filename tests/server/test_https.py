"""The manual's Caddyfiles, run on loopback with a certificate from Caddy's own authority."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

import descant
from descant.study.reading import read_study
from tests.server.browsing import press

MANUAL = (Path(__file__).parents[2] / "docs/hosting.md").read_text("utf-8")
RECIPES = dict(zip(("/", "/feelings/"), re.findall(r"```caddyfile\n(.*?)```", MANUAL, re.DOTALL), strict=True))
# Caddy is to open no other port, ask no public authority, and leave this machine's trust store alone.
OPTIONS = "{\nadmin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\n}\n"

pytestmark = pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not installed")


@pytest.fixture(params=RECIPES, ids=["root", "path"])
def hosted(request, study, tmp_path):
    running = study(2)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        site = f"127.0.0.1:{probe.getsockname()[1]}"
    recipe = RECIPES[request.param].replace("127.0.0.1:8000", f"127.0.0.1:{running.port}")
    (tmp_path / "Caddyfile").write_text(OPTIONS + recipe.replace("study.example.org {", f"{site} {{\nbind 127.0.0.1"))
    environment = os.environ | dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    with subprocess.Popen(["caddy", "run", "--config", "Caddyfile"], cwd=tmp_path, env=environment) as caddy:
        try:
            yield running, wait_for(f"https://{site}{request.param}", tmp_path / "caddy/pki/authorities/local/root.crt")
        finally:
            caddy.kill()


def wait_for(address, authority):
    """Until it answers under a certificate that the authority vouches for."""
    for _ in range(150):
        with suppress(OSError, httpx.TransportError):
            httpx.get(address, verify=ssl.create_default_context(cafile=authority), trust_env=False)
            return address
        time.sleep(0.1)
    pytest.fail("Caddy did not answer")


def test_participants_a_team_and_the_owner_come_through_caddy(hosted, browser):
    running, address = hosted
    with browser.new_context(ignore_https_errors=True) as context:
        page, strays = context.new_page(), []
        page.on("response", lambda got: (got.ok or got.status // 100 == 3) or strays.append(got.url))
        page.on("request", lambda sent: sent.url.startswith((address[:-1], "data:")) or strays.append(sent.url))

        def take_part(link):
            page.goto(link)
            press(page, "I agree"), press(page, "Continue")
            for button in ("Next", "Finish"):
                page.get_by_label("joy").check()
                press(page, button)

        take_part(f"{address[:-1]}?PROLIFIC_PID=ann&SESSION_ID=s1")
        assert page.locator("code").inner_text() == running.app.loaded.code
        take_part(descant.invite(running.folder, "Bo", address=address).people["link"][0])
        page.goto(f"{address}owner?key={running.app.secret}")
        page.get_by_role("link", name="Manage").click()
        press(page, "Pause"), press(page, "Pause the study")
        assert page.url == f"{address}manage?done" and not strays
        assert [cookie["secure"] for cookie in context.cookies()] == [True, True]
    assert read_study(running.folder).answers["annotator"].to_list() == ["ann", "ann", "Bo", "Bo"]
