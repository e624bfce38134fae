"""A span for each model call, in OpenTelemetry's GenAI conventions. It holds no message's text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlsplit

from opentelemetry.trace import Span

from evenhand.model.request import Endpoint, Reply, Request
from evenhand.observability import tracing

_PROVIDERS = {
    "azure": "azure.ai.openai",
    "azure_ai": "azure.ai.inference",
    "bedrock": "aws.bedrock",
    "gemini": "gcp.gemini",
    "vertex_ai": "gcp.vertex_ai",
    "mistral": "mistral_ai",
    "xai": "x_ai",
    "ollama_chat": "ollama",
}


@contextmanager
def calling(endpoint: Endpoint, request: Request) -> Iterator[Callable[[Reply], None]]:
    """Gives the function that records the reply."""
    prefix, _, model = endpoint.route.partition("/")
    model = endpoint.name if endpoint.local else model or prefix
    with tracing.calling(f"chat {model}") as span:
        if span.is_recording():
            provider = _PROVIDERS.get(prefix, prefix) if "/" in endpoint.route else None
            said = {
                "gen_ai.operation.name": "chat",
                "gen_ai.provider.name": provider,
                "gen_ai.request.model": model,
                "gen_ai.request.max_tokens": request.max_tokens,
                "gen_ai.request.seed": request.seed,
                "gen_ai.output.type": "json" if request.schema else "text",
                "server.address": urlsplit(endpoint.api_base or "").hostname,
                "evenhand.task": request.task or (request.schema or {}).get("title"),
                # Phoenix goes by OpenInference's names.
                "openinference.span.kind": "LLM",
                "llm.model_name": model,
            }
            span.set_attributes({name: value for name, value in said.items() if value is not None})
        try:
            yield partial(_record, span)
        except Exception as error:
            span.set_attribute("error.type", type(error).__name__)
            raise


def _record(span: Span, reply: Reply) -> None:
    used = reply.usage
    ending = "content_filter" if reply.refused else "length" if reply.cut_off else "stop"
    span.set_attributes(
        {
            "gen_ai.response.finish_reasons": [ending],
            "gen_ai.usage.input_tokens": used.prompt_tokens,
            "gen_ai.usage.cache_read.input_tokens": used.cached_tokens,
            "gen_ai.usage.output_tokens": used.completion_tokens,
            "llm.token_count.prompt": used.prompt_tokens,
            "llm.token_count.completion": used.completion_tokens,
        }
    )
    if not used.unpriced_calls:
        span.set_attribute("gen_ai.usage.cost", used.cost_usd)
