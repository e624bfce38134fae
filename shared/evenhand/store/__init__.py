"""The store: SQLite on one machine, PostgreSQL in production."""

from evenhand.store.database import Store, insert_new, upsert

__all__ = ["Store", "insert_new", "upsert"]
