import asyncio

import httpx

from evenhand.client import AsyncClient


async def test_sessions_that_stay_pending_do_not_hide_later_results():
    def answer(request):
        name = request.url.path.rpartition("/")[2]
        status = "graded" if name == "last" else "pending"
        return httpx.Response(200, json={"session_id": name, "status": status})

    async with httpx.AsyncClient(
        base_url="http://evenhand", transport=httpx.MockTransport(answer)
    ) as client:
        results = AsyncClient(client).results([*map(str, range(40)), "last"])
        assert (await asyncio.wait_for(anext(results), 60))["session_id"] == "last"
