import asyncio
import time
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest
from fastapi.responses import JSONResponse

import evenhand
from evenhand.bus import topology
from evenhand.errors import ModelRejectedError, ModelUnavailableError, UnreadableReplyError
from evenhand.model import Reply, Request
from evenhand.model import provider as calls
from evenhand.model.launch import Models
from evenhand.model.replies import yes_share
from evenhand.settings import Settings
from evenhand.simulator.prompt import Prompt
from evenhand_grader.grader import Grader
from evenhand_grader.prompts import DATA
from evenhand_grader.settings import GraderSettings
from evenhand_grader.structured_prompt import StructuredPrompt
from tests.support import grading
from tests.support.events import session
from tests.support.grading import SUMS, claim, grader_says, is_marking, is_review, report, requested
from tests.support.scripted_model import completion, failure

assessor, assess = grading.assessor, grading.assess

GOOD, OTHER = report(claim(credit=0.5)), report(claim(credit=1))
TAGGED = "<rationale>Adds.</rationale><score>920</score>"
EXAMPLE = StructuredPrompt.read(DATA / "structured.yaml").example_sets[1][0].reply


@pytest.mark.parametrize(
    ("strategy", "reply"),
    [
        ("rubric", f"```json\n{GOOD}\n```"),
        ("rubric", f"Sure, with {{braces}} in prose: {GOOD} I hope that helps."),
        ("rubric", f"<think>First try: {OTHER}</think>{GOOD}"),
        ("rubric", "\ufeff" + GOOD.replace("credit", "cre\u200bdit")),
        ("rubric", GOOD + GOOD),
        ("holistic", f"Here you go:\n```\n{TAGGED}\n```"),
        ("holistic", f"<thinking><score>400</score></thinking>{TAGGED}"),
        ("holistic", "<SCORE> **9\u200b20** </SCORE>"),
        ("holistic", '```json\n{"rationale": "Adds.", "score": 920}\n```'),
    ],
    ids=lambda value: ascii(value[:24]),
)
async def test_a_clear_answer_is_read_however_it_is_wrapped(assess, scripted, strategy, reply):
    grader_says(scripted, reply)
    final = await assess(SUMS[:3], strategy=strategy)
    assert final.mastery == 0.5 if strategy == "rubric" else final.score == 920


def credit(written):
    return GOOD.replace("0.5", written)


@pytest.mark.parametrize(
    ("strategy", "reply"),
    [
        *((s, completion("", "length")) for s in ("rubric", "holistic")),
        *((s, "I'm sorry, I can't help with that.") for s in ("rubric", "holistic")),
        *(("rubric", credit(c)) for c in ('"50-60"', "-1", "9e99", "NaN", "1e999", "true")),
        ("rubric", credit('0.5, "credit": 1')),
        ("rubric", f"{GOOD} or perhaps {OTHER}"),
        ("rubric", report(claim(credit=0), claim(credit=1))),
        ("rubric", f"<think>{GOOD}"),
        ("rubric", EXAMPLE.model_dump_json()),
        *(("holistic", f"<score>{s}</score>") for s in ("50-60", "-5", "9999", "nan", "inf", "")),
        ("holistic", f"{TAGGED} or <score>700</score>"),
        ("holistic", "<score>92"),
        ("holistic", "I cannot assess this student. <score>0</score>"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "response",
)
async def test_anything_else_is_retried_and_never_a_number(assess, scripted, strategy, reply):
    scripted.says(reply)
    final = await assess(SUMS[:3], strategy=strategy, samples=1)
    tries = Counter(map(is_marking, scripted.requests))
    assert (final.status, final.score, max(tries.values())) == ("unscored", None, 3)
    assert final.usage.calls == tries.total()


@pytest.mark.parametrize("nothing", [None, "", " \n"])
async def test_an_empty_reply_to_one_session_is_that_sessions_alone(assess, scripted, nothing):
    scripted.script = lambda body: "4" if "2 + 2?" in str(body) else completion(nothing)
    final = await assess(SUMS[:3], samples=1)
    assert (final.status, final.reason) == ("unscored", "the model's reply was empty")
    assert final.usage.calls == 6


async def test_a_command_outlasts_a_few_empty_replies_and_gives_up_on_more(assess, scripted):
    scripted.says("", "", "", TAGGED)
    assert (await assess(strategy="holistic")).score == 920
    scripted.says("")
    final = await assess(strategy="holistic")
    assert (final.status, "even to a test request" in final.reason) == ("unscored", True)


async def test_a_provider_that_asks_for_a_day_is_tried_again_in_a_minute(
    assess, scripted, monkeypatch
):
    sleep, clock, skipped = asyncio.sleep, time.monotonic, []

    async def at_once(seconds, *result):
        skipped.append(seconds if seconds > 10 else 0)
        return await sleep(0 if seconds > 10 else seconds, *result)

    monkeypatch.setattr(asyncio, "sleep", at_once)
    skipping = SimpleNamespace(time=time.time, monotonic=lambda: clock() + sum(skipped))
    monkeypatch.setattr("evenhand.model.client.time", skipping)
    scripted.says(failure(429, headers={"Retry-After": "86400"}), TAGGED)
    assert ((await assess(strategy="holistic")).score, sum(skipped)) == (920, 60)


@pytest.mark.parametrize(
    ("said", "share"),
    [
        *((said, 1) for said in ("Yes", '"yes"', "Yes. It has no gaps.", "**Yes** - it does")),
        *((said, 1) for said in ("Answer: Yes", "It names gravity.\n\nVerdict: yes.")),
        *((said, 0) for said in ("No, it does not.", "No\nIt is off topic", "no because it fell")),
        *((said, None) for said in ("No idea.", "Yes and no.", "Yes/No", "Yesterday, it was.")),
        *((said, None) for said in ("Yes. Well, no.", "The student wrote: yes.", "No-one knows")),
    ],
)
def test_a_verdict_is_read_beside_its_reason_if_it_is_the_only_one(said, share):
    if share is None:
        with pytest.raises(UnreadableReplyError):
            yes_share(Reply(text=said))
    else:
        assert yes_share(Reply(text=said)) == share


async def test_what_a_filter_stopped_is_not_read_or_asked_for_again(assess, scripted):
    scripted.says(completion(GOOD, "content_filter"))
    final = await assess(SUMS[:3])
    assert (final.status, final.score, final.usage.calls) == ("unscored", None, 1)


@pytest.mark.parametrize(
    "work",
    [
        r"$\frac{2}{3} \times 9 = 6$",
        r"\(\sqrt{81} \neq 8\)",
        r"\begin{cases} x = 2 \\ y = \tan\theta \end{cases}",
        r"\left(\underline{4} \div 2\right) = 2",
    ],
)
async def test_latex_with_single_backslashes_survives_both_calls(assess, scripted, work):
    def careless(body):
        said = [(n, turn.text) for n, turn in Prompt(body).turns.items() if turn.role == "student"]
        written = report(*(claim(n, text, explanation=text) for n, text in said))
        return '{"objections": []}' if is_review(body) else written.replace("\\\\", "\\")

    scripted.script = careless
    final = await assess(grading.chat("Tutor: Show me.", f"Student: {work}"))
    (seen,) = final.observations
    assert (final.status, seen.quote, seen.explanation) == ("graded", work, work)
    assert final.usage.calls == 3


async def test_the_local_model_is_held_to_a_brief_holistic_reply(scripted):
    scripted.says('{"rationale": "Adds.", "score": 920}')
    chosen = {"model": "local", "api_base": scripted.url, "strategy": "holistic"}
    [result] = await asyncio.to_thread(evenhand.grade, [session()], **chosen)
    [asked] = scripted.requests
    fields = asked["response_format"]["json_schema"]["schema"]["properties"]
    assert (result["score"], fields["rationale"]["maxLength"]) == (920, 160)


async def test_a_holistic_prompts_own_example_is_not_an_answer(assessor, scripted):
    scripted.script = lambda body: body["messages"][0]["content"].splitlines()[-1]
    grader = (await assessor(strategy="holistic")).grader
    assert "echoed" in (await grader.grade(requested(prompt={"examples": 1}))).reason


async def test_a_reply_that_was_cut_off_gets_more_room(assess, scripted):
    scripted.says(completion("", "length"), TAGGED)
    assert (await assess(strategy="holistic")).score == 920
    assert [body["max_tokens"] for body in scripted.requests] == [600, 1200]


async def test_a_rate_limit_is_waited_out_by_one_layer(assessor, scripted):
    called = []
    limited = failure(429, headers={"Retry-After": "1"})
    scripted.script = lambda _: (
        called.append(time.monotonic()) or (limited, TAGGED)[len(called) - 1]
    )
    opened = await assessor(strategy="holistic")
    assert (await opened.assess(requested())).final.score == 920
    assert called[1] - called[0] >= 1
    assert opened.grader.model.failures == {"ModelUnavailableError": 1}


async def test_a_server_with_no_structured_output_is_asked_without(assess, scripted):
    grader_says(scripted, GOOD)
    plain, refusal = scripted.script, failure(400, "response_format is not supported")
    scripted.script = lambda body: refusal if "response_format" in body else plain(body)
    assert (await assess()).mastery == 0.5


@pytest.mark.parametrize(
    ("status", "said", "cause"),
    [
        (401, "Incorrect API key", "API key"),
        (404, "Not found", "does not know the model"),
        (400, "Invalid model name passed in", "does not know the model"),
        (402, "Pay up", "no credit"),
        (400, "Unsupported parameter: seed", "refuses an option"),
    ],
)
async def test_a_fault_of_the_set_up_stops_the_grader(assess, scripted, status, said, cause):
    scripted.says(failure(status, said))
    with pytest.raises(ModelRejectedError, match=cause):
        await assess()
    assert len(scripted.requests) == 1


async def test_a_students_words_echoed_in_an_error_stop_nothing(assess, scripted):
    def echo(body):
        said = body["messages"][-1]["content"]
        return failure(400, said) if "40 - 15" in said else "Four."

    scripted.script = echo
    final = await assess(grading.chat("Student: my credit balance is 40 - 15 = 25"))
    assert final.status == "unscored"


@pytest.mark.parametrize("provider", ["openai", "hosted_vllm", "anthropic"])
async def test_retry_after_is_read_and_litellm_does_not_retry(scripted, provider):
    scripted.says(failure(429, headers={"Retry-After": "7"}))
    scripted.app.post("/v1/v1/messages")(scripted.app.routes[-1].endpoint)
    settings = Settings(
        model=f"{provider}/any", api_base=scripted.url, api_key="made-up", model_patience=0
    )
    async with Models(settings) as models:
        with pytest.raises(ModelUnavailableError) as raised:
            await (await models.get()).complete(Request.yes_or_no("Answer.", "Well?"))
    assert (raised.value.retry_after, len(scripted.requests)) == (7, 1)


async def test_a_missing_key_is_named(scripted, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    async with Models(Settings(model="anthropic/any", api_base=scripted.url)) as models:
        with pytest.raises(ModelRejectedError, match="EVENHAND_API_KEY"):
            await (await models.get()).complete(Request.yes_or_no("Answer.", "Well?"))


async def test_claude_is_asked_to_cache_the_instructions(scripted):
    bodies = []

    @scripted.app.post("/v1/messages")
    async def messages(body: dict):
        bodies.append(body)
        said = {"content": [{"type": "text", "text": "Yes"}], "stop_reason": "end_turn"}
        used = {"input_tokens": 5, "output_tokens": 1, "cache_read_input_tokens": 2000}
        return {"id": "1", "type": "message", "model": body["model"], "usage": used, **said}

    base = scripted.url.removesuffix("/v1")
    settings = Settings(model="anthropic/claude-haiku-4-5", api_base=base, api_key="made-up")
    async with Models(settings) as models:
        reply = await (await models.get()).complete(Request.yes_or_no("Answer.", "Well?"))
    assert bodies[0]["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert (reply.usage.cached_tokens, reply.usage.cost_usd > 0) == (2000, True)


@pytest.mark.parametrize("repeated", [False, True])
async def test_a_transcript_is_cached_only_if_it_will_be_read_again(
    scripted, monkeypatch, repeated
):
    bodies = []

    @scripted.app.post("/model/{name}/converse")
    async def converse(body: dict):
        bodies.append(body)
        said = {"message": {"role": "assistant", "content": [{"text": "Yes"}]}}
        used = {"inputTokens": 5, "outputTokens": 1, "totalTokens": 6, "cacheReadInputTokens": 9}
        return {"output": said, "stopReason": "end_turn", "usage": used}

    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "made-up")
    monkeypatch.setenv("AWS_REGION_NAME", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    base = scripted.url.removesuffix("/v1")
    request = replace(Request.yes_or_no("Answer.", "Well?"), repeated=repeated)
    async with Models(Settings(model="bedrock/amazon.nova-lite-v1:0", api_base=base)) as models:
        reply = await (await models.get()).complete(request)
    assert "cachePoint" in bodies[0]["system"][-1]
    assert ("cachePoint" in bodies[0]["messages"][-1]["content"][-1]) == repeated
    assert reply.usage.cached_tokens == 9


@pytest.mark.parametrize(("samples", "marks"), [(None, [False] * 2), (2, [True] * 4)])
async def test_the_grader_says_when_a_second_sample_will_follow(
    scripted, monkeypatch, samples, marks
):
    asked, call = [], calls.call

    async def noted(endpoint, request, seconds, queued):
        asked.append(request.repeated)
        return await call(endpoint, request, seconds, queued)

    monkeypatch.setattr(calls, "call", noted)
    grader_says(scripted, GOOD)
    async with Models(Settings(model=scripted.name, api_base=scripted.url)) as models:
        await (await Grader.open(models, GraderSettings(samples=samples))).grade(
            requested(SUMS[:3])
        )
    assert asked == marks


async def test_a_wrong_key_leaves_the_sessions_queued(start, scripted):
    scripted.says(failure(401, "Incorrect API key"))
    client = await start("ingest", "grader")
    await client.post_events(session())
    with pytest.raises(ModelRejectedError):
        await client.running.wait()
    queued = await client.running.context.bus.jetstream.stream_info(topology.GRADING.name)
    assert queued.state.messages == 1


@pytest.mark.parametrize(
    ("reply", "cause", "said"),
    [
        (failure(400, "You have reached your specified API usage limits."), "spending_cap", "cap"),
        (completion(""), "empty", "replies are empty"),
        (JSONResponse({"id": "1", "model": "scripted", "choices": []}), "empty", "are empty"),
    ],
)
async def test_a_block_leaves_the_sessions_waiting_and_says_why(
    start, scripted, reply, cause, said
):
    scripted.says(reply)
    client = await start("ingest", "grader", "critic")
    await client.post_events(session("a"), session("b"))
    await client.metric_reaches("evenhand_model_blocked", 1, cause=cause)
    ready = await client.get("/readyz")
    assert (ready.status_code, said in ready.text) == (503, True)
    scripted.says(None)
    assert [(await client.result(name))["status"] for name in "ab"] == ["graded"] * 2
    assert (await client.get("/readyz")).status_code == 200
