"""The store that a command works on, which is never one made by a mistyped name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from evenhand.errors import SetupError
from evenhand.settings import Settings
from evenhand.store import Store, migrate


def existing_store(settings: Settings) -> Store:
    if settings.database_url is None:
        raise SetupError(
            f"There is no store in {settings.data}. Name the data folder with --data, or set "
            "EVENHAND_DATABASE_URL."
        )
    store = Store.of(settings)
    if store.is_sqlite and not Path(file := str(store.engine.url.database)).exists():
        raise SetupError(f"There is no store at {file}. Check EVENHAND_DATABASE_URL.")
    return store


@contextmanager
def current_store(settings: Settings) -> Iterator[Store]:
    """One whose schema is this version's."""
    with closing(existing_store(settings)) as store:
        migrate.require_current(store)
        yield store
