"""Made-up items and short answers, and the agent on a scripted model."""

import json
import re
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from evenhand.answers.item_files import read_items
from evenhand.answers.items import Item
from evenhand.settings import Settings
from evenhand_cli.short_answers.agent import opened

EXAMPLES = Path(__file__).parents[2] / "examples"
SALT = read_items(EXAMPLES / "na2so4.yaml")["na2so4"]
PUDDLE = Item(
    question_id="puddle",
    question="Why does a puddle shrink on a hot day?",
    criteria=["The sun warms the water", "The water evaporates into vapor"],
)
BOTH = "The sun warms the water. Then it evaporates into vapor."


def submitted(answer_id, answer, question_id="puddle", student_id="u1", **fields):
    named = {"answer_id": answer_id, "student_id": student_id, "question_id": question_id}
    return {"type": "answer.submitted", **named, "answer": answer, **fields}


async def register(client, item):
    fields = item.model_dump(mode="json", exclude_defaults=True)
    return await client.put(f"/v1/items/{item.question_id}", json=fields)


def asked(body):
    return body["messages"][-1]["content"]


def is_verifying(body):
    return "strictly" in asked(body)


def is_planning(body):
    return "response_format" in body


def shown(body):
    """The part of the answer that the model was shown."""
    return json.loads(re.search(r"<answer>(.*)</answer>", asked(body))[1])


@pytest.fixture
async def agent_of(scripted, tmp_path):
    """A function that opens the agent on the scripted model. A test has one cache."""
    async with AsyncExitStack() as stack:

        async def open_agent(*sources, model=scripted.name):
            settings = Settings(model=model, api_base=scripted.url, cache=tmp_path / "cache")
            return await stack.enter_async_context(opened(settings, sources))

        yield open_agent
