"""The two ways to run Evenhand, as real processes."""

from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack, asynccontextmanager, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import sqlalchemy as sa

from benchmarks.faults.brokers import Brokers
from evenhand.local import nats
from evenhand.local.children import free_port
from evenhand.local.folder import Folder
from evenhand.local.programs import obtain
from evenhand.settings import Settings
from evenhand.store import Store
from tests.support.servers import Postgres
from tests.support.stack import Client, Process


class Replica:
    """A command that can be killed and started again on the same port."""

    def __init__(self, log: Path, arguments: tuple[Any, ...], settings: Mapping[str, Any]) -> None:
        port = free_port()
        self._start = lambda: Process(log, *arguments, port=port, **settings)
        self.process = self._start()

    async def kill_and_restart(self) -> None:
        self.process.kill()  # the process alone: what it started must see to itself
        self.process.wait()
        self.process = self._start()
        await self.ready()

    async def ready(self) -> None:
        """However long it takes, as a start is slow on a machine that is busy with the run."""
        while True:
            try:
                await self.process.ready()
            except AssertionError:
                if self.process.poll() is not None:
                    raise
            else:
                return


@dataclass
class Deployment:
    nats_url: str
    database_url: str
    replicas: dict[str, list[Replica]] = field(default_factory=dict)
    brokers: Brokers | None = None
    postgres: Postgres | None = None

    def urls(self, service: str) -> list[str]:
        return [one.process.url for one in self.replicas.get(service) or self.replicas["up"]]

    def monitor(self) -> Client:
        client = Client(self.urls("monitor")[0])
        # A connection that is kept can be closed by the server just as it is used again.
        client.headers["Connection"] = "close"
        client.timeout = httpx.Timeout(300)
        return client

    def rows(self, query: sa.Select[Any]) -> list[tuple[Any, ...]]:
        with closing(Store(self.database_url)) as store, store.transaction() as connection:
            return [tuple(row) for row in connection.execute(query)]

    @property
    def processes(self) -> list[Process]:
        return [one.process for replicas in self.replicas.values() for one in replicas]

    def kill(self) -> None:
        for process in self.processes:
            process.kill_group()


@asynccontextmanager
async def one_machine(folder: Path, settings: Mapping[str, Any]) -> AsyncIterator[Deployment]:
    folder.mkdir(parents=True)  # noqa: ASYNC240
    data, port = Folder(folder / "data"), free_port()
    up = Replica(folder / "up.log", ("up", "--data", data.path), {**settings, "nats_port": port})
    deployment = Deployment("", data.database_url.get_secret_value(), {"up": [up]})
    try:
        await up.ready()
        deployment.nats_url = f"nats://{data.read('nats-token')}@127.0.0.1:{port}"
        yield deployment
    finally:
        deployment.kill()


@asynccontextmanager
async def cluster(
    folder: Path, settings: Mapping[str, Any], postgres: Postgres, replicas: int
) -> AsyncIterator[Deployment]:
    folder.mkdir(parents=True)  # noqa: ASYNC240
    brokers = Brokers(await obtain(nats.NATS_SERVER, Settings().cache), folder)
    deployment = Deployment(brokers.url, postgres.new_database(), {}, brokers, postgres)
    places = {"nats_url": brokers.url, "database_url": deployment.database_url}
    settings = {**settings, **places, "stream_replicas": 3, "startup_wait": 600}
    with ExitStack() as stack:
        stack.callback(brokers.kill)
        stack.callback(deployment.kill)
        brokers.start()
        for service in ("ingest", "grader", "critic", "monitor", "reports"):
            deployment.replicas[service] = [
                Replica(folder / f"{service}-{number}.log", ("serve", service), settings)
                for number in range(1 if service in ("monitor", "reports") else replicas)
            ]
        for started in deployment.replicas.values():
            for replica in started:
                await replica.ready()
        yield deployment
