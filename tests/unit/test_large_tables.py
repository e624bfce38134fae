"""Large files take a quicker way in, which must read them as the usual one does."""

import random

import pytest

from evenhand.errors import InputError
from evenhand.spreadsheets import delimited
from evenhand.spreadsheets.reading import parse_table

TIDY = (
    "a",
    "é b",
    "7",
    "",
    "x ",
    '""',
    '"q"',
    '"a{0}b"',
    '"say ""hi"""',
    '" pad"',
    "#",
    "\\",
    "NA",
)
UNTIDY = (' "q"', 'in"side', '"open', '"q"x', '"two\nlines"', " ", "\n", "{0}", "\ufeff")


def read(text):
    try:
        table = parse_table(text.encode(), "t.csv", expect=["id", "score"])
    except InputError as error:
        return str(error)
    return list(table.records())


@pytest.mark.parametrize("separator", ",;\t|")
def test_both_ways_read_any_file_alike(separator, monkeypatch):
    chance, regular, quick = random.Random(separator), delimited.regular_grid, []

    def spy(*given):
        quick.append((grid := regular(*given)) is not None)
        return grid

    monkeypatch.setattr(delimited, "regular_grid", spy)
    for _ in range(40):
        cells = chance.choice((TIDY, TIDY * 3 + UNTIDY))
        lines = [chance.choices(cells, k=chance.choice((3, 3, 3, 3, 3, 3, 2, 0))) for _ in range(5)]
        end = chance.choice(("\n", "\r\n"))
        text = end.join(map(separator.join, [["id", "name", "score"], *lines])).format(separator)
        text += end * chance.randrange(3)
        expected = read(text)
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "_LARGE", 0)
            assert read(text) == expected, text
    assert 10 < sum(quick) < len(quick)
