import json
import re

import jsonschema
import pytest

from evenhand.bus import topology
from evenhand_cli.specifications import asyncapi, openapi
from tests.support.events import described, session
from tests.support.stack import evenhand


def resolved(document, reference):
    for key in reference.removeprefix("#/").split("/"):
        document = document[key]
    return document


@pytest.mark.parametrize("kind", ["openapi", "asyncapi"])
async def test_the_command_prints_a_document_whose_references_resolve(kind):
    printed = await evenhand(kind)
    assert printed.returncode == 0, printed.stderr
    document = json.loads(printed.stdout)
    assert document[kind].startswith("3.")
    references = re.findall(r'"\$ref": "(.*?)"', printed.stdout)
    assert references
    assert all(resolved(document, reference) for reference in references)


async def test_the_openapi_document_says_what_an_event_is():
    document = await openapi(("ingest",))
    body = document["paths"]["/v1/events"]["post"]["requestBody"]["content"]["application/json"]
    validator = jsonschema.Draft202012Validator(body["schema"] | document)
    validator.validate(session())
    validator.validate([session(), described("u1", race=["Black"])])
    assert not validator.is_valid({"type": "session.ended"})


def test_the_asyncapi_document_has_every_stream_and_keeps_people_from_graders():
    document = asyncapi()
    assert set(document["channels"]) == {stream.name for stream in topology.STREAMS}
    assert all(channel["messages"] for channel in document["channels"].values())
    assert "GroupsRecorded" in document["channels"][topology.PEOPLE.name]["messages"]
    takers = {
        name
        for name, operation in document["operations"].items()
        if operation["action"] == "receive" and topology.PEOPLE.name in operation["channel"]["$ref"]
    }
    assert takers == {"monitor-people"}
