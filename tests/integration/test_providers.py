"""The grader and critic through each provider's wire format."""

import base64
import json
import logging
from contextlib import AsyncExitStack

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from prometheus_client import CollectorRegistry

from evenhand.errors import ModelRejectedError, ModelUnavailableError
from evenhand.model import Request
from evenhand.model.launch import Models
from evenhand.model.metrics import ModelMetrics
from evenhand.model.provider import library
from evenhand.model.replies import yes_share
from evenhand.results.stored import result
from evenhand.settings import Settings
from evenhand_cli.operating.doctor.model import findings
from evenhand_grader.settings import GraderSettings
from evenhand_ingest.boards.transcribing import Transcriber
from evenhand_studies.offline import Assessor
from tests.support import providers
from tests.support.boards import picture
from tests.support.grading import chat, requested
from tests.support.providers import READ, WRITTEN, RefusedError, Said

provider = providers.provider

OPENAI, AZURE = "openai/gpt-4o", "azure/grading"
CLAUDE, GEMINI = "anthropic/claude-haiku-4-5", "gemini/gemini-3-flash-preview"
BEDROCK = "bedrock/amazon.nova-lite-v1:0"
VERTEX = "vertex_ai/gemini-2.5-flash"
OVER_QUOTA = "You exceeded your current quota, please check your plan and billing details."
LISTED = [
    OPENAI,
    "openai/gpt-5",
    "azure/gpt-4o",
    CLAUDE,
    GEMINI,
    "gemini/gemini-2.5-flash",
    BEDROCK,
]
WORK = chat(
    "Tutor: What is 12 + 5?", "Student: 12 + 5 = 17", "Tutor: 9 + 8?", "Student: 9 + 8 = 17"
)


class Graded:
    def __init__(self, models, assessor):
        self.assessor, self.model = assessor, assessor.grader.model
        self.registry = CollectorRegistry()
        self.registry.register(ModelMetrics(models))

    async def __call__(self, turns=WORK):
        return (await self.assessor.assess(requested(turns))).final

    def metric(self, name, **labels):
        labels["model"] = self.model.name
        return self.registry.get_sample_value(f"evenhand_model_{name}", labels)


@pytest.fixture
async def using(provider, monkeypatch):
    async with AsyncExitStack() as stack:

        async def opened(name, **environment):
            for setting, value in environment.items():
                written = value if isinstance(value, str) else json.dumps(value)
                monkeypatch.setenv(f"EVENHAND_{setting.upper()}", written)
            key = None if name.startswith(("bedrock", "vertex_ai")) else "made-up"
            settings = Settings(model=name, api_base=provider.url, api_key=key, model_patience=0)
            models = await stack.enter_async_context(Models(settings))
            return Graded(models, await Assessor.open(models, GraderSettings()))

        yield opened


def refuse(message, status=400, only="", **details):
    def before(asked):
        if only in asked.user:
            raise RefusedError(message, status, **details)

    return before


@pytest.mark.parametrize("name", [*LISTED, "hosted_vllm/own", "openrouter/own/model", AZURE])
async def test_a_session_is_graded_at_the_first_try(using, provider, name):
    provider.reasoning = 9000 * (name == "openai/gpt-5" or "gemini" in name)
    final = await (await using(name))()
    assert (final.status, final.mastery, final.critic_action) == ("graded", 0.98, "approved")
    assert len(provider.bodies) == final.usage.calls == 3
    assert final.usage.prompt_tokens == 3 * READ
    assert (final.usage.cost_usd > 0, not final.usage.unpriced_calls) == (name in LISTED,) * 2


@pytest.mark.parametrize(
    ("name", "message", "cause"),
    [
        (CLAUDE, "You have reached your specified API usage limits.", "spending_cap"),
        (GEMINI, "User location is not supported for the API use.", "region"),
        (OPENAI, "Nein.", "unknown"),
        (BEDROCK, "Operation not allowed", "unknown"),
    ],
)
async def test_work_waits_while_every_request_is_refused(using, provider, name, message, cause):
    grade, provider.before = await using(name), refuse(message)
    with pytest.raises(ModelUnavailableError, match="refuses every request"):
        await grade()
    assert grade.metric("blocked", cause=cause) == 1
    assert ["9 + 8 = 17" in json.dumps(body) for body in provider.bodies] == [True, False]
    provider.before = None
    assert (await grade()).status == "graded"
    assert grade.metric("blocked", cause=cause) == 0


def coded(message, status, code):
    return refuse(message, status, type=code, code=code)


@pytest.mark.parametrize(
    ("name", "before", "kind", "said"),
    [
        (OPENAI, coded(OVER_QUOTA, 429, "insufficient_quota"), ModelRejectedError, "no credit"),
        (GEMINI, refuse(OVER_QUOTA, 429), ModelUnavailableError, "RateLimitError"),
        (
            GEMINI,
            refuse("Your prepayment credits are depleted.", 429),
            ModelRejectedError,
            "credit",
        ),
        (CLAUDE, refuse("Your credit balance is too low."), ModelRejectedError, "no credit"),
        (
            CLAUDE,
            refuse("Overloaded", 529, type="overloaded_error"),
            ModelUnavailableError,
            "not an",
        ),
        (CLAUDE, refuse("model: claude-haiku-4-5", 404), ModelRejectedError, "does not know"),
        (GEMINI, refuse("API key not valid."), ModelRejectedError, "EVENHAND_API_KEY"),
        (BEDROCK, refuse("You don't have access to the model.", 403), ModelRejectedError, "AWS"),
        (
            OPENAI,
            coded("Country, region, or territory not supported", 403, "request_forbidden"),
            ModelUnavailableError,
            "this region",
        ),
    ],
)
async def test_each_providers_own_error_is_understood(using, provider, name, before, kind, said):
    grade, provider.before = await using(name), before
    with pytest.raises(kind, match=said):
        await grade()


LONG = chat(
    *(
        line
        for n in range(100)
        for line in (f"Tutor: What is {n} + 5?", f"Student: {n} + 5 = {n + 5}")
    )
)


async def test_a_request_over_a_minutes_tokens_is_split(using, provider):
    def before(asked):
        if asked.user.count("Student") > 60:
            raise RefusedError("Request too large for gpt-4o on tokens per min (TPM).", 429)

    grade, provider.before = await using(OPENAI, critic_model="none"), before
    final = await grade(LONG)
    assert (final.status, final.parts > 1) == ("graded", True)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (BEDROCK, "The maximum tokens you requested exceeds the model limit of 4096."),
        (CLAUDE, "max_tokens: 8000 > 4096, which is the maximum allowed number of output tokens"),
        ("hosted_vllm/own", "Nein."),
    ],
)
async def test_a_long_session_is_read_within_the_models_limit(using, provider, name, message):
    def before(asked):
        providers.require(asked.limit <= 4096, message)
        return Said("", "length") if asked.user.count("Student") > 60 else None

    grade = await using(name, critic_model="none", context_tokens=100_000)
    provider.before = before
    final = await grade(LONG)
    assert (final.status, final.parts > 1, grade.model.blocked) == ("graded", True, None)
    needed_a_test_request = "What is 2 + 2?" in json.dumps(provider.bodies)
    assert needed_a_test_request == (message == "Nein.")
    provider.limits.clear()
    assert ((await grade(LONG)).status, max(provider.limits)) == ("graded", 4096)


async def test_a_listed_limit_is_never_passed(using, provider):
    assert (await (await using("openai/gpt-4-turbo"))(LONG)).status == "graded"
    assert max(provider.limits) == 4096


async def test_a_model_that_refuses_probabilities_is_read_by_its_words(using, provider):
    provider.before = lambda _: Said("Yes. It does.")
    model = (await using("gemini/gemini-2.5-flash")).model
    question = Request.yes_or_no("Answer.", "Well?")
    assert [await model.conversation().ask(question, yes_share) for _ in range(2)] == [1, 1]
    assert len(provider.bodies) == 3


@pytest.mark.parametrize("name", ["anthropic/claude-sonnet-5", "anthropic/claude-opus-5-5"])
async def test_a_claude_that_thinks_unasked_has_room_from_the_start(using, provider, name):
    provider.reasoning = 9000
    assert ((await (await using(name))()).status, len(provider.bodies)) == ("graded", 3)
    assert not any("temperature" in body for body in provider.bodies)


async def test_vertex_is_reached_with_a_service_account(using, provider, monkeypatch, tmp_path):
    # With a file named, Google's library looks nowhere else for credentials.
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(file := tmp_path / "account.json"))
    monkeypatch.setenv("VERTEXAI_PROJECT", "made-up")
    monkeypatch.setenv("VERTEXAI_LOCATION", "us-central1")
    grade = await using(VERTEX)
    with pytest.raises(ModelRejectedError, match="GOOGLE_APPLICATION_CREDENTIALS"):
        await grade()
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"type": "service_account", "project_id": "made-up", "private_key": key.decode()}
    account |= {"client_email": "grader@example.org", "token_uri": f"{provider.url}/token"}
    file.write_text(json.dumps(account))
    assert (await grade()).status == "graded"


async def test_a_refusal_of_one_session_is_that_sessions_alone(using, provider):
    grade, provider.before = await using(CLAUDE), refuse("usage limits", only="9 + 8 = 17")
    assert (await grade()).reason == "the provider refused the request (HTTP 400)"
    assert (await grade(WORK[:2])).status == "graded"
    assert grade.metric("errors_total", kind="refused") == 2


@pytest.mark.parametrize(("reasoning", "wasted"), [(9000, 1), (20_000, 2)])
async def test_room_for_reasoning_is_learnt_once(using, provider, reasoning, wasted):
    grade, provider.reasoning = await using("hosted_vllm/own"), reasoning
    first, second = await grade(), await grade()
    assert (first.status, second.status) == ("graded", "graded")
    assert (first.usage.calls, second.usage.calls) == (3 + wasted, 3)


async def test_a_limit_that_the_model_cannot_take_is_lowered_for_good(using, provider):
    def before(asked):
        providers.require(asked.limit <= 12_000, "max_tokens is too large")

    grade, provider.reasoning, provider.before = await using("hosted_vllm/own"), 9000, before
    assert (await grade()).status == "graded"
    provider.limits.clear()
    assert ((await grade()).status, len(provider.limits)) == ("graded", 3)


async def test_the_operators_limit_is_kept_and_is_paid_for_once(using, provider):
    provider.reasoning = 9000
    final = await (await using("openai/gpt-5", max_output_tokens=5000, reasoning_effort="low"))()
    assert (final.status, provider.limits) == ("unscored", [5000])
    assert "EVENHAND_MAX_OUTPUT_TOKENS" in final.reason
    assert provider.bodies[0]["reasoning_effort"] == "low"


@pytest.mark.parametrize(
    ("name", "sign"), [(CLAUDE, "thinking"), (GEMINI, "thinkingLevel"), ("openai/own", "effort")]
)
async def test_the_effort_is_sent_in_each_providers_form(using, provider, name, sign):
    assert (await (await using(name, reasoning_effort="high"))()).status == "graded"
    assert (sign in json.dumps(provider.bodies[0]), len(provider.bodies)) == (True, 3)


async def test_a_deployment_is_treated_as_its_base_model(using, provider):
    provider.reasoning = 9000
    final = await (await using(AZURE, base_models={AZURE: "azure/gpt-5"}))()
    assert (final.status, len(provider.bodies)) == ("graded", 3)
    prices = library().model_cost["azure/gpt-5"]
    each = READ * prices["input_cost_per_token"] + 9100 * prices["output_cost_per_token"]
    assert final.usage.cost_usd == pytest.approx(3 * each)


async def test_a_deployment_that_is_not_described_teaches_its_options(using, provider):
    grade, provider.reasoning = await using(AZURE), 9000
    assert (await grade()).status == "graded"
    provider.bodies.clear()
    assert ((await grade()).status, len(provider.bodies)) == ("graded", 3)


async def test_an_unknown_cost_is_not_zero(using):
    grade = await using(AZURE)
    final = await grade()
    assert result("s1", final, final)["usage"]["cost_usd"] is None
    assert (grade.metric("cost_usd_total"), grade.metric("unpriced_calls_total")) == (None, 3)


@pytest.mark.parametrize("name", [AZURE, OPENAI])
async def test_the_operators_prices_come_first(using, name):
    final = await (await using(name, prices={name: [2, 30]}))()
    assert final.usage.cost_usd == pytest.approx(3 * (2 * READ + 30 * WRITTEN) / 1e6)


@pytest.mark.parametrize("name", [OPENAI, AZURE])
async def test_the_schema_is_strict_where_that_is_offered(using, provider, name):
    await (await using(name))()
    assert [b["response_format"]["json_schema"]["strict"] for b in provider.bodies] == [True] * 3


@pytest.mark.parametrize(("name", "sent"), [(GEMINI, 1), ("gemini/gemini-2.5-flash", 0)])
async def test_gemini_3_keeps_its_own_temperature(using, provider, name, sent):
    await (await using(name))()
    assert {b["generationConfig"].get("temperature", 1) for b in provider.bodies} == {sent}


async def test_geminis_retry_delay_is_followed(using, provider):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"}]
    provider.before = refuse("You exceeded your current quota.", 429, details=details)
    with pytest.raises(ModelUnavailableError) as raised:
        await (await using(GEMINI))()
    assert (raised.value.retry_after, len(provider.bodies)) == (37, 1)


@pytest.mark.parametrize("name", [CLAUDE, OPENAI, GEMINI, BEDROCK])
async def test_a_refusal_is_named_and_costs_one_call(using, provider, name):
    provider.before = lambda _: Said("", "refusal")
    final = await (await using(name))()
    assert (final.status, final.reason) == ("unscored", "the model refused to answer")
    assert len(provider.bodies) == final.usage.calls == 1


@pytest.mark.parametrize(
    ("prices", "expected"),
    [
        ("", ["Price: unknown"]),
        ('{"azure/grading": [1, 10]}', ["$1 a million tokens read", "$276.00 for a thousand"]),
    ],
)
async def test_doctor_says_what_it_learnt(provider, monkeypatch, prices, expected):
    monkeypatch.setenv("EVENHAND_PRICES", prices)
    provider.reasoning = 9000
    monkeypatch.setenv("EVENHAND_MAX_OUTPUT_TOKENS", "12000")
    settings = Settings(model=AZURE, api_base=provider.url, api_key="made-up")
    said = " ".join([finding.said async for finding in findings(settings)])
    for each in (*expected, "graded", "as strict", "not given", "seen; a reply may take 12,000"):
        assert each in said
    assert ("Cost:" in said) == bool(prices)


@pytest.mark.parametrize("name", [OPENAI, AZURE, CLAUDE, GEMINI, BEDROCK])
async def test_an_image_is_sent_inline(using, provider, name):
    provider.before = lambda _: Said("x = 4")
    assert await Transcriber.of((await using(name)).model).lines(picture()) == ["x = 4"]
    assert base64.b64encode(picture()).decode() in json.dumps(provider.bodies[0])


def test_litellms_warnings_go_to_our_handler_alone(caplog):
    library()
    logger = logging.getLogger("LiteLLM")
    logger.warning("Once.")
    assert (logger.handlers, caplog.messages) == ([], ["Once."])
