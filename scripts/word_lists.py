"""Rewrites the lists by which ingest tells a name from a word.

It needs Debian's package `scowl`, and Faker: `uv run --with faker python -m scripts.word_lists`.
"""

import argparse
import gzip
import importlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from evenhand_ingest.redaction.vocabulary import folded

TARGET = Path(__file__).parents[1] / "services/ingest/evenhand_ingest/redaction/data/lists.json.gz"
LOCALES = (
    *("en", "en_US", "en_GB", "en_IE", "en_IN", "en_KE", "en_NG", "en_NZ", "en_PK"),
    *("es_AR", "es_CO", "es_ES", "es_MX", "fr_FR", "pt_BR", "sw", "yo_NG", "ig_NG"),
)


def words(scowl: Path, sizes: Iterable[int], kind: str = "words") -> Iterator[str]:
    """SCOWL's smaller sizes hold the commoner words."""
    for size in sizes:
        for path in (scowl / f"{spelling}-{kind}.{size}" for spelling in ("english", "american")):
            if path.exists():
                yield from (word for word in path.read_text("utf-8").split() if "'" not in word)


def names(kind: str) -> Iterator[str]:
    for locale in LOCALES:
        provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
        yield from getattr(provider, kind)


def listed(found: Iterable[str]) -> str:
    return " ".join(sorted({word for word in map(folded, found) if word.isalpha()}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scowl", type=Path, default=Path("/usr/share/dict/scowl"))
    scowl = parser.parse_args().scowl
    lists = {
        "common_words": listed(words(scowl, (10, 20))),
        "rarer_words": listed(words(scowl, (35, 40, 50))),
        "well_known": listed(
            word for kind in ("upper", "proper-names") for word in words(scowl, (35, 40, 50), kind)
        ),
        "given_names": listed(names("first_names")),
        "surnames": listed(names("last_names")),
    }
    TARGET.write_bytes(gzip.compress(json.dumps(lists).encode(), mtime=0))


if __name__ == "__main__":
    main()
