"""An operator's commands, run in the test's process against services that `start` began."""

import asyncio

import pytest
from typer.testing import CliRunner

from evenhand.errors import EvenhandError
from evenhand_cli.main import app
from tests.support.stack import eventually


@pytest.fixture
def operator(nats_url, tmp_path, monkeypatch):
    """A function of the arguments that gives the exit code and what was printed."""
    settings = {
        "NATS_URL": nats_url,
        "DATABASE_URL": f"sqlite:///{tmp_path}/store.db",
        "STRATEGY": "holistic",
        "PROBE_BUDGET": "0",
        "RECONCILE_SECONDS": "0.3",
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"EVENHAND_{name}", value)

    async def run(*arguments):
        done = await asyncio.to_thread(CliRunner().invoke, app, [*map(str, arguments)])
        if isinstance(done.exception, EvenhandError):
            return 2, str(done.exception)
        if done.exception and not isinstance(done.exception, SystemExit):
            raise done.exception
        return done.exit_code, done.stdout

    return run


async def balance_reaches(client, accepted, *, finished=0, pending=0, dead=0, unaccounted=0):
    wanted = {"accepted": accepted, "finished": finished, "pending": pending, "dead": dead}

    async def reached():
        found = {state: await client.metric("evenhand_events", state=state) for state in wanted}
        return found == wanted and await client.metric("evenhand_events_unaccounted") == unaccounted

    await eventually(reached)
