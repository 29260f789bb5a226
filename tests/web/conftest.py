import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.web_server import serving

HOW_TO = "these tests need Chromium or Chrome: `apt-get install chromium`, or name one in FRAMEWIRE_TEST_BROWSER"
PATIENCE_MS = 60_000
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="package")
def news():
    with serving(names=["desk.test"]) as client:
        yield client


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, [os.environ.get("FRAMEWIRE_TEST_BROWSER", ""), *BROWSERS])), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(HOW_TO)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=FLAGS) as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens a tab. The test fails if a script does, if the page breaks its policy, or if it asks another site."""
    faults = []

    def open_tab(url):
        url = str(url)
        home = "file:" if url.startswith("file:") else "/".join(url.split("/")[:3])
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.goto(url)
        return page

    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE_MS)
        yield open_tab
    assert not faults
