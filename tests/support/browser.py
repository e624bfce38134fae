"""A real browser. `scripts/test` installs Chromium where it has the right to."""

import os
import shutil

import pytest
from playwright.async_api import async_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture
async def browser():
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium is not on PATH. Install it, or set CHROMIUM to its path.")
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
async def page(browser):
    opened = await browser.new_page()
    opened.set_default_timeout(120_000)
    return opened
