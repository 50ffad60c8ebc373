import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from descant.cli import main

settings.register_profile(
    "quick", max_examples=30, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder that holds other people's data/ and exports/."""
    if not os.environ.get("DESCANT_DATA"):
        pytest.skip("DESCANT_DATA does not name the folder of public data sets")
    return Path(os.environ["DESCANT_DATA"])


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs `descant ARGS` in the test's own folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *args: CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    installed = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=installed, args=["--disable-quic", "--disable-gpu"])
        yield chromium
        chromium.close()
