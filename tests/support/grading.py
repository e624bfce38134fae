"""The grader and critic against the scripted model, with no broker."""

import json
from contextlib import AsyncExitStack

import pytest

from evenhand.events.internal import GradingRequested, Work, now
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand.simulator.prompt import Prompt
from evenhand.transcript import Turn
from evenhand.transcript.quotes import locate
from evenhand_grader.settings import GraderSettings
from evenhand_studies.offline import Assessor


def chat(*lines):
    said = (line.partition(": ") for line in lines)
    return tuple(Turn(role=who.lower(), text=text) for who, _, text in said)


SUMS = chat(
    "Tutor: Hello!",
    "Tutor: What is 12 + 5?",
    "Student: It makes 17",
    "Tutor: And 9 + 8?",
    "Student: Two nines less one, 17 again",
)


def requested(turns=SUMS, *, work=None, **fields):
    work = Work(session_id="s1", ended_at=now(), **work or {})
    return GradingRequested(student_key="k", work=work, turns=turns, **fields)


def claim(turn=3, quote="it makes 17", credit=1, **fields):
    usual = {"skill": "OA", "criterion": "answer", "support": "independent", "basis": "worked"}
    return {"turn": turn, "quote": quote, "credit": credit, **usual, **fields}


def report(*claims, summary="Adds.", grade=5):
    """A grader's reply about `SUMS`: the steps, and the credit that each is to get."""
    problem = {"posed_in": [], "text": ""}
    return json.dumps(
        {"problems": [problem], "grade": grade, "observations": claims, "summary": summary}
    )


def is_review(body):
    return "Credits, by turn:" in body["messages"][-1]["content"]


def is_marking(body):
    return "Mark every Student line" in body["messages"][0]["content"]


def is_settling(body):
    return "The line in dispute" in body["messages"][-1]["content"]


def grader_says(scripted, *replies, critic='{"objections": []}', settled=None):
    """Each judgement gets one of these replies in turn, and the last for ever after."""
    left, given = list(replies), []

    def script(body):
        if is_review(body):
            return critic
        if "usually taught: 0 to 12" in body["messages"][0]["content"]:
            return '{"grade": 3}'
        if is_settling(body):
            return json.dumps(settled)
        if is_marking(body):
            return _renumbered(given[-1], Prompt(body).turns)
        if given and min(Prompt(body).turns, default=1) > 1:  # a second look, at the end alone
            return report()
        given.append(left.pop(0) if len(left) > 1 else left[0])
        return given[-1]

    scripted.script = script


def _renumbered(reply, lines):
    """The marking call numbers its lines afresh. A reply that is not plain JSON is left alone."""
    try:
        written = json.loads(reply)
    except ValueError:
        return reply
    marks = [
        each | {"turn": number}
        for number, line in lines.items()
        for each in written["observations"]
        if line.role == "student" and locate(each["quote"], line.text) == line.text
    ]
    return json.dumps(written | {"observations": marks})


@pytest.fixture
async def assessor(scripted):
    """A function that opens an `Assessor` with these settings of the grader's."""
    async with AsyncExitStack() as stack:

        async def opened(**settings):
            shared = Settings(model=scripted.name, api_base=scripted.url, model_patience=5)
            models = await stack.enter_async_context(Models(shared))
            return await Assessor.open(models, GraderSettings(**settings))

        yield opened


@pytest.fixture
def assess(assessor):
    """A function that gives the final assessment of some turns."""

    async def final(turns=SUMS, **settings):
        return (await (await assessor(**settings)).assess(requested(turns))).final

    return final
