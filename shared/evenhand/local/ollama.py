"""Ollama's server, started for the user on loopback with one model in a folder of its own."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx
from filelock import AsyncFileLock

from evenhand.errors import SetupError
from evenhand.local.children import answers, child, free_port
from evenhand.local.programs import Program, obtain

CONTEXT_TOKENS = 4096
SERVED_AS = "local"

OLLAMA = Program(
    "ollama",
    conda="ollama >=0.12.11 cpu*",
    debian=None,
    install_lines={"brew": "brew install ollama"},
)

# SmolLM3 reasons at length unless it is told not to, and its reply opens with an empty thought.
_TEMPLATE = """\
{{- range $place, $message := .Messages }}
{{- $last := eq (len (slice $.Messages $place)) 1 }}<|im_start|>{{ .Role }}
{{ if eq .Role "system" }}Reasoning Mode: /no_think

{{ else if eq .Role "assistant" }}<think>

</think>
{{ end }}{{ .Content }}{{ if or (ne .Role "assistant") (not $last) }}<|im_end|>
{{ end }}{{ if and (ne .Role "assistant") $last }}<|im_start|>assistant
<think>

</think>
{{ end }}{{ end }}"""


@asynccontextmanager
async def server(model: Path, cache: Path, calls_in_flight: int) -> AsyncIterator[str]:
    """Serve a SmolLM model's GGUF file under the name `SERVED_AS`; gives the server's address."""
    program, home, port = await obtain(OLLAMA, cache), model.parent / "ollama", free_port()
    environment = {
        "HOME": str(home),  # where it keeps a key that it makes for itself
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_MODELS": str(home),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",
        "OLLAMA_KEEP_ALIVE": "-1",
        "OLLAMA_NUM_PARALLEL": str(calls_in_flight),
        "OLLAMA_CONTEXT_LENGTH": str(CONTEXT_TOKENS),
    }
    url, log = f"http://127.0.0.1:{port}", cache / "ollama.log"
    home.mkdir(exist_ok=True)
    async with child([program, "serve"], log, answers(url), environment=environment):
        async with AsyncFileLock(home / "lock"):
            await _register(model, home, url)
        yield url


def _linked(model: Path, home: Path) -> str:
    """Ollama names a file by its digest, and would keep a copy; a link serves as well."""
    blob = next((one for one in home.glob("blobs/*") if one.samefile(model)), None)
    if blob is None:
        with model.open("rb") as file:
            blob = home / "blobs" / f"sha256-{hashlib.file_digest(file, 'sha256').hexdigest()}"
        blob.parent.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            blob.hardlink_to(model)
    return blob.name.replace("-", ":")


async def _register(model: Path, home: Path, url: str) -> None:
    recipe = {
        "model": SERVED_AS,
        "files": {model.name: await asyncio.to_thread(_linked, model, home)},
        "template": _TEMPLATE,
        "parameters": {"repeat_penalty": 1},  # its default discourages copying a quote or a number
        "stream": False,
    }
    async with httpx.AsyncClient(trust_env=False, timeout=None) as client:  # noqa: S113
        created = await client.post(f"{url}/api/create", json=recipe)
    if not created.is_success:
        raise SetupError(f"Ollama could not load {model}: {created.text[:200]}")
