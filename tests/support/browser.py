"""A real browser. `scripts/test` installs Chromium where it has the right to."""

import os
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import async_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")


PHONE = {"width": 320, "height": 700}
_PAPERS = {"A4": 688, "Letter": 710}  # pixels between the margins
_CUT = """() => [...document.querySelectorAll("main *")].filter(each => {
    const box = each.getBoundingClientRect();
    const scrolls = getComputedStyle(each).overflowX != "visible" && each.matches("div")
        && each.scrollWidth > each.clientWidth + 1;
    return scrolls || (box.width && (box.left < -1 || box.right > innerWidth + 1));
}).map(each => each.outerHTML.slice(0, 120))"""
_UNPRINTED = """() => [...document.querySelectorAll("main details > :not(summary)")].filter(
    each => each.parentElement.checkVisibility() && !each.checkVisibility()).length"""


@asynccontextmanager
async def chromium():
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium is not on PATH. Install it, or set CHROMIUM to its path.")
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
async def browser():
    async with chromium() as launched:
        yield launched


@pytest.fixture
async def page(browser):
    opened = await browser.new_page()
    opened.set_default_timeout(120_000)
    return opened


async def check_page(page, name):
    """It passes axe-core, and nothing is cut on a phone or on either size of paper.

    With `PAGE_PICTURES` naming a folder, the page is also saved there, to be looked at.
    """
    before = page.viewport_size
    await page.set_viewport_size(PHONE)
    found = await Axe().run(page)
    assert not found.violations_count, found.generate_report()
    assert await page.evaluate(_CUT) == []
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    await page.emulate_media(media="print")
    for paper, width in _PAPERS.items():
        await page.set_viewport_size({"width": width, "height": 1000})
        assert await page.evaluate(_CUT) == [], paper
        assert await page.evaluate(_UNPRINTED) == 0
    if folder := os.environ.get("PAGE_PICTURES"):
        await page.pdf(path=Path(folder, f"{name}.pdf"), format="A4")
    await page.emulate_media(media="screen")
    for width in (320, 1100) if folder else ():
        await page.set_viewport_size({"width": width, "height": 700})
        await page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True)
    await page.set_viewport_size(before)
