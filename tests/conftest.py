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

# For each new window Chromium loads its address bar's popups, which costs more than most tests' own pages.
# This flag replaces Playwright's own, so it repeats the features that Playwright turns off.
BROWSER_FLAGS = [
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,"
    "PaintHolding,PreconnectToSearch,HttpsFirstBalancedModeAutoEnable,ThirdPartyStoragePartitioning,"
    "AvoidCorsURLLoaderRestartOnRedirect",
    "--disable-quic",
    "--disable-gpu",
]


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
        chromium = playwright.chromium.launch(executable_path=installed, args=BROWSER_FLAGS)
        yield chromium
        chromium.close()
