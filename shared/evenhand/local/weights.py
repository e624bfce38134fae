"""A model's weights as a GGUF file: the user's own, or fetched from the hub and converted."""

import asyncio
import json
import os
import re
import shutil
from pathlib import Path

from filelock import AsyncFileLock
from rich.console import Console
from rich.progress import Progress

from evenhand.errors import SetupError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
_HUB_NAME = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*?)(?:/(?P<file>\w[\w.-]*\.gguf))?")


def display_name(source: str) -> str:
    """What results call the model: never a path on the user's machine."""
    return Path(source).name if source.endswith(".gguf") else source


async def obtain(source: str, cache: Path) -> Path:
    """`source` is a path to a GGUF file, `OWNER/REPO/FILE.gguf`, or `OWNER/REPO` to convert."""
    if (own := Path(source).expanduser()).is_file():  # noqa: ASYNC240
        return own
    named = _HUB_NAME.fullmatch(source)
    if named is None or named["repo"].endswith(".gguf"):
        raise SetupError(f"{source} is neither a file nor a hub model such as {DEFAULT_MODEL}.")
    repo, folder = named["repo"], cache / "models" / named["repo"].replace("/", "--")
    target = folder / (named["file"] or "q8_0.gguf")
    folder.mkdir(parents=True, exist_ok=True)
    async with AsyncFileLock(folder / "lock"):
        if target.exists():
            return target
        if named["file"]:
            await asyncio.to_thread(download, repo, target.name, folder)
        else:
            await asyncio.to_thread(_fetch_and_convert, repo, target)
    return target


def _fetch_and_convert(repo: str, target: Path) -> None:
    from evenhand.local import convert

    source = target.with_name("source")
    download(repo, "config.json", source)
    convert.check_convertible(json.loads((source / "config.json").read_bytes()), repo)
    for name in ("tokenizer.json", "tokenizer_config.json", "model*.safetensors"):
        download(repo, name, source)
    with Progress(console=Console(stderr=True)) as progress:
        size = sum(shard.stat().st_size for shard in source.glob("*.safetensors"))
        task = progress.add_task("Converting", total=size)
        convert.convert(source, target, lambda read: progress.advance(task, read))
    shutil.rmtree(source)


def download(repo: str, name: str, folder: Path) -> None:
    """One file, or all that match a name with a `*`."""
    from huggingface_hub import errors, hf_hub_download, snapshot_download

    hub = os.environ.get("HF_ENDPOINT")
    try:
        if "*" in name:
            snapshot_download(repo, allow_patterns=name, local_dir=folder, endpoint=hub)
        else:
            hf_hub_download(repo, name, local_dir=folder, endpoint=hub)
    except (errors.HfHubHTTPError, OSError) as error:
        raise SetupError(
            f"{name} of {repo} could not be fetched: {str(error).splitlines()[0]} Check the name "
            "and the connection; a gated model also needs HF_TOKEN."
        ) from None
