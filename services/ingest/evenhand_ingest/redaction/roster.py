"""The names on a roster, kept only as keyed hashes, and used to remove them from work."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache

import sqlalchemy as sa

from evenhand.events.inbound import Inbound, StudentDescribed
from evenhand.store import insert_new
from evenhand.store.database import erased
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.store.tables.ingest import name_hashes
from evenhand_ingest.redaction.names import words_of

Hashes = Mapping[str, Collection[str]]
"""By student key."""


def hashes_in(events: Iterable[Inbound], pseudonyms: Pseudonyms) -> dict[str, set[str]]:
    """Each includes the student, so that two who share a name do not share a hash."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    for event in events:
        if isinstance(event, StudentDescribed) and event.names:
            key = pseudonyms.student(event.student_id)
            found[key] |= {pseudonyms.digest("name", key, word) for word in words_of(event.names)}
    return dict(found)


def on_roster(hashes: Hashes, pseudonyms: Pseudonyms, key: str) -> Callable[[str], bool] | None:
    if not (own := hashes.get(key)):
        return None
    return cache(lambda word: pseudonyms.digest("name", key, word) in own)


def holds_only_names(event: Inbound) -> bool:
    """Such an event describes nobody, and must not take the place of one that does."""
    return (
        isinstance(event, StudentDescribed)
        and bool(event.names)
        and not any(said not in (None, "", []) for said in event.groups.values())
        and not any(
            event.model_dump(exclude={"type", "student_id", "revision", "names", "groups"}).values()
        )
    )


def stored(connection: sa.Connection, student_keys: Collection[str]) -> dict[str, set[str]]:
    found: defaultdict[str, set[str]] = defaultdict(set)
    query = sa.select(name_hashes).where(name_hashes.c.student_key.in_(student_keys))
    for key, digest in connection.execute(query):
        found[key].add(digest)
    return dict(found)


def keep(connection: sa.Connection, hashes: Hashes) -> set[str]:
    """Gives the students who have been erased, of whom nothing is kept."""
    gone = erased(connection, hashes.keys())
    pairs = sorted((key, digest) for key in hashes.keys() - gone for digest in hashes[key])
    insert_new(connection, name_hashes, [{"student_key": k, "digest": d} for k, d in pairs])
    return set(gone)
