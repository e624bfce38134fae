"""Real servers for tests: nats-server and PostgreSQL, fetched if the machine has none."""

import asyncio
import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg
import pytest

from evenhand.local import nats
from evenhand.local.children import free_port
from evenhand.local.programs import Program, obtain
from evenhand.settings import Settings
from evenhand.store import Store, migrate, pseudonyms

AS_USER = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root


def postgres_programs():
    if debian := sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")):
        return debian[-1].parent
    # Root's own cache is closed to the user that the server runs as.
    cache = Path(tempfile.gettempdir(), "evenhand-test-programs") if AS_USER else Settings().cache
    initdb = Program("initdb", conda="postgresql", debian=None, install_lines={})
    return asyncio.run(obtain(initdb, cache)).resolve().parent


class Postgres:
    def __init__(self, folder):
        self.programs, self.folder, self.port = postgres_programs(), folder, free_port()
        self._run("initdb", "-D", folder, "-U", "admin", "-A", "trust", "-E", "UTF8", "--no-sync")

    def _run(self, program, *arguments):
        command = [self.programs / program, *arguments]
        subprocess.run(command, user=AS_USER, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off -N 200"
        self._run("pg_ctl", "-D", self.folder, "-o", options, "-l", self.folder / "log", "start")

    def stop(self):
        self._run("pg_ctl", "-D", self.folder, "-m", "immediate", "stop")

    def url(self, database, user="admin"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


@contextmanager
def postgres_server():
    with tempfile.TemporaryDirectory(prefix="evenhand-pg-") as folder:
        if AS_USER:
            shutil.chown(folder, AS_USER)
        server = Postgres(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/store.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def store(database_url):
    """A migrated store of each kind."""
    with closing(Store(database_url)) as opened:
        migrate.upgrade(opened)
        pseudonyms.create_key(opened)
        yield opened


@pytest.fixture
async def nats_url(tmp_path):
    async with nats.server(tmp_path / "broker", Settings().cache) as url:
        yield url
