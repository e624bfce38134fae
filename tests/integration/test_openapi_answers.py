"""Each route's answers to requests that it must refuse are in the OpenAPI document."""

import re

import jsonschema

from tests.support.stack import TOKEN

MISTAKES = {
    "no token": {"headers": {"Authorization": ""}},
    "nothing": {},
    "a wrong body": {"json": [{"who": 1}]},
    "bytes that are no text": {
        "content": b"\xff{",
        "headers": {"Content-Type": "application/json"},
    },
    "a wrong query": {"params": dict.fromkeys(("limit", "cursor", "open", "backfill", "to"), "?")},
}


async def test_every_answer_has_a_documented_status_and_shape(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_ERASURE_WAIT", "0")
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0")
    monkeypatch.setenv("EVENHAND_METRICS_TOKEN", TOKEN)
    client, seen = await start("ingest", "monitor", "reports"), set()
    document = (await client.get("/openapi.json")).json()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            for mistake, how in MISTAKES.items():
                answer = await client.request(method, re.sub("{.*?}", "7", path), **how)
                seen.add(status := str(answer.status_code))
                assert status in operation["responses"], (method, path, mistake, status)
                if answer.content:
                    kind = answer.headers["Content-Type"].partition(";")[0]
                    schema = operation["responses"][status]["content"][kind].get("schema", {})
                    if kind == "application/json":
                        schema = schema | {"components": document["components"]}
                        jsonschema.Draft202012Validator(schema).validate(answer.json())
    assert seen >= {"200", "400", "401", "404", "422"}
