"""The HTML report of the shipped example, in a browser."""

import asyncio
import sys
from pathlib import Path

from axe_playwright_python.async_playwright import Axe

EXAMPLE = Path(__file__).parents[2] / "examples/scores.csv"
COLOUR = "text => getComputedStyle(text).color.match(/\\d+/g).map(Number)"


async def test_the_report_stands_alone_and_shows_no_evidence_in_grey(page, tmp_path):
    out = tmp_path / "report.html"
    options = "--score score --reference test --by language --student student --time date --html"
    command = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "evenhand_cli", "audit", EXAMPLE, *options.split(), out
    )
    assert await command.wait() == 0
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    await page.goto(out.as_uri())

    assert requests == [out.as_uri()]
    assert "Scored too low: Spanish" in await page.locator(".callout").first.inner_text()
    for chart in ("Adjusted gaps by language", "Score against reference", "Spanish over time"):
        assert await page.get_by_role("img", name=chart).first.is_visible()
    verdicts = page.locator(".forest .verdict")
    grey = await verdicts.filter(has_text="not enough evidence").first.evaluate(COLOUR)
    red = await verdicts.filter(has_text="under-scored").first.evaluate(COLOUR)
    assert max(grey) - min(grey) < 30
    assert red[0] > 2 * red[1]
    findings = await Axe().run(page)
    assert not findings.violations_count, findings.generate_report()
