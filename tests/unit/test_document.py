import pytest

from evenhand import terminal
from evenhand.document import (
    Aside,
    Bullets,
    Chart,
    Document,
    Glossary,
    Note,
    PageOnly,
    Quotation,
    Section,
    SideBySide,
    Table,
    Tiles,
    Verdict,
)
from evenhand.html import charts, pages

TEXT = '"><img src=x> [red]:smile: {{ 1 }}\x1b]0;title\x07\x9b2J'
BLOCKS = {
    "paragraph": TEXT,
    "aside": Aside(TEXT, link=TEXT),
    "quotation": Quotation(TEXT),
    "bullets": Bullets([TEXT]),
    "note": Note("bad", TEXT, [TEXT]),
    "table": Table(TEXT, [TEXT, TEXT], [[TEXT, TEXT], [TEXT, Verdict(TEXT)]], [TEXT]),
    "tiles": Tiles([(TEXT, TEXT)]),
    "glossary": Glossary([(TEXT, TEXT)]),
    "section": Section(TEXT, [Section(TEXT, [TEXT])], anchor=TEXT),
    "side by side": SideBySide([TEXT]),
}


def rendered(capsys, *blocks):
    document = Document("Title", "Subtitle", ["The result."], blocks)
    terminal.show(document)
    return capsys.readouterr().out, pages.page(document)


@pytest.mark.parametrize("kind", BLOCKS)
def test_users_text_stays_text_in_both_renderers(kind, capsys):
    printed, page = rendered(capsys, BLOCKS[kind])
    assert "<img src=x> [red]:smile: {{ 1 }}" in printed
    assert "&lt;img src=x&gt; [red]:smile: {{ 1 }}" in page
    assert "<img" not in page
    assert not set("\x1b\x07\x9b") & set(printed + page)


def test_a_terminal_opens_with_the_summary_and_leaves_out_what_needs_a_page(capsys):
    chart = Chart(charts.forest([], label="A forest"), "A caption")
    folded = Section("Folded", ["Inside"], folded=True)
    printed, page = rendered(capsys, Section("Open", [chart, folded, PageOnly(["Long"]), None]))
    assert printed.splitlines() == ["The result.", "", "Subtitle", "", "Open"]
    assert all(said in page for said in ("A forest", "A caption", "Inside", "Long"))


def test_a_table_with_no_rows_shows_only_its_remarks(capsys):
    for shown in rendered(capsys, Table("Alerts", ["Row"], [], ["None was raised."])):
        assert ("Alerts" in shown, "None was raised." in shown) == (False, True)


def test_too_little_evidence_is_never_green(capsys):
    table = Table("Groups", ["Group", "Verdict"], [["A", Verdict("not_enough_evidence")]])
    printed, page = rendered(capsys, table)
    assert "not enough evidence" in printed
    assert '<span class="badge unknown">not enough evidence</span>' in page
