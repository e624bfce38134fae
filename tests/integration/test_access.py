import re

import httpx

from evenhand.local import web
from evenhand.service import runtime
from evenhand.service.access import Tokens
from evenhand.settings import Settings
from evenhand_cli import serving

SCOPES = ("send", "read", "analyse", "review", "admin")
OPEN = {"/healthz", "/readyz", "/metrics"}
IN_STEPS = {
    f"GET /v1/{name}"
    for name in ("fairness", "feedback", "marks", "probes", "incidents", "incidents/x")
}
NEEDS = {
    "POST /v1/events": "send",
    "POST /v1/students/x/feedback": "send",
    "GET /v1/sessions/x": "read",
    "GET /v1/students/x/report": "read",
    "GET /v1/explanations": "analyse",
    "GET /v1/candidates/x/comparison": "analyse",
    "GET /v1/reviews": "review",
    "GET /v1/reviews/export": "review",
    "GET /v1/reviews/x": "review",
    "POST /v1/reviews/x/decision": "review",
    "GET /v1/students/x/export": "admin",
    "DELETE /v1/students/x": "admin",
    "PUT /v1/pause": "admin",
}


async def test_every_route_takes_its_scope_and_refuses_the_others(nats_url, tmp_path, monkeypatch):
    monkeypatch.setenv("EVENHAND_ERASURE_WAIT", "0")
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0")
    tokens = Tokens(**{f"{scope}_token": f"old-{scope}, {scope}" for scope in SCOPES})
    settings = Settings(nats_url=nats_url, database_url=f"sqlite:///{tmp_path}/store.db")
    parts = serving.builders(("ingest", "monitor", "reports"))
    async with (
        runtime.running("test", parts, settings, tokens, web.listen("127.0.0.1", 0)) as up,
        httpx.AsyncClient(
            base_url=up.url,
            trust_env=False,
            timeout=120,
            limits=httpx.Limits(max_keepalive_connections=0),
        ) as client,
    ):

        async def status(route, token):
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            return (await client.request(*route.split(), headers=headers)).status_code

        routes = {
            f"{method.upper()} {re.sub('{[^}]*}', 'x', path)}"
            for path, methods in (await client.get("/openapi.json")).json()["paths"].items()
            for method in methods
            if path not in OPEN
        }
        assert {*NEEDS, *IN_STEPS} <= routes
        for route in sorted(routes):
            assert [await status(route, token) for token in (None, "guess")] == [401, 401], route
            admitted = [scope for scope in SCOPES if await status(route, scope) != 403]
            needed = ["read", "analyse"] if route in IN_STEPS else [NEEDS.get(route, admitted[0])]
            assert admitted == needed, route
            assert await status(route, f"old-{admitted[0]}") not in (401, 403), route
