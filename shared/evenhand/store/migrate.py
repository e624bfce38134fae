"""Bringing a store to this version's schema."""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from evenhand.errors import SetupError
from evenhand.store import failures
from evenhand.store.database import Store

_MIGRATION_LOCK = 0x45564E02


def configuration(connection: sa.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    location = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", location.replace("%", "%%"))
    return config


def upgrade(store: Store) -> None:
    """Safe to run from several services at once. A store from a newer version is left alone."""
    with store.transaction(writes=True) as connection:
        if not store.is_sqlite:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        if not _is_current(connection):
            command.upgrade(configuration(connection), "head")
    if store.is_sqlite:  # it rewrites the file's header, so it comes after the version's check
        with failures.explained(), store.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")


def require_current(store: Store) -> None:
    with store.transaction() as connection:
        if not _is_current(connection):
            raise SetupError("The store's schema is behind this version. Run `evenhand migrate`.")


def _is_current(connection: sa.Connection) -> bool:
    scripts = ScriptDirectory.from_config(configuration(connection))
    stored = MigrationContext.configure(connection).get_current_revision()
    if stored is not None and stored not in {s.revision for s in scripts.walk_revisions()}:
        raise SetupError(
            f"The store was written by a newer version of Evenhand (schema {stored}) and has "
            "been left untouched. Upgrade Evenhand, or restore a backup."
        )
    return stored == scripts.get_current_head()
