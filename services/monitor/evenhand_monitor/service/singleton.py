"""The lock that allows only one monitor to use a store.

Two monitors would each see part of the stream, and each spend the probe budget. The lock belongs
to a file descriptor or a database session, so it is released even when its process is killed.
"""

import asyncio
import fcntl
import logging
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import sqlalchemy as sa
from pydantic import Field

from evenhand.errors import SetupError
from evenhand.service import Context, PeriodicJob, Service
from evenhand.settings import Environment
from evenhand.store import Store, failures

log = logging.getLogger(__name__)

_MONITOR_LOCK = 0x45564E03
_CHECK_SECONDS = 2
_TAKEN = "Another monitor is using this store. Run one monitor; it is not meant to be replicated."
# So that the server ends the session of a machine that has vanished, within 20 seconds.
_KEEPALIVES = "SET tcp_keepalives_idle=5; SET tcp_keepalives_interval=5; SET tcp_keepalives_count=3"


class MonitorLockSettings(Environment):
    monitor_lock_wait: float = Field(
        default=20, ge=0, description="Seconds that a new monitor waits for the old one to stop."
    )


class _FileLock:
    def __init__(self, store: Store) -> None:
        path = Path(f"{Path(str(store.engine.url.database)).resolve()}.monitor-lock")
        self._file: IO[str] = store.held.enter_context(path.open("w"))

    def hold(self) -> bool:
        with suppress(BlockingIOError):
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        return False


class _SessionLock:
    def __init__(self, store: Store) -> None:
        self._engine = store.engine
        self._holder: sa.Connection | None = None
        store.held.callback(self._release)

    def hold(self) -> bool:
        """Take the lock, or take it again if the server has restarted since."""
        if self._holder:
            with suppress(sa.exc.DBAPIError):
                self._holder.execute(sa.select(1))
                return True
            self._release()
        with failures.explained():
            connection = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
            try:
                connection.exec_driver_sql(_KEEPALIVES)
                if connection.scalar(sa.select(sa.func.pg_try_advisory_lock(_MONITOR_LOCK))):
                    self._holder = connection
            finally:
                if not self._holder:
                    connection.close()
        return self._holder is not None

    def _release(self) -> None:
        if self._holder:
            self._holder.invalidate()  # back in the pool, the session would keep the lock
            self._holder.close()
            self._holder = None


async def build(context: Context) -> Service:
    lock = (_FileLock if context.store.is_sqlite else _SessionLock)(context.store)
    deadline = time.monotonic() + MonitorLockSettings.load().monitor_lock_wait
    while not await asyncio.to_thread(lock.hold):
        if time.monotonic() >= deadline:
            raise SetupError(_TAKEN)
        log.warning("Waiting for another monitor to stop.")
        await asyncio.sleep(_CHECK_SECONDS)

    async def check() -> None:
        if not await asyncio.to_thread(lock.hold):
            raise SetupError(_TAKEN)

    return Service(periodic_jobs=[PeriodicJob(check, _CHECK_SECONDS)])
