import re
from pathlib import Path

import pytest

from scripts import settings_page

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def test_the_page_of_settings_is_current():
    assert settings_page.PAGE.read_text() == settings_page.page(), "run scripts/generate"


def test_every_setting_is_under_exactly_one_task():
    listed = [name for task in settings_page.TASKS for name in task.names.split()]
    listed += settings_page.INTERNAL.split()
    assert sorted(listed) == sorted(settings_page.settings()), "see TASKS in settings_page.py"


def test_the_index_leads_to_every_page():
    index = ROOT / "docs/README.md"
    linked = set(re.findall(r"\]\(([^)#]+)", index.read_text()))
    assert {page.name for page in index.parent.glob("*.md") if page != index} <= linked


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
            assert anchor in slugs, f"{target}#{anchor}"
