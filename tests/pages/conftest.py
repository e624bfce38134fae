"""One browser and one running stack for all the tests of a file, which use their own ids."""

from contextlib import AsyncExitStack

import pytest
import pytest_asyncio

from evenhand.local import nats, web
from evenhand.local.children import free_port
from evenhand.service import runtime
from evenhand.service.access import Tokens
from evenhand.settings import Settings
from evenhand_cli import serving
from tests.support.browser import chromium
from tests.support.stack import TOKEN, Client


@pytest.fixture(scope="module")
def services():
    """With no grader, so that a test can say what each result is."""
    return ["ingest", "monitor", "reports"]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def site(tmp_path_factory, services):
    """A client of the services. `await site.restart()` starts them afresh at the same address."""
    folder = tmp_path_factory.mktemp("site")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVENHAND_REVIEW_SAMPLE", "0")
        patch.setenv("EVENHAND_PROBE_ONLY", "register,math_error")
        patch.setenv("EVENHAND_PROBE_BUDGET", "0.000001")
        patch.setenv("EVENHAND_QUEUE_POLL_SECONDS", "0.2")
        async with nats.server(folder / "broker", Settings().cache) as url:
            settings = Settings(
                nats_url=url, database_url=f"sqlite:///{folder}/store.db", drain_seconds=2
            )
            port = free_port()
            address = f"http://127.0.0.1:{port}"
            async with AsyncExitStack() as stack, Client(address) as client:

                async def restart():
                    await stack.aclose()
                    parts, listener = serving.builders(services), web.listen("127.0.0.1", port)
                    client.running = await stack.enter_async_context(
                        runtime.running("test", parts, settings, Tokens(token=TOKEN), listener)
                    )

                client.url, client.restart = address, restart
                await restart()
                yield client


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with chromium() as launched:
        yield launched


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser):
    opened = await browser.new_page()
    opened.set_default_timeout(60_000)
    yield opened
    await opened.close()
